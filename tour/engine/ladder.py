"""What follows a rejected attempt."""

from tour.schema.attempt import Attempt
from tour.schema.grid import PLANNER_TIER, Grid


def next_attempt(failed: Attempt, grid: Grid, *, takeover: bool = False) -> Attempt | None:
    """The first retry stays with the worker that knows the lot; the second goes a tier up."""
    if failed.number > grid.retries:
        return Attempt(failed.number + 1, PLANNER_TIER) if takeover and failed.tier != PLANNER_TIER else None
    if failed.number == 1:
        return Attempt(2, failed.tier, continues=True)
    return Attempt(3, grid.above(failed.tier))
