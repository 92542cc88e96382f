"""A workbook as text: a line for each row, with each cell as a spreadsheet displays it."""

from collections.abc import Iterator

from tour.documents.document import Document
from tour.documents.limits import join_within_limit
from tour.documents.sheets.reading import read_sheets
from tour.documents.sheets.sheet import Position, Sheet, address_of
from tour.schema.text import distinct, some


def render_workbook(data: bytes) -> Document:
    uncomputed: list[str] = []
    notes: list[str] = []
    text = join_within_limit(_workbook_lines(data, uncomputed, notes))
    warning = ""
    if uncomputed:
        warning = f"has formulas without a stored value ({some(uncomputed, 5)}); open and save it in a spreadsheet"
    return Document("rendered", text, warning, notes=tuple(distinct(notes)))


def _workbook_lines(data: bytes, uncomputed: list[str], notes: list[str]) -> Iterator[str]:
    """It adds to `uncomputed` and to `notes` as it goes, so that only one sheet is in memory at a time."""
    for sheet in read_sheets(data):
        uncomputed += [f"{sheet.title}!{address_of(position)}" for position in sheet.uncomputed]
        notes += sheet.notes
        yield heading_of(sheet)
        for row in sorted(sheet.cells):
            yield row_line(sheet, row)
        yield from distinct(sheet.margins)


def heading_of(sheet: Sheet) -> str:
    marker = f"[sheet {sheet.title}]"
    if sheet.is_hidden:
        return f"{marker}\n(this sheet is hidden)"
    return marker


def row_line(sheet: Sheet, row: int) -> str:
    line = " | ".join(_cell_text(sheet, (row, column)) for column in sorted(sheet.cells[row]))
    if row in sheet.hidden_rows:
        return f"(hidden row) {line}"
    return line


def _cell_text(sheet: Sheet, position: Position) -> str:
    address = address_of(position)
    if position in sheet.merged:
        address += f":{address_of(sheet.merged[position])}"
    remarks = sheet.remarks.get(position, [])
    _, column = position
    if column in sheet.hidden_columns:
        remarks = ["hidden column", *remarks]
    parts = [f"[{address}]", sheet.value_at(position).text, *(f"({remark})" for remark in remarks)]
    return " ".join(filter(None, parts))
