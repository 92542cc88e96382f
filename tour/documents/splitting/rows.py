"""Cuts a table into pieces of so many rows.

The whole table is checked before the first piece is given. The bytes of a piece depend only on its own rows and
the header, so a piece that has not changed keeps its hash.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import PurePosixPath

from tour.documents.rendering import WORKBOOKS, is_text_export
from tour.documents.splitting.csv_table import CSV_SUFFIXES, CsvTable
from tour.documents.splitting.json_table import JSON_SUFFIXES, JsonTable
from tour.documents.splitting.table import SourceTable, empty_file, not_a_table, table_text
from tour.schema.rows import SourceRow


@dataclass(frozen=True)
class RowPiece:
    header: tuple[str, ...]
    rows: tuple[SourceRow, ...]
    data: bytes  # the piece as a file of its own, with the header repeated
    notes: tuple[str, ...] = ()  # on the first piece: what was left out or assumed; each names the file


def split_rows(path: str, data: bytes, size: int, encoding: str = "") -> Iterator[RowPiece]:
    """Pieces of `size` rows, of which the last may be shorter. Raises CannotSplit."""
    table = _read_table(path, data, encoding)
    for start in range(0, len(table), size):
        indexes = range(start, min(start + size, len(table)))
        rows = tuple(table.row(index) for index in indexes)
        notes = table.notes if start == 0 else ()
        yield RowPiece(table.header, rows, table.as_file(indexes), notes)


def _read_table(path: str, data: bytes, encoding: str) -> SourceTable:
    if not data:
        raise empty_file(path)
    suffix = PurePosixPath(path).suffix.lower()
    if is_text_export(data, suffix):
        return CsvTable(path, table_text(path, data, encoding), ".txt")
    if suffix in WORKBOOKS:
        from tour.documents.splitting.sheet_table import SheetTable  # openpyxl is slow to import

        return SheetTable(path, data)
    if suffix in JSON_SUFFIXES:
        return JsonTable(path, table_text(path, data, encoding), suffix)
    if suffix in CSV_SUFFIXES:
        return CsvTable(path, table_text(path, data, encoding), suffix)
    raise not_a_table(path)
