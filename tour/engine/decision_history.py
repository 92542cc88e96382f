"""The decisions on which a lot's work rests, whichever run they were made in.

A run records those that --reuse takes over, since the earlier run may be deleted.
"""

from collections.abc import Iterator
from dataclasses import replace

from tour.engine import basis
from tour.engine.decisions import DecisionRecord
from tour.engine.lots import AttemptRecord, LotState
from tour.engine.state import State
from tour.schema.decisions import CellDecision, DatedDecision

DecidedCells = dict[tuple[str, str, str], tuple[DatedDecision, CellDecision]]  # by item key, column and value


def carried_into(lot: LotState) -> list[DatedDecision]:
    return [carried for attempt in lot.attempts for carried in attempt.carried]


def acceptances_of(lot: LotState, state: State) -> Iterator[DatedDecision]:
    """Oldest first, whichever run they were made in."""
    yield from carried_into(lot)
    for record in state.decisions.records:
        if record.decision.kind == "accept" and record.decision.lot in (lot.id, lot.owner):
            yield _dated(record, state)


def decided_cells_of(family: LotState, state: State) -> DecidedCells:
    """Every value that the user has given a cell of this table."""
    acceptances = [carried for lot in state.graph.lots_of([family.id]) for carried in carried_into(lot)]
    for record in state.decisions.records:
        named = state.lot(record.decision.lot) or state.graph.retired.get(record.decision.lot)
        if named and family.id in (named.id, named.owner):
            acceptances.append(_dated(record, state))
    cells: DecidedCells = {}
    for dated in acceptances:
        for cell in dated.decision.cells:
            if cell.new is not None:
                cells[cell.item_key, cell.column, cell.new] = (dated, cell)
    return cells


def _dated(record: DecisionRecord, state: State) -> DatedDecision:
    return DatedDecision(decision=record.decision, time=record.time, run=state.started.run_id)


def changed_inputs(
    accepted: AttemptRecord, lot: LotState, state: State, materials: basis.Differences = basis.SAME_MATERIALS
) -> list[str]:
    """The files that `lot` works from, and that are no longer as they were when the user accepted that attempt."""
    own_needs = tuple(need for need in accepted.basis.needs if need.lot.id in lot.needs)  # and not its members
    then = replace(accepted.basis, needs=own_needs)
    now = state.basis_of_expansion(lot)
    changed = basis.changed_inputs(accepted.version(fixed=False).work, then, now, materials)
    changed_in_earlier_runs = [path for carried in accepted.carried for path in carried.changed_inputs]
    return sorted({*changed, *changed_in_earlier_runs})
