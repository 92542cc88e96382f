"""A workbook as text: a line for each row, with each cell as a spreadsheet displays it."""

import datetime
import io
from collections.abc import Iterator
from typing import Any

import openpyxl

from tour.documents.date_formats import format_date, format_duration
from tour.documents.document import Document
from tour.documents.limits import join_within_limit
from tour.documents.number_formats import format_number
from tour.schema.text import some


def render_workbook(data: bytes) -> Document:
    uncomputed: list[str] = []
    text = join_within_limit(_workbook_lines(data, uncomputed))
    if not uncomputed:
        return Document("rendered", text)
    warning = f"has formulas without a stored value ({some(uncomputed, 5)}); open and save it in a spreadsheet"
    return Document("rendered", text, warning)


def displayed(value: object, number_format: str) -> str:
    """What a spreadsheet shows in a cell that has this value and this format."""
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, datetime.timedelta):
        return format_duration(value, number_format)
    if isinstance(value, datetime.date | datetime.time):
        return format_date(value, number_format)
    if isinstance(value, int | float):
        return format_number(value, number_format)
    return " ".join(str(value).split())


def _workbook_lines(data: bytes, uncomputed: list[str]) -> Iterator[str]:
    """The addresses of formulas without a stored value are added to `uncomputed`."""
    # openpyxl gives either the stored values or the formulas, so the workbook is read twice, side by side.
    values = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True)
    formulas = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=False)
    for sheet, formula_sheet in zip(values.worksheets, formulas.worksheets, strict=True):
        yield _heading(sheet)
        yield from _row_lines(sheet, formula_sheet, uncomputed)


def _heading(sheet: Any) -> str:
    marker = f"[sheet {sheet.title}]"
    if sheet.sheet_state == "visible":
        return marker
    return f"{marker}\n(this sheet is hidden)"


def _row_lines(sheet: Any, formula_sheet: Any, uncomputed: list[str]) -> Iterator[str]:
    # Many programs write a wrong size.
    sheet.reset_dimensions()
    formula_sheet.reset_dimensions()
    for row, formula_row in zip(sheet.rows, formula_sheet.rows, strict=True):
        texts = []
        for cell, formula_cell in zip(row, formula_row, strict=True):
            if cell.value is not None:
                number_format = cell.number_format or "General"
                texts.append(f"[{cell.coordinate}] {displayed(cell.value, number_format)}")
            elif _is_uncomputed(cell, formula_cell):
                uncomputed.append(f"{sheet.title}!{formula_cell.coordinate}")
                texts.append(f"[{formula_cell.coordinate}] (formula without a stored value)")
        if texts:
            yield " | ".join(texts)


def _is_uncomputed(empty_cell: Any, formula_cell: Any) -> bool:
    """A formula that gave empty text has no value either, but its cell has the type "str"."""
    return bool(formula_cell.data_type == "f" and empty_cell.data_type != "str")
