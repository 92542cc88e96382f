"""The part of an audit that is about the user's word: it counts only where a recorded decision gives it."""

from collections.abc import Iterator

from tour.engine.assembly import TableRow
from tour.engine.decided_cells import lasting_key
from tour.engine.decision_history import DecidedCells, acceptances_of
from tour.engine.decisions import accepted_files, has_decided_cells
from tour.engine.lots import LotState
from tour.engine.state import State
from tour.schema.status import LotKind


def acceptance_faults(state: State) -> Iterator[str]:
    for lot in state.graph.nodes.values():
        if lot.status == "accepted" and not _has_grounds(lot, state):
            yield f"lot {lot.id} is accepted, and no recorded decision says so"


def _has_grounds(lot: LotState, state: State) -> bool:
    """A table's cells and a family's sample are audited on their own."""
    if lot.is_passed_over:
        family = state.graph.families.get(lot.owner)
        return bool(state.kept_from(lot) or (family and family.acceptance))
    if lot.acceptance:
        is_recorded = any(dated.decision == lot.acceptance.decision for dated in acceptances_of(lot, state))
        accepted = lot.acceptance.version(fixed=False).work
        return is_recorded and lot.outcome is not None and lot.outcome.work.changes == accepted.changes
    if lot.kind is LotKind.MERGE:
        return bool(accepted_files(state.graph))
    if lot.kind is LotKind.FAMILY:
        return any(member.status in ("accepted", "screened") for member in state.graph.lots_of([lot.id]))
    return bool(lot.disputed_items) or has_decided_cells(lot, state.graph)


def undecided_cells(row: TableRow, decided: DecidedCells) -> Iterator[str]:
    for column, cell in row.cells.items():
        if cell.standing == "decided" and (lasting_key(row.item), column, cell.value) not in decided:
            yield f"{row.item.name}, {column}: no recorded decision gives the cell this value"
