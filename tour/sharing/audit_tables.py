"""Checks that the cells which a shared report shows are those of the delivered table."""

import re
from collections.abc import Iterator

from tour.documents.limits import TooLarge
from tour.documents.splitting.errors import CannotSplit
from tour.documents.splitting.rows import split_rows
from tour.documents.writing.values import storable
from tour.schema.families import ITEM, headings_of
from tour.schema.markup import escape
from tour.schema.rows import Value
from tour.schema.text import one_line
from tour.sharing.deliverables import SharedFiles
from tour.sharing.model import SharedCell, SharedRow, SharedTable

_ROWS_AT_A_TIME = 10_000
_COMPARED_CHARACTERS = 10_000  # a workbook cuts a very long text
_NO_VALUE = Value("")
# What a format may add or change: a workbook's escapes, white space, and the apostrophe before a CSV's formula.
_LAYOUT = re.compile(r"_x[0-9A-Fa-f]{4}|[_'\s\x00-\x1f]")


def table_faults(table: SharedTable, files: SharedFiles) -> Iterator[str]:
    path = one_line(table.path)
    if table.path not in files.content:
        yield f"the report shows the table {path}, which is not among the deliverables"
        return
    if not table.rows:
        return
    if table.path.lower().endswith(".md"):
        yield from _markdown_faults(table, files.document(table.path).text)
        return
    try:
        delivered = _rows_of(table.path, files.content[table.path])
    except (CannotSplit, TooLarge):
        yield f"{path} cannot be read as a table"
        return
    if len(delivered) != table.row_count:
        yield f"the report gives {path} {table.row_count:,} rows, and it has {len(delivered):,}"
    by_item = {_essence(row.get(ITEM, _NO_VALUE).text): row for row in delivered}
    for row in table.rows:
        values = by_item.get(_essence(row.item), {})
        for column, cell in zip(table.columns, row.cells, strict=False):
            if not values or not _agrees(cell, column, values):
                yield _disagreement(table, row, column)


def _rows_of(path: str, content: bytes) -> list[dict[str, Value]]:
    rows = []
    for piece in split_rows(path, content, _ROWS_AT_A_TIME):
        rows += [dict(zip(piece.header, row.values, strict=True)) for row in piece.rows]
    return rows


def _agrees(cell: SharedCell, column: str, values: dict[str, Value]) -> bool:
    value, quotes, _ = (values.get(heading, _NO_VALUE) for heading in headings_of(column))
    delivered_quotes = _essence(quotes.text)
    is_cut = len(quotes.text) > _COMPARED_CHARACTERS
    has_quotes = is_cut or all(_essence(quote) in delivered_quotes for _, quote in cell.passages)
    return has_quotes and _is_same(cell, value)


def _is_same(cell: SharedCell, delivered: Value) -> bool:
    """A workbook and JSON write numbers and dates in their own way."""
    if cell.number is not None and delivered.number is not None:
        return cell.number == delivered.number
    if cell.date and cell.date in (delivered.moment, delivered.text):
        return True
    return _essence(cell.value)[:_COMPARED_CHARACTERS] == _essence(delivered.text)[:_COMPARED_CHARACTERS]


def _essence(text: str) -> str:
    return _LAYOUT.sub("", storable(text))


def _markdown_faults(table: SharedTable, text: str) -> Iterator[str]:
    lines = {line.partition(" | ")[0]: line for line in text.split("\n")}
    for row in table.rows:
        line = lines.get(f"| {escape(row.item)}", "")
        for column, cell in zip(table.columns, row.cells, strict=False):
            if f"| {escape(cell.value)}" not in line:
                yield _disagreement(table, row, column)


def _disagreement(table: SharedTable, row: SharedRow, column: str) -> str:
    return one_line(f"{row.item}, {column}: the report does not say what {table.path} says")
