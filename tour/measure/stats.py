"""Learns from past runs how each starting tier does. It suggests a change only where the counts support one."""

from collections.abc import Iterator
from dataclasses import dataclass

from tour.engine.lots import AttemptRecord, LotState
from tour.engine.state import State
from tour.measure.rates import interval
from tour.schema.status import LotKind
from tour.schema.text import usd

ENOUGH_LOTS = 10  # for any suggestion
ENOUGH_PASSES_ABOVE = 5  # to estimate what the next tier costs
OFTEN = 0.2  # a rate whose whole interval lies above this
PASSED = ("verified", "screened")


@dataclass
class TierStats:
    """Of the lots that started on one tier."""

    above: str  # the tier to which they escalate
    lots: int = 0
    first_pass: int = 0
    escalated: int = 0
    verified: int = 0
    screened: int = 0
    cost: float = 0
    cost_above: float = 0  # of their attempts on that tier
    passes_above: int = 0

    @property
    def passed(self) -> int:
        return self.verified + self.screened

    @property
    def failed(self) -> int:
        """A lot that is accepted counts too: it has disputed cells, or rests on the user's word."""
        return self.lots - self.passed

    @property
    def cost_per_pass(self) -> float | None:
        if not self.passed:
            return None
        return self.cost / self.passed

    @property
    def cost_per_pass_above(self) -> float | None:
        """The lots that escalated are the hard ones, so this errs on the high side."""
        if self.passes_above < ENOUGH_PASSES_ABOVE:
            return None
        return self.cost_above / self.passes_above

    def add(self, lot: LotState) -> None:
        self.lots += 1
        self.cost += lot.cost
        if lot.status == "verified":
            self.verified += 1
        elif lot.status == "screened":
            self.screened += 1
        if lot.status in PASSED and len(lot.attempts) == 1:
            self.first_pass += 1
        starting_tier = lot.attempts[0].attempt.tier
        escalations = [attempt for attempt in lot.attempts if attempt.attempt.tier != starting_tier]
        if escalations:
            self.escalated += 1
        for attempt in escalations:
            if attempt.attempt.tier == self.above:
                self._add_attempt_above(attempt)

    def _add_attempt_above(self, attempt: AttemptRecord) -> None:
        self.cost_above += attempt.cost
        if attempt.outcome and attempt.outcome.status in PASSED:
            self.passes_above += 1


def add_to_tiers(tiers: dict[tuple[str, str], TierStats], state: State) -> None:
    """By starting tier and its model. Replays are left out."""
    if state.started.kind != "run" or state.started.recording:
        return
    for lot in state.lots.values():
        if not _tests_its_tier(lot):
            continue
        first = lot.attempts[0]
        key = (first.attempt.tier, first.model)
        if key not in tiers:
            tiers[key] = TierStats(above=state.grid.above(first.attempt.tier))
        tiers[key].add(lot)


def _tests_its_tier(lot: LotState) -> bool:
    """Whether a model began the lot in this run, and its work was judged to the end."""
    if lot.status not in (*PASSED, "accepted", "failed") or not lot.attempts:
        return False
    if lot.reused_from or lot.attempts[0].reused_from or lot.attempts[0].decision:
        return False
    return not lot.lot.script and lot.kind is not LotKind.REPAIR


def advice(tiers: dict[tuple[str, str], TierStats]) -> Iterator[str]:
    for (tier, model), stats in tiers.items():
        yield _advice_on(f"{tier} ({model})", stats)


def _advice_on(name: str, stats: TierStats) -> str:
    if stats.lots < ENOUGH_LOTS:
        return f"{name}: too few lots to suggest anything ({stats.lots}; it takes {ENOUGH_LOTS})."
    rate = f"Lots that start on {name} escalate {round(10 * stats.escalated / stats.lots)} times in 10"

    cost_here = stats.cost_per_pass
    cost_above = stats.cost_per_pass_above
    if cost_here and cost_above and cost_above < cost_here and _is_often(stats.escalated, stats.lots):
        costs = f"an estimated {usd(cost_above)} per lot that passed, against {usd(cost_here)}"
        return f"{rate}; starting on {stats.above} would have cost less ({costs}). Narrow its `when`."

    if _is_often(stats.failed, stats.lots):
        return f"{rate}, and {stats.failed} of {stats.lots} fail in the end: {_remedy_for_failures(stats)}."
    return f"{rate}; the counts support no change."


def _is_often(hits: int, total: int) -> bool:
    low, _ = interval(hits, total)
    return low > OFTEN


def _remedy_for_failures(stats: TierStats) -> str:
    if stats.escalated >= stats.failed:  # a stronger model has been tried already
        return "look at their criteria"
    return f"try {stats.above}, or `retries: 2`"
