"""An item is what one row of a table is about: a file, a section or a row. Each quote of a cell must be in it."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from itertools import chain

from tour.checks.quotes import MIN_CHARACTERS, find_in_text, find_quote
from tour.files.workspace import Workspace
from tour.schema.members import Piece
from tour.schema.rows import RowSet, SourceRow, Value
from tour.schema.text import fingerprint, one_line, printable
from tour.tables.cells import Passage


class QuoteNotFound(Exception):
    """Its message tells the model how to mend the quote."""


@dataclass(frozen=True)
class Item(ABC):
    name: str
    piece: Piece

    @property
    @abstractmethod
    def key(self) -> str:
        """The same for two items of the same file and content, wherever in the file they stand."""

    @property
    @abstractmethod
    def text(self) -> str: ...

    @property
    def own_values(self) -> dict[str, Value]:
        """The columns that it brings into the table."""
        return {}

    @abstractmethod
    def locate(self, quote: str) -> Passage:
        """Raises QuoteNotFound."""

    @abstractmethod
    def place_of(self, passage: Passage) -> str:
        """Where a person would look for it in the whole file: its page, cell or line."""

    def _not_found(self, quote: str) -> QuoteNotFound:
        return QuoteNotFound(f'"{one_line(quote, 80)}" is not in this item: copy one passage exactly, with no ellipsis')


@dataclass(frozen=True)
class DocumentItem(Item):
    """A whole file, or a section of one."""

    files: Workspace  # in which the file reads as the piece

    @property
    def key(self) -> str:
        return fingerprint(self.piece.file, self.files[self.piece.file].hash)

    @property
    def text(self) -> str:
        return self.files.document(self.piece.file).plain

    def locate(self, quote: str) -> Passage:
        document = self.files.document(self.piece.file)
        match = find_quote(quote, document)
        if match and match.substantial:
            return Passage(quote, match.line, match.place)
        if document.media_type:  # the model may have read it in the picture, where code cannot look
            return Passage(quote, is_checked=False)
        if match:
            shown = one_line(quote, 80)
            raise QuoteNotFound(f'"{shown}" is too short: quote at least {MIN_CHARACTERS} characters or a whole line')
        raise self._not_found(quote)

    def place_of(self, passage: Passage) -> str:
        if not passage.is_checked:
            return "picture, not checked"
        return passage.place or f"line {self.piece.first_line + passage.line - 1}"


@dataclass(frozen=True)
class RowItem(Item):
    header: tuple[str, ...]
    row: SourceRow

    @property
    def key(self) -> str:
        return fingerprint(self.piece.file, self.header, [value.text for value in self.row.values])

    @property
    def text(self) -> str:
        return "\n".join(f"{name}: {value.text}" for name, value in self.own_values.items() if value.text)

    @property
    def own_values(self) -> dict[str, Value]:
        return dict(zip(self.header, self.row.values, strict=True))

    def locate(self, quote: str) -> Passage:
        """A row is short, so a quote of any length says where to look. Its `line` counts the row's values."""
        values = ((number, value.text) for number, value in enumerate(self.row.values, 1))
        for number, text in chain(values, [(0, self.text)]):
            if find_in_text(quote, text):
                return Passage(quote, number)
        raise self._not_found(quote)

    def place_of(self, passage: Passage) -> str:
        if passage.line:
            return self.row.values[passage.line - 1].place or self.row.place
        return self.row.place


def items_of(piece: Piece, files: Workspace) -> list[Item]:
    """`files` are the lot's inputs."""
    path = printable(piece.file).replace("\n", "\\n")  # a name must fit on its line of a prompt
    if piece.rows:
        rows = files.library.record.load(RowSet, piece.rows)
        return [RowItem(f"{path}#{row.number}", piece, rows.header, row) for row in rows.rows]
    if piece.number:
        return [DocumentItem(f"{path}#{piece.number}", piece, files)]
    return [DocumentItem(path, piece, files)]
