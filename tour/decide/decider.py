"""Checks a request against a run, and works out all that it changes. A refused request leaves the run as it was."""

from tour.decide.accepting_cells import accept_cells
from tour.decide.accepting_files import accept_files
from tour.decide.naming import find_lot
from tour.decide.requests import ChangeRequest, DecisionRequest
from tour.decide.run_at_hand import RunAtHand
from tour.decide.sending_back import send_back
from tour.schema.decisions import Decided
from tour.schema.errors import InputError
from tour.schema.status import LotKind


async def decision_on(request: DecisionRequest, run: RunAtHand) -> Decided | None:
    """None if the run holds that very decision already. Raises InputError."""
    state = run.state
    if state.started.kind != "run":
        raise InputError(f"{run.path} is a run of `{state.started.kind}`, whose lots take no decisions")
    if not state.planned:
        raise InputError(f"{run.path} has no plan yet", "resume it first")
    if isinstance(request, ChangeRequest):
        return send_back(request, run)
    lot = find_lot(request.lot, state)
    if request.without and (lot.kind is LotKind.FAMILY or not lot.lot.writes):
        raise InputError(f'--without is for one lot with `writes`, which "{lot.id}" is not')
    if lot.lot.columns:
        return await accept_cells(request, lot, run)
    if request.cells:
        raise InputError(f'"{lot.id}" is no table, so it has no cells')
    return accept_files(request, lot, run)
