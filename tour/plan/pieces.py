"""Cuts a family's files into the pieces that its lots get, and keeps each piece in the run's store."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from tour.documents.splitting.errors import CannotSplit
from tour.documents.splitting.rows import split_rows
from tour.files.workspace import Workspace
from tour.schema.attempt import Entry
from tour.schema.families import ITEM, OPEN, headings_of
from tour.schema.members import Piece
from tour.schema.rows import RowSet
from tour.schema.task import Lot


@dataclass
class Cutter:
    family: Lot
    files: Workspace
    notes: list[str]  # it adds what a file holds that no piece does

    def pieces_of(self, file: str) -> Iterator[Piece]:
        """Raises CannotSplit."""
        for piece in self._cut(file):
            if self.family.columns and not piece.rows:
                document = self.files.with_changes(piece.overlay).document(file)
                size = len(document.text)
                yield replace(piece, characters=size, longest_item=size, is_picture=bool(document.media_type))
            else:
                yield piece

    def _cut(self, file: str) -> Iterator[Piece]:
        split = self.family.split
        if split and split.rows:
            yield from self._rows(file, split.rows)
        elif split and split.words:
            yield from self._sections(file, split.words)
        else:
            if self.family.columns:
                self._check_readable(file)
            yield Piece(file, self._glob)

    @property
    def _glob(self) -> str:
        assert self.family.for_each
        return self.family.for_each

    def _rows(self, file: str, size: int) -> Iterator[Piece]:
        record = self.files.library.record
        pieces = split_rows(file, self.files.read(file), size, self.files.library.encoding)
        for number, piece in enumerate(pieces, 1):
            self.notes += piece.notes
            rows = ""
            if self.family.columns:
                self._check_header(file, piece.header)
                rows = record.save(RowSet, RowSet(piece.header, piece.rows))
            lengths = [sum(len(value.text) for value in row.values) for row in piece.rows]
            yield Piece(
                file,
                self._glob,
                number,
                self._stored(file, piece.data),
                rows=rows,
                items=len(piece.rows),
                characters=sum(lengths),
                longest_item=max(lengths, default=0),
            )

    def _sections(self, file: str, max_words: int) -> Iterator[Piece]:
        from tour.documents.splitting.sections import split_sections  # slow to import

        for number, section in enumerate(split_sections(file, self.files.document(file), max_words), 1):
            yield Piece(file, self._glob, number, self._stored(file, section.data), first_line=section.first_line)

    def _stored(self, file: str, data: bytes) -> Entry:
        return self.files.library.record.put_file(data, self.files[file].mode)

    def _check_readable(self, file: str) -> None:
        """Every cell of such an item would be "not stated", and would pass."""
        document = self.files.document(file)
        hint = "mend it, or leave it out of `for_each`"
        if document.kind == "binary":
            raise CannotSplit(f"{file} {document.warning or 'cannot be read as text or as an image'}", hint)
        if not document.media_type and not document.plain.strip():
            raise CannotSplit(f"{file} is empty", hint)

    def _check_header(self, file: str, header: tuple[str, ...]) -> None:
        new = {heading.casefold(): column for column in self.family.columns for heading in headings_of(column)}
        for name in header:
            if name in (ITEM, OPEN):
                message = f'{file}: its header has a column "{name}", which tour adds to every table'
                raise CannotSplit(message, f'rename that column in the file, for instance to "{name.capitalize()}"')
            if name.casefold() in new:
                column = new[name.casefold()]
                message = f'{file}: its header has a column "{name}", which the new column "{column}" would repeat'
                raise CannotSplit(message, f'rename "{column}" in the task')
