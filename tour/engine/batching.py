"""Which lots of a run with --batch wait for batches, and which are answered at once."""

from tour.engine.lots import LotState
from tour.engine.state import State
from tour.schema.members import TRIAL_LOTS


def is_batched(lot: LotState, state: State) -> bool:
    return state.settings.batch and lot.lot.can_wait and not _is_on_trial(lot, state)


def _is_on_trial(lot: LotState, state: State) -> bool:
    """The first lots of a split family show within minutes whether its criteria can be met."""
    family = state.graph.families.get(lot.owner)
    if family is None or not family.lot.split:
        return False
    return lot.id in family.members[:TRIAL_LOTS]
