"""Says what came of `verify: sample`: the counts and the bound, or why a family was verified in full."""

from collections.abc import Iterator

from tour.engine import pilot
from tour.engine.looks import screened_items
from tour.engine.lots import LotState
from tour.engine.state import State
from tour.report import outline
from tour.sampling.bound import CONFIDENCE
from tour.sampling.rule import tolerance_of
from tour.schema.samples import SampleResult
from tour.schema.text import count


def sample_lines(state: State) -> Iterator[str]:
    for family in outline.families_in_scope(state):
        line = sample_line(family, state)
        if line:
            yield line
    if state.lots and state.task.verify == "sample" and not state.graph.families:
        yield "No sample was drawn, since the task has no family. Its lots go to the verifier in full."


def sample_line(family: LotState, state: State) -> str:
    """Empty unless the user asked for a sample of this family."""
    members = list(state.graph.lots_of([family.id]))
    if not members or state.task.verification_of(family.lot) != "sample":
        return ""
    if family.sample is None:
        reason = _why_not_sampled(family, members, state)
        return f"No sample was drawn from the family {family.id}, since {reason}. It goes to the verifier in full."

    screened = sum(len(screened_items(member)) for member in members)
    result = family.sample.result
    if result is None:
        return _without_a_result(family, screened, state)
    counts = (
        f"The verifier ruled on {result.verified:,} of the {count(result.items, 'item')} of the family {family.id} "
        f"and rejected {result.rejected:,}"
    )
    if screened:
        caution = "That bounds what the verifier would reject, not what is true."
        return f"{counts}; {screened:,} passed only the screen. With {bound_clause(result)}. {caution}"
    if not family.sample.order:
        return f"{counts}. No item passed on the screen's word alone, so there was no sample to draw."
    tolerance = _tolerance(family, state)
    return f"{counts}. A sample could not reach the bound of {tolerance}, so every item went to the verifier."


def bound_clause(result: SampleResult) -> str:
    most = f"{percent_rounded_up(result.most_wrong, result.items)} of the items ({result.most_wrong:,})"
    return f"{CONFIDENCE:.0%} confidence, the verifier would reject at most {most} as they now stand"


def percent_rounded_up(part: int, whole: int) -> str:
    """To a tenth. Whole numbers keep the error of a float from moving it."""
    tenths = -(-1000 * part // whole)
    return f"{tenths / 10:g}%"


def _tolerance(family: LotState, state: State) -> str:
    return f"{tolerance_of(family.lot, state.task) * 100:g}%"


def _why_not_sampled(family: LotState, members: list[LotState], state: State) -> str:
    if family.lot.writes:
        return "its lots have `writes`"
    if not tolerance_of(family.lot, state.task):
        return "it tolerates no fault"
    items = count(sum(member.items for member in members), "item")
    return f"with {items} it is too small to gain from one at a tolerance of {_tolerance(family, state)}"


def _without_a_result(family: LotState, screened: int, state: State) -> str:
    if not set(pilot.left_out(state)).isdisjoint(family.members):
        return f"No sample was drawn from the family {family.id}, since a pilot goes to the verifier in full."
    if not screened:
        return ""
    so_far = f"{count(screened, 'item')} passed only the screen so far"
    return f"The sample of the family {family.id} is not finished, so there is no bound yet: {so_far}."
