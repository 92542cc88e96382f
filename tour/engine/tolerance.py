"""How a table's family stands: how many of its items stayed disputed, against how many the user tolerates."""

from dataclasses import dataclass

from tour.engine.lots import LotState
from tour.engine.state import State
from tour.sampling.rule import tolerance_of, tolerated_items
from tour.schema.text import count


@dataclass(frozen=True)
class DisputeCount:
    items: int
    disputed: int
    share: float  # that is tolerated
    holders: list[LotState]  # the members whose ladder ended with disputed cells

    @property
    def is_tolerated(self) -> bool:
        return self.disputed <= tolerated_items(self.share, self.items)

    def __str__(self) -> str:
        side = "within" if self.is_tolerated else "beyond"
        return (
            f"{self.disputed:,} of {count(self.items, 'item')} stayed disputed, "
            f"{side} the {self.share * 100:g}% that is tolerated"
        )


def count_disputes(family: LotState, state: State) -> DisputeCount:
    members = [state.graph[id] for id in family.members]
    holders = [member for member in members if member.disputed_items]
    return DisputeCount(
        items=sum(member.items for member in members),
        disputed=sum(len(member.disputed_items) for member in holders),
        share=tolerance_of(family.lot, state.task),
        holders=holders,
    )


def has_passed_trial(member: LotState) -> bool:
    if member.has_ended:
        return not _failed_broadly(member)
    last = member.attempts[-1] if member.attempts else None
    # It only waits for a sample, and an earlier run has put its family to the test.
    return bool(last and last.reused_from and last.outcome and last.outcome.status == "screened")


def _failed_broadly(member: LotState) -> bool:
    """Whether it failed in a way that speaks against its whole family: for a table, on most of its items."""
    if member.status != "failed":
        return False
    return not member.lot.columns or len(member.disputed_items) > member.items / 2
