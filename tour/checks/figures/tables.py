"""Sorts the cells of a table by the scale heading that each stands under: its row's, its column's or the table's."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import islice, zip_longest

from tour.checks.figures.headings import Headings, headings_in, is_only_heading, may_have_heading
from tour.checks.figures.numerals import YEAR

_ROWS_AT_ONCE = 1_500
_MAX_HEADING_CHARACTERS = 120
_MAX_SPAN_OF_YEARS = 20
_NUMBER = re.compile(r"[\W_]*\d[\W\d]*")
_LIKE_A_DATE = re.compile(r"\d+[-/]\d|\d+\.\d+\.\d")
_DIGIT = re.compile(r"\d")

CellsByHeading = dict[Headings, list[str]]


def cells_by_heading(rows: Iterable[list[str]], above: Headings) -> Iterator[CellsByHeading]:
    """The cells of some rows at a time. `above` are the headings of the text above the table."""
    table = _TableHeadings(above)
    rows = iter(rows)
    while batch := list(islice(rows, _ROWS_AT_ONCE)):
        yield table.sort(batch)


class _TableHeadings:
    def __init__(self, above: Headings) -> None:
        self._of_table = above
        self._of_column: dict[int, Headings] = {}

    def sort(self, rows: list[list[str]]) -> CellsByHeading:
        columns = [list(dict.fromkeys(column)) for column in zip_longest(*rows, fillvalue="")]
        headings_of_cell = _headings_of_cells(columns)
        cells: CellsByHeading = defaultdict(list)
        if headings_of_cell:
            for row in rows:
                self._sort_row(row, headings_of_cell, cells)
        else:
            for number, column in enumerate(columns):
                cells[self._over(number)] += column
        return cells

    def _sort_row(self, row: list[str], headings_of_cell: dict[str, Headings], cells: CellsByHeading) -> None:
        of_row = tuple(heading for cell in row for heading in headings_of_cell.get(cell, ()))
        if of_row and not _has_amounts(row):
            self._take_header(row, headings_of_cell)
            cells[()] += row
            return
        for number, cell in enumerate(row):
            cells[of_row or self._over(number)].append(cell)

    def _take_header(self, row: list[str], headings_of_cell: dict[str, Headings]) -> None:
        """A heading in the corner, or in a title, is the whole table's. Any other is its column's."""
        first, *others = [cell for cell in row if cell.strip()]
        self._of_column = {}
        is_alone = not any(cell in headings_of_cell for cell in others)
        if is_alone and (is_only_heading(first) or all(_DIGIT.search(cell) for cell in others)):
            self._of_table = headings_of_cell[first]
            return
        headings: Headings = ()
        for number, cell in enumerate(row):
            if cell.strip():  # an empty cell is covered by the merged one before it
                headings = headings_of_cell.get(cell, ())
            self._of_column[number] = headings

    def _over(self, column: int) -> Headings:
        return self._of_column.get(column) or self._of_table


def _headings_of_cells(columns: list[list[str]]) -> dict[str, Headings]:
    headings_of_cell = {}
    for column in columns:
        if not may_have_heading("\n".join(column)):
            continue
        for cell in column:
            headings = headings_in(cell) if len(cell) <= _MAX_HEADING_CHARACTERS else ()
            if headings:
                headings_of_cell[cell] = headings
    return headings_of_cell


def _has_amounts(row: list[str]) -> bool:
    """A header may have years and dates."""
    numbers = [cell.strip() for cell in row if _NUMBER.fullmatch(cell) and not _LIKE_A_DATE.search(cell)]
    numbers = [number for number in numbers if not headings_in(number)]
    if not all(YEAR.fullmatch(number) for number in numbers):
        return True
    years = [int(number) for number in numbers]
    return bool(years) and max(years) - min(years) > _MAX_SPAN_OF_YEARS
