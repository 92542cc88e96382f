"""The estimate in words after a run, beside what was spent."""

from tour.engine import pilot
from tour.engine.state import State
from tour.report import outcome
from tour.report.plan_view import times
from tour.schema.text import some, usd
from tour.schema.version import FIRST_RELEASE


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
        line += f"; this run cost {times(state.cost, estimate.top_model_alone)} that"
    return f"{line}."


def _paid_for_the_whole_task(state: State) -> bool:
    """A ratio would flatter any other run."""
    if state.started.recording or state.settings.reuse or pilot.is_pilot(state):
        return False
    return outcome.is_delivered_whole(state)
