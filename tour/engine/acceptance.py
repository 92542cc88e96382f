"""Why a result that passed is only accepted. Nothing disputed or unseen is ever called verified."""

from tour.engine.decisions import has_decided_cells
from tour.engine.looks import screened_items
from tour.engine.lots import LotState
from tour.engine.state import State
from tour.schema.status import LotKind, LotStatus


def holds_screened_items(state: State) -> bool:
    return any(lot.delivers and screened_items(lot) for lot in state.lots.values())


def holds_disputed_cells(state: State) -> bool:
    return any(lot.delivers and lot.disputed_items and not lot.is_passed_over for lot in state.lots.values())


def holds_decisions(state: State) -> bool:
    """Whether anything is delivered on the user's word."""
    accepted = (lot for lot in state.graph.nodes.values() if lot.status == "accepted")
    return any(lot.acceptance or lot.is_passed_over or has_decided_cells(lot, state.graph) for lot in accepted)


def holds_unverified_work(state: State) -> bool:
    return holds_screened_items(state) or holds_disputed_cells(state) or holds_decisions(state)


def reported_status(lot: LotState, state: State) -> LotStatus:
    """The merged result holds the files of all lots, so it is no more verified than they are."""
    is_verified_merge = lot.kind is LotKind.MERGE and lot.status == "verified"
    if is_verified_merge and holds_unverified_work(state):
        return "accepted"
    return lot.status
