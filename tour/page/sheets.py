"""A family's table, kept in memory so that it can be sorted, filtered and shown a page at a time."""

import operator
import re
import unicodedata
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property

from tour.checks.figures.numerals import DecimalMark, values_of
from tour.engine.assembly import Assembly, TableRow
from tour.engine.lots import LotState
from tour.engine.state import State
from tour.files.workspace import Library
from tour.schema.families import ITEM, Column
from tour.tables.cells import Cell

PAGE_ROWS = 100
NOT_STATED = "(not stated)"

# The rows that can be singled out, each by a test of one of its cells.
SHOWINGS: dict[str, Callable[[Cell], bool]] = {
    "disputed": lambda cell: cell.is_disputed,
    "close calls": lambda cell: cell.is_close and cell.standing != "decided",
    "not verified": lambda cell: cell.standing == "unruled",
    "only screened": lambda cell: cell.standing == "screened",
    "decided by you": lambda cell: cell.standing == "decided",
}
_COMPARISON = re.compile(r"(<=|>=|<|>|=)\s*(.+)")
_OPERATORS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge, "=": operator.eq}
_DIGITS = re.compile(r"[0-9]+")
_AMOUNT = re.compile(r"(?P<before>[-+€$£¥\s]*)(?P<numeral>\.?[0-9](?:[0-9]|[.,'’][0-9]|\s[0-9]{3})*)[%€$£¥\s]*")
_ANY_SPACE = re.compile(r"\s")
_ACCENT = re.compile("[\u0300-\u036f]")
_WIDEST_NUMBER = 20

SortKey = tuple[float, str]


@dataclass
class SheetRow:
    row: TableRow
    values: dict[str, str]  # by heading

    @cached_property
    def text(self) -> str:
        return "\n".join(self.values.values()).casefold()

    @cached_property
    def showings(self) -> set[str]:
        return {name for name, test in SHOWINGS.items() if any(map(test, self.row.cells.values()))}


@dataclass(frozen=True)
class RowSelection:
    """Which rows the user wants to see, and in what order."""

    search: str = ""
    showing: str = ""
    filters: Mapping[str, str] = field(default_factory=dict)  # by heading
    sort: str = ""
    is_descending: bool = False


@dataclass
class PageTable:
    family: LotState
    own_columns: tuple[str, ...]
    rows: list[SheetRow]

    @property
    def columns(self) -> dict[str, Column]:
        return self.family.lot.columns

    @property
    def headings(self) -> list[str]:
        return [ITEM, *self.own_columns, *self.columns]

    @cached_property
    def counts(self) -> dict[str, int]:
        """The number of rows in each showing."""
        return {name: len([row for row in self.rows if name in row.showings]) for name in SHOWINGS}

    def select(self, selection: RowSelection) -> list[SheetRow]:
        rows = self.rows
        if selection.showing:
            rows = [row for row in rows if selection.showing in row.showings]
        for word in selection.search.casefold().split():
            rows = [row for row in rows if word in row.text]
        for heading, wanted in selection.filters.items():
            matches = _matcher(wanted, self.columns.get(heading))
            rows = [row for row in rows if matches(row.values.get(heading, ""))]
        if not selection.sort:
            return rows
        filled = [row for row in rows if row.values.get(selection.sort)]
        empty = [row for row in rows if not row.values.get(selection.sort)]
        filled.sort(key=lambda row: _sort_key(row.values[selection.sort]), reverse=selection.is_descending)
        return filled + empty


class Sheets:
    """While a run goes on, only the lots that have moved are read again."""

    def __init__(self, state: State, library: Library) -> None:
        self._state = state
        self._library = library
        self._rows: dict[str, tuple[object, list[SheetRow]]] = {}  # by lot, with what they were read from

    def of(self, family: LotState) -> PageTable:
        assembly = Assembly(family, self._state, self._library)
        rows = []
        for member in self._state.graph.lots_of([family.id]):
            rows += self._rows_of(member, assembly)
        return PageTable(family, assembly.layout.own_columns, rows)

    def row(self, member: LotState, item: str) -> SheetRow | None:
        family = self._state.graph.families.get(member.owner)
        if family is None or not member.lot.columns:
            return None
        rows = self._rows_of(member, Assembly(family, self._state, self._library))
        return next((row for row in rows if row.row.item.name == item), None)

    def _rows_of(self, member: LotState, assembly: Assembly) -> list[SheetRow]:
        basis = (member.piece, member.delivers, len(member.attempts), member.last_work, member.outcome)
        known_basis, rows = self._rows.get(member.id, (None, []))
        if basis != known_basis:
            rows = [_sheet_row(row) for row in assembly.rows_of(member)]
            self._rows[member.id] = (basis, rows)
        return rows


def _sheet_row(row: TableRow) -> SheetRow:
    values = {ITEM: row.item.name}
    values |= {name: value.text for name, value in row.item.own_values.items()}
    values |= {name: cell.value for name, cell in row.cells.items()}
    return SheetRow(row, values)


def _matcher(wanted: str, column: Column | None) -> Callable[[str], bool]:
    """A choice must be the whole value, `> 100` compares, and any other text need only be a part of it."""
    if wanted == NOT_STATED:
        return operator.not_
    if column and column.one_of:
        return lambda value: value.casefold() == wanted.casefold()
    comparison = _COMPARISON.fullmatch(wanted)
    if comparison is None:
        return lambda value: wanted.casefold() in value.casefold()
    compare = _OPERATORS[comparison[1]]
    limit = _sort_key(comparison[2])

    def matches(value: str) -> bool:
        key = _sort_key(value)
        return bool(value) and bool(key[1]) == bool(limit[1]) and compare(key, limit)  # a text is no larger number

    return matches


def _sort_key(value: str) -> SortKey:
    """Numbers come first, by size. In a text, "#9" comes before "#10", and an accent does not count."""
    number = _number_in(value)
    if number is not None:
        return number, ""
    letters = _ACCENT.sub("", unicodedata.normalize("NFD", value.casefold()))
    return float("inf"), _DIGITS.sub(lambda digits: digits[0].zfill(_WIDEST_NUMBER), letters)


def _number_in(value: str) -> float | None:
    """A column of the user's own may hold 1,200.50, 1 200,50 € or 12%."""
    amount = _AMOUNT.fullmatch(value.strip())
    if amount is None:
        return None
    readings = values_of(_ANY_SPACE.sub(" ", amount["numeral"]), DecimalMark.POINT)
    if not readings:
        return None
    size = float(readings[0])
    return -size if "-" in amount["before"] else size
