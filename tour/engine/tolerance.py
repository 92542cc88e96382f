"""How a table's family stands: how many of its items stayed disputed, against how many the user tolerates."""

import math
from dataclasses import dataclass

from tour.engine.lots import LotState
from tour.engine.state import State
from tour.schema.text import count

TRIAL_LOTS = 5  # of a family that is split or makes a table; if they all fail, the rest is not begun
_ROUNDING = 1e-9  # 29% of 100 is 28.999… as a float


@dataclass(frozen=True)
class DisputeCount:
    items: int
    disputed: int
    share: float  # that is tolerated
    holders: list[LotState]  # the members whose ladder ended with disputed cells

    @property
    def is_tolerated(self) -> bool:
        return self.disputed <= math.floor(self.share * self.items + _ROUNDING)

    def __str__(self) -> str:
        side = "within" if self.is_tolerated else "beyond"
        return (
            f"{self.disputed:,} of {count(self.items, 'item')} stayed disputed, "
            f"{side} the {self.share * 100:g}% that is tolerated"
        )


def count_disputes(family: LotState, state: State) -> DisputeCount:
    members = [state.graph[id] for id in family.members]
    holders = [member for member in members if member.disputed_items]
    share = state.task.tolerate if family.lot.tolerate is None else family.lot.tolerate
    return DisputeCount(
        items=sum(member.items for member in members),
        disputed=sum(len(member.disputed_items) for member in holders),
        share=share,
        holders=holders,
    )


def failed_broadly(member: LotState) -> bool:
    """Whether it failed in a way that speaks against its whole family: for a table, on most of its items."""
    if member.status != "failed":
        return False
    return not member.lot.columns or len(member.disputed_items) > member.items / 2
