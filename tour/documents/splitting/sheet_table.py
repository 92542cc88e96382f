"""The first sheet of a workbook as a table.

A piece is the text that rendering gives for its rows, so each cell keeps the address that it has in the workbook.
"""

import datetime
import io
import warnings
from collections.abc import Iterator
from contextlib import closing, suppress
from typing import Any

import openpyxl
from openpyxl.cell.read_only import EMPTY_CELL
from openpyxl.utils import get_column_letter

from tour.documents.limits import TooLarge, check_unpacked_size
from tour.documents.rendering import render
from tour.documents.sheets import displayed
from tour.documents.splitting.errors import CannotSplit
from tour.documents.splitting.layout import RawRow, find_layout
from tour.schema.rows import SourceRow, Value
from tour.schema.text import one_line, some

_UNCOMPUTED = "(formula without a stored value)"
_NO_VALUE = Value("")

_Cells = dict[int, dict[int, Value]]  # by the number of the row, then by the position of the column from 0


class SheetTable:
    def __init__(self, path: str, data: bytes) -> None:
        self._path = path
        self._sheet = _read_sheet(path, data)
        rows = list(_raw_rows(self._sheet.cells))
        if not rows:
            raise CannotSplit(
                f'{path}: its first sheet, "{self._sheet.title}", is empty',
                "move the sheet that holds the table to the front",
            )
        self._layout = find_layout(rows, self._locate, check_row=None)
        self.header = tuple(self._layout.names.values())
        self.notes = (*self._layout.notes, *self._sheet.notes(path))

    def __len__(self) -> int:
        return len(self._layout.rows)

    def row(self, index: int) -> SourceRow:
        number = self._layout.rows[index].number
        values = []
        for column in self._layout.names:
            value = self._sheet.cells[number].get(column, _NO_VALUE)
            values.append(value._replace(place=f"cell {_address(number, column)}"))
        return SourceRow(index + 1, f"row {number}", tuple(values))

    def as_file(self, indexes: range) -> bytes:
        lines = [f"[sheet {self._sheet.title}]", _as_line(self._layout.header_row)]
        lines.extend(_as_line(self._layout.rows[index]) for index in indexes)
        return ("\n".join(lines) + "\n").encode(errors="replace")

    def _locate(self, number: int) -> str:
        return f"{self._path}, sheet {self._sheet.title}, row {number}"


class _FirstSheet:
    """The cells of the first sheet that the user sees, and the names of the other sheets that hold anything."""

    def __init__(self, data: bytes) -> None:
        self.cells: _Cells = {}
        self._uncomputed: list[str] = []
        with closing(_open(data, formulas=False)) as book:
            visible = [sheet for sheet in book.worksheets if sheet.sheet_state == "visible"]
            first = visible[0] if visible else book.worksheets[0]
            self.title: str = first.title
            valueless = self._read_values(first)
            others = [sheet for sheet in book.worksheets if sheet is not first]
            self._other_titles = [sheet.title for sheet in others if _has_content(sheet)]
        if valueless:
            self._mark_uncomputed(data, valueless)

    def notes(self, path: str) -> Iterator[str]:
        if self._other_titles:
            yield f'{path}: only the sheet "{self.title}" is split; left out: {some(self._other_titles)}'
        if self._uncomputed:
            addresses = some(self._uncomputed, 5)
            yield f"{path}: it has formulas without a stored value ({addresses}); open and save it in a spreadsheet"

    def _read_values(self, sheet: Any) -> set[str]:
        """Fill `cells`, and give the addresses of those that may be formulas without a stored value."""
        valueless = set()
        for cell in _stored_cells(sheet):
            if cell.value is not None:
                self._keep(cell, _as_value(cell))
            elif cell.data_type != "str":  # which is the type of a formula that gave empty text
                valueless.add(cell.coordinate)
        return valueless

    def _mark_uncomputed(self, data: bytes, valueless: set[str]) -> None:
        """openpyxl gives either the stored values or the formulas, so the sheet is read again."""
        with closing(_open(data, formulas=True)) as book:
            for cell in _stored_cells(book[self.title]):
                if cell.data_type == "f" and cell.coordinate in valueless:
                    self._keep(cell, Value(_UNCOMPUTED))
                    self._uncomputed.append(cell.coordinate)

    def _keep(self, cell: Any, value: Value) -> None:
        if value.text.strip() or value.number is not None:
            self.cells.setdefault(cell.row, {})[cell.column - 1] = value


def _read_sheet(path: str, data: bytes) -> _FirstSheet:
    try:
        check_unpacked_size(data)
        with warnings.catch_warnings(action="ignore"):
            return _FirstSheet(data)
    except TooLarge as error:
        raise CannotSplit(f"{path}: it {error}", "save the sheet as CSV") from None
    except Exception as error:  # a parser can fail in any way on a damaged file
        raise CannotSplit(f"{path}: it {_damage(data, error)}", "save it again as .xlsx, or as CSV") from None


def _damage(data: bytes, error: Exception) -> str:
    """Rendering knows the usual causes, such as a password."""
    with suppress(TooLarge):
        document = render(data, ".xlsx")
        if document.kind == "binary":
            return document.warning
    return f"is broken and cannot be read ({one_line(str(error), 80)})"


def _open(data: bytes, formulas: bool) -> Any:
    return openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=not formulas)


def _stored_cells(sheet: Any) -> Iterator[Any]:
    sheet.reset_dimensions()  # many programs write a wrong size
    for row in sheet.rows:
        for cell in row:
            if cell is not EMPTY_CELL:
                yield cell


def _has_content(sheet: Any) -> bool:
    return any(cell.value is not None for cell in _stored_cells(sheet))


def _as_value(cell: Any) -> Value:
    content = cell.value
    text = displayed(content, cell.number_format or "General")
    if isinstance(content, datetime.datetime) and content.time() == datetime.time.min:
        content = content.date()  # a workbook stores a date as its midnight
    if isinstance(content, datetime.date):
        return Value(text, moment=content.isoformat())
    if isinstance(content, int | float) and not isinstance(content, bool):
        return Value(text, number=content)
    return Value(text)


def _raw_rows(cells: _Cells) -> Iterator[RawRow]:
    last_number = 0
    for number, values in sorted(cells.items()):
        fields = [values.get(column, _NO_VALUE).text for column in range(max(values) + 1)]
        row = RawRow(number, fields, follows_blank=number > last_number + 1)
        if row.filled():
            yield row
            last_number = number


def _as_line(row: RawRow) -> str:
    texts = [f"[{_address(row.number, column)}] {text}" for column, text in enumerate(row.fields) if text]
    return " | ".join(texts)


def _address(number: int, column: int) -> str:
    return f"{get_column_letter(column + 1)}{number}"
