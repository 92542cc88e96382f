"""A delivered table as it is shared: its values and quotes, and never the reason for a dispute."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

from tour.documents.writing.table import FilledRow, write_table
from tour.engine.assembly import Assembly, TableRow, filled_cell
from tour.engine.lots import LotState
from tour.engine.state import State
from tour.schema.families import Column
from tour.sharing.model import SharedCell, SharedRow, SharedTable
from tour.sharing.wording import Wording
from tour.tables.cells import Cell
from tour.tables.items import Item

MOST_ROWS = 2_000
MOST_CELLS = 12_000  # so a wide table shows fewer rows
_NO_REASON = "the reason is left out of this shared copy."


def delivered_tables(state: State) -> Iterator[LotState]:
    """Not one that a later lot changed: that lot may have dropped rows or columns on purpose."""
    deliverables = state.deliverables
    for family in state.graph.families.values():
        is_intact = all(deliverables.get(path) == entry for path, entry in family.accepted.items())
        if family.lot.columns and family.accepted and is_intact:
            yield family


def without_reasons(family: LotState, assembly: Assembly) -> bytes | None:
    """A workbook gives the reason for each dispute in a comment. None if this table holds no reason."""
    is_disputed = any(cell.is_disputed for row in assembly.rows() for cell in row.cells.values())
    if not assembly.path.lower().endswith(".xlsx") or not is_disputed:
        return None
    rows = (_row_without_reasons(row, family) for row in assembly.rows())
    return write_table(assembly.path, assembly.layout, rows)


def _row_without_reasons(row: TableRow, family: LotState) -> FilledRow:
    cells = {}
    for name, column in family.lot.columns.items():
        cell = filled_cell(row.cells.get(name), row.item, column)
        cells[name] = replace(cell, dispute=_NO_REASON) if cell.dispute else cell
    return FilledRow(row.item.name, row.item.own_values, cells)


def shared_table(family: LotState, assembly: Assembly, wording: Wording) -> SharedTable:
    own_columns = list(assembly.layout.own_columns)
    most_rows = max(min(MOST_ROWS, MOST_CELLS // (len(own_columns) + len(family.lot.columns))), 1)
    rows = [_shared_row(row, family, own_columns) for row in assembly.rows()]
    standings = Counter(cell.standing for row in rows for cell in row.cells)
    if len(rows) > most_rows:
        rows.sort(key=_is_undisputed)
    return SharedTable(
        path=assembly.path,
        own_columns=own_columns,
        columns={name: wording.in_lot(column.ask, family) for name, column in family.lot.columns.items()},
        standings=standings,
        row_count=len(rows),
        rows=rows[:most_rows],
    )


def _is_undisputed(row: SharedRow) -> bool:
    return all(cell.standing != "disputed" for cell in row.cells)


def _shared_row(row: TableRow, family: LotState, own_columns: list[str]) -> SharedRow:
    own = row.item.own_values
    own_values = [own[name].text if name in own else "" for name in own_columns]
    cells = [
        _shared_cell(row.cells.get(name, Cell("")), row.item, column) for name, column in family.lot.columns.items()
    ]
    return SharedRow(item=row.item.name, own_values=own_values, cells=cells)


def _shared_cell(cell: Cell, item: Item, column: Column) -> SharedCell:
    filled = filled_cell(cell, item, column)
    return SharedCell(
        value=filled.value.text,
        number=filled.value.number,
        date=filled.value.moment,
        standing="disputed" if cell.is_disputed else cell.standing,
        is_close=cell.is_close,
        passages=list(zip(filled.places, filled.quotes, strict=True)),
    )
