"""What past runs say of each starting tier."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from tour.engine.lots import LotState
from tour.engine.state import State
from tour.measure.rates import interval
from tour.schema.task import REPAIR
from tour.schema.text import usd

ENOUGH = 10  # lots behind a suggestion


@dataclass
class TierStats:
    above: str
    lots: int = 0
    first_pass: int = 0
    escalated: int = 0
    verified: int = 0
    cost: float = 0
    # The attempts that escalation brought here, as their cost and whether they passed.
    rescues: list[tuple[float, bool]] = field(default_factory=list)

    @property
    def cost_per_verified(self) -> float | None:
        return self.cost / self.verified if self.verified else None

    def add(self, lot: LotState) -> None:
        higher = [tried for tried in lot.attempts if tried.attempt.tier == self.above != lot.attempts[0].attempt.tier]
        self.lots, self.cost = self.lots + 1, self.cost + lot.cost
        self.verified += lot.status == "verified"
        self.first_pass += lot.status == "verified" and len(lot.attempts) == 1
        self.escalated += any(tried.attempt.tier != lot.attempts[0].attempt.tier for tried in lot.attempts)
        self.rescues += [(tried.cost, bool(tried.outcome and tried.outcome.status == "verified")) for tried in higher]


def by_tier(runs: Iterable[State]) -> dict[tuple[str, str], TierStats]:
    """By starting tier and its model. Replays, reused lots, scripts and unfinished lots say nothing of it."""
    tiers: dict[tuple[str, str], TierStats] = {}
    for state in runs:
        if state.started.kind != "run" or state.started.recording:
            continue
        for id, lot in state.lots.items():
            if (
                lot.status in ("verified", "failed")
                and lot.attempts
                and not (lot.attempts[0].reused_from or lot.reused_from or lot.lot.script or id == REPAIR)
            ):
                first = lot.attempts[0]
                above = state.settings.routing.grid.above(first.attempt.tier)
                tiers.setdefault((first.attempt.tier, first.model), TierStats(above)).add(lot)
    return tiers


def advice(tiers: dict[tuple[str, str], TierStats]) -> Iterator[str]:
    for (tier_name, model), tier in tiers.items():
        name = f"{tier_name} ({model})"
        if tier.lots < ENOUGH:
            yield f"{name}: too few lots to suggest anything ({tier.lots}; it takes {ENOUGH})."
            continue
        rate = f"Lots that start on {name} escalate {round(10 * tier.escalated / tier.lots)} times in 10"
        passes = sum(passed for _, passed in tier.rescues)
        # The escalated lots are the hard ones, so their cost a tier up errs on the high side.
        instead = sum(cost for cost, _ in tier.rescues) / passes if passes >= ENOUGH / 2 else None
        often = interval(tier.escalated, tier.lots)[0] > 0.2
        if often and instead and tier.cost_per_verified and instead < tier.cost_per_verified:
            costs = f"an estimated {usd(instead)} per verified lot, against {usd(tier.cost_per_verified)}"
            yield f"{rate}; starting on {tier.above} would have cost less ({costs}). Narrow its `when`."
        elif interval(failed := tier.lots - tier.verified, tier.lots)[0] > 0.2:
            cure = "look at their criteria" if tier.escalated >= failed else f"try {tier.above}, or `retries: 2`"
            yield f"{rate}, and {failed} of {tier.lots} fail in the end: {cure}."
        else:
            yield f"{rate}; the counts support no change."
