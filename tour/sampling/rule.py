"""The stopping rule of a sample, and which families are worth one."""

import math
from bisect import bisect_left

from tour.sampling.bound import Draws
from tour.schema.task import Lot, Task

USUAL_TOLERANCE = 0.05  # of a family that is verified by sample
MIN_LOOK = 10  # items
LEAST_GROWTH = 0.25  # of the sample at each look, so that a poor family takes few looks
LARGEST_WORTHWHILE = 0.5  # share of a family that a clean sample may take
_ROUNDING = 1e-9  # 29% of 100 is 28.999… as a float


def tolerance_of(family: Lot, task: Task) -> float:
    """The share of its items that may stay disputed or, under a sample, be wrong and unseen."""
    for share in (family.tolerate, task.tolerate):
        if share is not None:
            return share
    return USUAL_TOLERANCE if task.verification_of(family) == "sample" else 0


def tolerated_items(share: float, items: int) -> int:
    return math.floor(share * items + _ROUNDING)


def next_look(draws: Draws, allowed: int) -> int:
    """How many more items to draw; none once at most `allowed` of the undrawn ones can be faulty.

    It is the fewest that would be enough if all of them passed. If no number would be, it is all that are left.
    """
    if draws.most_unseen_faults <= allowed:
        return 0

    def is_enough(more: int) -> bool:
        return draws.after_clean(more).most_unseen_faults <= allowed

    fewest = bisect_left(range(draws.undrawn), True, key=is_enough)
    return min(max(fewest, MIN_LOOK, int(draws.drawn * LEAST_GROWTH)), draws.undrawn)


def clean_sample_size(items: int, share: float) -> int:
    """The size of the sample if the verifier rejects none of it."""
    return next_look(Draws(items), tolerated_items(share, items))


def is_sampled(family: Lot, task: Task, items: int) -> bool:
    """A table counts its rows as items, and any other family its lots."""
    if task.verification_of(family) != "sample" or family.writes or not items:
        return False
    return clean_sample_size(items, tolerance_of(family, task)) <= items * LARGEST_WORTHWHILE
