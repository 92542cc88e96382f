"""Builds a family's one output from what its members made. No model is called.

It works at any time, so the same code gives the deliverable and, for a family that has not got there, its draft.
"""

from collections.abc import Iterator
from dataclasses import dataclass

from tour.documents.writing.joining import join_replies
from tour.documents.writing.replies import converter_for, text_suffix_of
from tour.documents.writing.table import CannotWrite, FilledCell, FilledRow, TableLayout, write_table
from tour.engine.lots import LotState
from tour.engine.state import State
from tour.files.converting import file_from_reply
from tour.files.workspace import Library, Workspace
from tour.llm.deliverable import removed_lines
from tour.schema.attempt import Changes, Work
from tour.schema.families import Column
from tour.schema.rows import RowSet, Value
from tour.schema.text import distinct
from tour.tables.cells import Cell, Cells, cells_after, cells_of
from tour.tables.items import Item, items_of
from tour.tables.values import DoesNotFit, typed


@dataclass(frozen=True)
class TableRow:
    lot: str
    item: Item
    cells: dict[str, Cell]  # one that has not been filled in yet is missing


class Assembly:
    """It takes what it needs from the state when it is made, so that it can then work in a thread."""

    def __init__(self, family: LotState, state: State, library: Library) -> None:
        assert family.lot.reply_file
        self.path = family.lot.reply_file
        self._family = family
        self._members = [state.graph[id] for id in family.members]
        self._library = library
        self._inputs = Workspace(library, state.started.snapshot, state.basis_of_expansion(family).inputs.inherited)

    @property
    def has_work(self) -> bool:
        return any(member.last_work for member in self._members)

    def as_work(self) -> Work:
        try:
            content = self.build()
        except CannotWrite as cause:
            return Work(fault=f"{self.path} cannot be built: {cause}")
        before = self._inputs.entry(self.path)
        record = self._library.record
        entry = record.put_file(content, before.mode) if before else record.put_file(content)
        changes: Changes = {self.path: entry}
        is_converted = converter_for(self.path) is not None and not self._family.lot.columns
        looked_at = sorted(self._inputs.looked_at) if is_converted else []  # its `like` and its pictures
        return Work(changes=changes, looked_at=tuple(looked_at), lost_lines=self._lost_lines(changes))

    def _lost_lines(self, changes: Changes) -> int:
        """If the lots rewrite the file piece by piece, each verifier has seen what its own lot removed."""
        is_source = any(member.piece and member.piece.file == self.path for member in self._members)
        if is_source or not self._inputs.entry(self.path):
            return 0
        joined = self._inputs.with_changes(changes).document(self.path)
        return len(removed_lines(self._inputs.document(self.path).text, joined.text))

    def build(self) -> bytes:
        """Raises CannotWrite."""
        if self._family.lot.columns:
            return self.build_as(self.path)
        if converter_for(self.path) is None:
            return self.joined_text().encode()
        return file_from_reply(self.joined_text(), self.path, self._family.lot, self._inputs)

    def joined_text(self) -> str:
        """Raises CannotWrite."""
        return join_replies(self.path, [self._reply_of(member) for member in self._members])

    def build_as(self, path: str) -> bytes:
        """A table, in the format that this path names. Raises CannotWrite."""
        return write_table(path, self.layout, map(self._filled, self.rows()))

    def _reply_of(self, member: LotState) -> str:
        text = ""
        work = member.last_work
        if work and member.lot.output and work.changes.get(member.lot.output):
            text = self._inputs.with_changes(work.changes).document(member.lot.output).text
        if member.delivers or text_suffix_of(self.path).lower() not in (".md", ".txt"):
            return text
        draft = "Its last draft follows." if text else "It has no draft."
        return f"[Lot {member.id} is {member.status}. {draft}]\n\n{text}"

    @property
    def layout(self) -> TableLayout:
        first_pieces = (member.piece for member in self._members if member.piece and member.piece.number == 1)
        row_sets = (self._library.record.load(RowSet, piece.rows) for piece in first_pieces if piece.rows)
        own_columns = distinct(name for rows in row_sets for name in rows.header)
        return TableLayout(tuple(own_columns), tuple(self._family.lot.columns), self._family.id)

    def rows(self) -> Iterator[TableRow]:
        """In the order of the files. Only one lot's rows are in memory at a time."""
        for member in self._members:
            yield from self.rows_of(member)

    def rows_of(self, member: LotState) -> Iterator[TableRow]:
        assert member.piece
        cells = self._cells_of(member)
        for item in items_of(member.piece, self._inputs.with_changes(member.piece.overlay)):
            yield TableRow(member.id, item, cells.get(item.name, {}))

    def _cells_of(self, member: LotState) -> Cells:
        for attempt in reversed(member.attempts):
            if attempt.basis.piece != member.piece and not member.delivers:
                break  # it was about other items
            if attempt.outcome:
                return cells_after(attempt.outcome, self._library.record)
            if attempt.draft:
                return cells_of(attempt.draft.work, self._library.record)
        return {}

    def _filled(self, row: TableRow) -> FilledRow:
        columns = self._family.lot.columns
        cells = {name: filled_cell(row.cells.get(name), row.item, column) for name, column in columns.items()}
        return FilledRow(row.item.name, row.item.own_values, cells)


def filled_cell(cell: Cell | None, item: Item, column: Column) -> FilledCell:
    """Any cell that is not settled is open, with the reason."""
    if cell is None:
        return FilledCell(Value(""), dispute="It has not been filled in.")
    try:
        value = typed(cell.value, column)
    except DoesNotFit:
        value = Value(cell.value)
    dispute = ""
    if cell.is_disputed:
        dispute = f"{cell.reason} {cell.fix}".strip()
    elif cell.standing == "unruled":
        dispute = "It has not been verified."
    quotes = tuple(passage.quote for passage in cell.passages)
    places = tuple(map(item.place_of, cell.passages))
    return FilledCell(value, quotes, places, dispute, is_decided=cell.standing == "decided")
