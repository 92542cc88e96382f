"""The estimate in words: before a run beside its alternatives, and afterwards beside what was spent."""

from collections.abc import Iterator

from tour.engine import pilot
from tour.engine.state import State
from tour.report import outcome
from tour.schema.estimate import Estimate, Rounds
from tour.schema.text import count, some, usd
from tour.schema.version import FIRST_RELEASE


def before(estimate: Estimate, budget: float) -> Iterator[str]:
    yield _estimate_line(estimate, budget)
    if estimate.unknown:
        yield f"Not in the estimate, since their files are not made yet: {some(estimate.unknown)}"
    if estimate.rounds:
        yield _rounds_line(estimate.rounds)
    if estimate.top_model_alone:
        line = f"The top model alone, unverified: about {usd(estimate.top_model_alone)}."
        if not estimate.unknown:
            line += f" This plan is {_times(estimate.total, estimate.top_model_alone)} that."
        yield line
    if estimate.ways:
        yield "Cheaper ways:"
    for way in estimate.ways:
        catch = f" ({way.catch})" if way.catch else ""
        yield f"  {usd(estimate.total - way.saving)} with {way.choice}{catch}"


def _estimate_line(estimate: Estimate, budget: float) -> str:
    line = "Estimate, without retries"
    if estimate.is_partly_reused:
        line += " or what is reused"
    if estimate.is_batched:
        line += ", in batches"
    line += f": {usd(estimate.total)}"
    shares = [f"{role} {usd(amount)}" for role, amount in estimate.by_role.items() if amount]
    if shares:
        line += f" ({', '.join(shares)})"
    return f"{line}; budget {usd(budget)}"


def _rounds_line(rounds: Rounds) -> str:
    for_fewest = f"--budget {rounds.budget_for_fewest} makes the fewest"
    if rounds.expected is None:
        return f"The budget is likely to run out before the last round of batches; {for_fewest}, {rounds.fewest}."
    if not rounds.expected:
        return "No call of this plan can wait for a batch."
    line = f"Expect {count(rounds.expected, 'round')} of batches, each of up to a day"
    if rounds.expected <= rounds.fewest:
        return f"{line}; no larger --budget makes fewer."
    return f"{line}; {for_fewest}, {rounds.fewest}."


def after(state: State) -> str:
    """Empty for a run that has no lots to show for its cost."""
    if not state.planned or state.started.kind != "run":
        return ""
    estimate = state.planned.estimate
    line = f"The estimate without retries was {usd(estimate.total)}"
    if estimate.unknown:
        alone = usd(estimate.top_model_alone)
        return f"{line}, and the estimate for the top model alone {alone}. Both leave out {some(estimate.unknown, 3)}."
    if state.started.version == FIRST_RELEASE or not estimate.top_model_alone:  # its figure depended on the cut
        return f"{line}."
    line += f". The top model alone, unverified, would cost an estimated {usd(estimate.top_model_alone)}"
    if _paid_for_the_whole_task(state):
        line += f"; this run cost {_times(state.cost, estimate.top_model_alone)} that"
    return f"{line}."


def _paid_for_the_whole_task(state: State) -> bool:
    """A ratio would flatter any other run."""
    if state.started.recording or state.settings.reuse or pilot.is_pilot(state):
        return False
    return outcome.is_delivered_whole(state)


def _times(cost: float, other: float) -> str:
    ratio = cost / other
    return f"{ratio:.2f} times" if ratio < 1 else f"{ratio:,.1f} times"
