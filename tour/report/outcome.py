"""Says how a run ended, what it cost and what is left to do, in the same words for the terminal and the reports."""

import shlex
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from tour.engine import pilot
from tour.engine.acceptance import holds_decisions, holds_disputed_cells, holds_screened_items, reported_status
from tour.engine.lots import LotState
from tour.engine.state import State
from tour.journal.questions import Question, questions_in
from tour.report.drafts import draft_path, has_draft
from tour.report.statuses import LOT_STATUSES
from tour.schema.errors import GOOD_ENDS
from tour.schema.events import Concluded
from tour.schema.paths import on_disk
from tour.schema.status import LotKind
from tour.schema.text import count, one_line, some, usd

MOST_FINDING_CHARACTERS = 300
MOST_NAMED_MEMBERS = 5  # of one family, among the lots that are still open


def status_of(state: State) -> str:
    return state.ended.status if state.ended else "unfinished"


def is_delivered_whole(state: State) -> bool:
    return status_of(state) in GOOD_ENDS and not pilot.is_pilot(state)


def _conclusion(state: State) -> Concluded | None:
    """A run that is not a task words its own result, which holds only if the run came to its end."""
    if status_of(state) in (*GOOD_ENDS, "failed"):
        return state.concluded
    return None


def headline(state: State) -> str:
    conclusion = _conclusion(state)
    if conclusion:
        return conclusion.headline
    status = _status_in_words(state)
    if state.lots:
        return f"{status}: {lot_counts(state)}{_merged_result_clause(state)}"
    if state.started.kind in ("run", "plan"):
        return f"{status}: no lot has run"
    return status


def _status_in_words(state: State) -> str:
    status = status_of(state)
    if status == "failed":
        return "Not verified"
    if status == "error":
        return "Stopped by an error"
    words = f"accepted {_grounds(state)}".strip() if status == "accepted" else status
    if status in GOOD_ENDS and pilot.is_pilot(state):
        return f"Pilot {words}"
    return words.capitalize()


def _grounds(state: State) -> str:
    grounds = []
    if holds_decisions(state):
        grounds.append("by the user's decision")
    if holds_screened_items(state):
        grounds.append("on a sample")
    if holds_disputed_cells(state):
        grounds.append("with disputed cells")
    return ", ".join(grounds)


def lot_counts(state: State) -> str:
    counts = Counter(lot.status for lot in pilot.lots_in_scope(state))
    parts = [f"{counts['verified']:,} of {count(counts.total(), 'lot')} verified"]
    for status in LOT_STATUSES:
        if status != "verified" and counts[status]:
            parts.append(f"{counts[status]:,} {status}")
    return ", ".join(parts)


def _merged_result_clause(state: State) -> str:
    merged = state.done
    if merged is None or not LOT_STATUSES[merged.status].has_ended:
        return ""
    if merged.status == "accepted":
        return ", and the merged result is accepted"
    if reported_status(merged, state) == "accepted":
        return ", and the merged result passed"
    if merged.status == "verified":
        return ", and the merged result too"
    return f", but the merged result {LOT_STATUSES[merged.status].phrase}"


def cost_line(state: State) -> str:
    if state.started.recording:
        return f"nothing spent (the recorded replies come to an estimated {usd(state.cost)})"
    line = f"{usd(state.cost)} spent of {usd(state.settings.budget)}"
    if state.spending.unconfirmed:
        line += f", and up to {usd(state.spending.unconfirmed)} unconfirmed"
    return line


def replay_notice(state: State) -> str:
    if not state.started.recording:
        return ""
    notice = "This is a replay: no model was called. Checks, quotes and retries ran for real on recorded replies."
    return f"{notice} {state.started.replay_note}"


def still_open(state: State, folder: Path) -> Iterator[str]:
    """Why the run stopped, if an error stopped it, and then the work that is left."""
    ended = state.ended
    if ended and ended.message:
        hint = f" (hint: {ended.hint})" if ended.hint else ""
        yield ended.message + hint
    yield from open_work(state, folder)


def planner_questions(state: State) -> list[Question]:
    """Those that the run has paused for."""
    if state.ended and state.ended.status == "paused":
        return questions_in(state.ended.message)
    return []


def open_work(state: State, folder: Path) -> Iterator[str]:
    lots = pilot.lots_in_scope(state)
    if state.started.kind != "plan":  # there, no family has been given its lots yet
        yield from _undelivered_families(state, folder)
    yield from _lots_with_problems(lots, state, folder)
    if state.done and LOT_STATUSES[state.done.status].is_problem:
        yield problem_line(state.done, folder)
    yield from _lots_not_done(lots)
    if state.planned and state.planned.plan.review:
        for finding in state.planned.plan.review.open:
            yield f"From the plan's review: {one_line(finding, MOST_FINDING_CHARACTERS)}"


def name_of(lot: LotState) -> str:
    if lot.kind is LotKind.MERGE:
        return "The merged result"
    return f"The family {lot.id}" if lot.kind is LotKind.FAMILY else f"Lot {lot.id}"


def problem_line(lot: LotState, folder: Path) -> str:
    line = f"{name_of(lot)} {LOT_STATUSES[lot.status].phrase}"
    if lot.kind is not LotKind.FAMILY:
        return f"{line}. {lot.reason}"
    if not lot.members:
        line += ", and has no lots"
    if lot.reason:
        line += f": {lot.reason.removesuffix('.')}"
    if has_draft(lot, folder):
        return f"{line}. Its draft is {folder / on_disk(draft_path(lot, folder))}"
    return f"{line}."


def _undelivered_families(state: State, folder: Path) -> Iterator[str]:
    """A family that only gathers its lots has nothing to add to what is said of them."""
    left_out = set(pilot.left_out(state))
    for family in state.graph.families.values():
        if not family.grows or family.delivers or family.id in left_out:
            continue
        if has_draft(family, folder) or family.status != "pending" or not family.members:
            yield problem_line(family, folder)


def _lots_with_problems(lots: list[LotState], state: State, folder: Path) -> Iterator[str]:
    """A family can have thousands, so only its first few are named."""
    by_family: Counter[str] = Counter()
    for lot in lots:
        if not LOT_STATUSES[lot.status].is_problem:
            continue
        if lot.owner in state.graph.families:
            by_family[lot.owner] += 1
        if by_family[lot.owner] <= MOST_NAMED_MEMBERS:
            yield problem_line(lot, folder)
    for family, number in by_family.items():
        if number > MOST_NAMED_MEMBERS:
            others = count(number - MOST_NAMED_MEMBERS, "more lot")
            yield f"{others} of the family {family} did not pass; report.json has each reason."


def _lots_not_done(lots: list[LotState]) -> Iterator[str]:
    """The lots that delivered nothing through no fault of their own. They share a line for each status."""
    undelivered = [lot for lot in lots if not lot.delivers]
    for status, display in LOT_STATUSES.items():
        ids = [lot.id for lot in undelivered if lot.status == status]
        if ids and not display.is_problem:
            yield f"{count(len(ids), 'lot')} {status}: {some(ids)}."


def next_command(state: State, folder: Path) -> str:
    """Empty if nothing is left to do."""
    conclusion = _conclusion(state)
    if conclusion:
        return conclusion.next
    run = shlex.quote(str(folder))
    if not state.ended:
        return f"tour resume {run}"
    if not is_delivered_whole(state):
        return state.ended.resume
    if state.deliverables and not state.is_applied:
        return f"tour apply {run}"
    return ""
