"""A family's table as report.html shows it: each cell with its passages in context."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import chain, islice
from typing import NamedTuple

from tour.checks.quotes import find_in_text, find_quote
from tour.engine.assembly import Assembly, TableRow, filled_cell
from tour.engine.looks import screened_items
from tour.engine.lots import LotState
from tour.engine.state import State
from tour.files.workspace import Library
from tour.report.excerpts import QuoteInContext, Reach, in_context
from tour.report.reading import in_brief, reading_of
from tour.schema.families import Column
from tour.tables.cells import Cell, Passage
from tour.tables.items import DocumentItem, Item, RowItem

MOST_ROWS = 2_000
MOST_CELLS = 12_000  # so a wide table shows fewer rows
AROUND_PASSAGE = Reach(characters=240, lines=5)

_BREAK_IN_A_PARAGRAPH = re.compile(r"\n(?<=[^\n]{50}\n)(?=[^\W\d])")  # after a long line, and before a letter


class PassageView(NamedTuple):
    place: str
    excerpt: QuoteInContext


class CellView(NamedTuple):
    column: str
    value: str  # empty means "not stated"
    standing: str  # "settled", "screened", "decided", "disputed", "unruled" or "unfilled"
    reason: str  # why it is not settled
    passages: list[PassageView]
    is_close: bool = False


class RowView(NamedTuple):
    item: str
    own_values: list[str]
    cells: list[CellView]
    reading: str  # how much of the item the verifier saw, unless that was all

    @property
    def is_disputed(self) -> bool:
        return any(cell.standing == "disputed" for cell in self.cells)


@dataclass
class TableView:
    """The template asks for each row as it writes it, so only one lot's rows are in memory at a time."""

    family: LotState
    members: list[LotState]
    assembly: Assembly
    own_columns: tuple[str, ...]
    was_changed_later: bool  # a later lot wrote the same file

    @property
    def columns(self) -> dict[str, Column]:
        return self.family.lot.columns

    @property
    def row_count(self) -> int:
        return sum(member.items for member in self.members)

    @property
    def disputed_count(self) -> int:
        return sum(len(_items_in_dispute(member)) for member in self.members)

    @property
    def screened_count(self) -> int:
        return sum(len(screened_items(member)) for member in self.members)

    @cached_property
    def _readings(self) -> dict[str, str]:
        readings = {}
        for member in self.members:
            for source, showings in reading_of(member).partial.items():
                readings[source] = in_brief(showings)
        return readings

    @property
    def most_rows(self) -> int:
        width = len(self.own_columns) + len(self.columns)
        return max(min(MOST_ROWS, MOST_CELLS // width), 1)

    def rows(self) -> Iterator[RowView]:
        """In the table's order; but if they do not all fit, the disputed ones come first."""
        rows = self.assembly.rows()
        if self.row_count > self.most_rows:
            undisputed = (row for row in rows if not _is_disputed(row))
            return map(self._view_of, islice(chain(self._disputed_rows(), undisputed), self.most_rows))
        return map(self._view_of, rows)

    def _disputed_rows(self) -> Iterator[TableRow]:
        for member in self.members:
            if member.attempts and member.status not in ("verified", "screened"):
                yield from filter(_is_disputed, self.assembly.rows_of(member))

    def _view_of(self, row: TableRow) -> RowView:
        own = row.item.own_values
        own_values = [own[name].text if name in own else "" for name in self.own_columns]
        cells = [_cell_view(name, column, row) for name, column in self.columns.items()]
        return RowView(row.item.name, own_values, cells, self._readings.get(row.item.name, ""))


def table_views(state: State, library: Library) -> Iterator[TableView]:
    """Of each table that has been begun, whether or not it was delivered."""
    for family in state.graph.families.values():
        if not family.joins or not family.lot.columns:
            continue
        assembly = Assembly(family, state, library)
        if not assembly.has_work:
            continue
        members = list(state.graph.lots_of([family.id]))
        delivered = state.deliverables.get(assembly.path)
        was_changed_later = family.delivers and delivered != family.accepted.get(assembly.path)
        yield TableView(family, members, assembly, assembly.layout.own_columns, was_changed_later)


def _items_in_dispute(member: LotState) -> set[str]:
    """Also those of a lot that was stopped part of the way up its ladder."""
    if member.outcome is None:
        return set()
    return {dispute.item for dispute in member.outcome.disputes}


def _is_disputed(row: TableRow) -> bool:
    return any(cell.is_disputed for cell in row.cells.values())


def _cell_view(name: str, column: Column, row: TableRow) -> CellView:
    cell = row.cells.get(name)
    filled = filled_cell(cell, row.item, column)
    passages = []
    if cell:
        for passage in cell.passages:
            passages.append(PassageView(row.item.place_of(passage), _excerpt(passage, row.item)))
    return CellView(
        name, filled.value.text, _standing(cell), filled.dispute, passages, is_close=bool(cell and cell.is_close)
    )


def _standing(cell: Cell | None) -> str:
    if cell is None:
        return "unfilled"
    return "disputed" if cell.is_disputed else cell.standing


def _excerpt(passage: Passage, item: Item) -> QuoteInContext:
    quote = passage.quote
    if isinstance(item, RowItem):
        text = item.row.values[passage.line - 1].text if passage.line else item.text
        return in_context(quote, text, find_in_text(quote, text), AROUND_PASSAGE)
    assert isinstance(item, DocumentItem)
    is_there = item.files.entry(item.piece.file)  # the lot that made it may have been reopened
    if not passage.is_checked or not is_there:
        return QuoteInContext("", quote, "")
    document = item.files.document(item.piece.file)
    return in_context(quote, unwrapped(document.text), find_quote(quote, document), AROUND_PASSAGE)


@lru_cache(maxsize=1)  # the cells of a row share one text
def unwrapped(text: str) -> str:
    """Wrapped lines look ragged in a narrower panel. Every character keeps its offset."""
    return _BREAK_IN_A_PARAGRAPH.sub(" ", text)
