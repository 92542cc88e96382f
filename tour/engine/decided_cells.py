"""The cells that the user set stay as they are, even when their lot starts again from changed inputs."""

from tour.engine.lots import LotState
from tour.engine.state import State
from tour.files.workspace import Library, Workspace
from tour.schema.attempt import Work
from tour.tables.cells import Cell, Cells, cells_of, store
from tour.tables.items import Item, RowItem, items_of


def lasting_key(item: Item) -> str:
    """A file or a section is known by its name. A row may move, so it is known by its content."""
    return item.key if isinstance(item, RowItem) else item.name


def with_decided_cells(known: Work | None, lot: LotState, state: State, library: Library) -> Work | None:
    """`known` holds the cells that a worker need not be asked for."""
    values = _decided_values(lot.owner, state)
    if not values:
        return known
    assert lot.piece and lot.lot.output
    cells: Cells = cells_of(known, library.record) if known else {}
    files = Workspace(library, state.started.snapshot, state.basis_of(lot).inputs.inherited, lot.piece.overlay)
    for item in items_of(lot.piece, files):
        for column in lot.lot.columns:
            value = values.get((lasting_key(item), column))
            if value is not None:
                cells.setdefault(item.name, {})[column] = Cell(value, standing="decided")
    if not cells:
        return known
    return (known or Work()).model_copy(update={"changes": {lot.lot.output: store(cells, library.record)}})


def _decided_values(family: str, state: State) -> dict[tuple[str, str], str | None]:
    """By item and column. None where the user has since sent the cell back."""
    values: dict[tuple[str, str], str | None] = {}
    for record in state.decisions.records:
        named = state.lot(record.decision.lot) or state.graph.retired.get(record.decision.lot)
        if named and family in (named.id, named.owner):
            values |= {(cell.item_key, cell.column): cell.new for cell in record.decision.cells}
    return values
