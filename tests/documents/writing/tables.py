"""Small tables for the tests of every format."""

from tour.documents.writing.table import FilledCell, FilledRow, TableLayout, write_table
from tour.schema.rows import Value

LAYOUT = TableLayout(own_columns=(), columns=("law",), title="terms")


def one_cell(suffix: str, cell: FilledCell) -> bytes:
    return write_table(f"terms{suffix}", LAYOUT, [FilledRow("a.txt", {}, {"law": cell})])


def text_everywhere(suffix: str, text: str) -> bytes:
    """The text as a heading, an item, a row's own value, a new value, a quote, a place and a reason."""
    cell = FilledCell(Value(text), quotes=(text,), places=(text,), dispute=text)
    row = FilledRow(text, {text: Value(text)}, {"law": cell})
    return write_table(f"terms{suffix}", TableLayout((text,), ("law",), title=text), [row])
