"""Says how a run ended, what it cost and what is left to do, in the same words for the terminal and the reports."""

import shlex
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from tour.engine import pilot
from tour.engine.lots import LotState
from tour.engine.state import State
from tour.report.statuses import LOT_STATUSES
from tour.schema.events import Concluded
from tour.schema.text import count, one_line, some, usd

MOST_FINDING_CHARACTERS = 300


def status_of(state: State) -> str:
    return state.ended.status if state.ended else "unfinished"


def is_verified_whole(state: State) -> bool:
    return status_of(state) == "verified" and not pilot.is_pilot(state)


def _conclusion(state: State) -> Concluded | None:
    """A run that is not a task words its own result, which holds only if the run came to its end."""
    if status_of(state) in ("verified", "failed"):
        return state.concluded
    return None


def headline(state: State) -> str:
    conclusion = _conclusion(state)
    if conclusion:
        return conclusion.headline
    status = _status_in_words(state)
    if state.lots:
        return f"{status}: {lot_counts(state)}{_merged_result_clause(state.done)}"
    if state.started.kind in ("run", "plan"):
        return f"{status}: no lot has run"
    return status


def _status_in_words(state: State) -> str:
    status = status_of(state)
    if status == "failed":
        return "Not verified"
    if status == "error":
        return "Stopped by an error"
    if status == "verified" and pilot.is_pilot(state):
        return "Pilot verified"
    return status.capitalize()


def lot_counts(state: State) -> str:
    counts = Counter(lot.status for lot in pilot.lots_in_scope(state))
    parts = [f"{counts['verified']:,} of {count(counts.total(), 'lot')} verified"]
    for status in LOT_STATUSES:
        if status != "verified" and counts[status]:
            parts.append(f"{counts[status]:,} {status}")
    return ", ".join(parts)


def _merged_result_clause(merged: LotState | None) -> str:
    if merged is None or not LOT_STATUSES[merged.status].has_ended:
        return ""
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


def still_open(state: State) -> Iterator[str]:
    """Why the run stopped, if an error stopped it, and then the work that is left."""
    ended = state.ended
    if ended and ended.message:
        hint = f" (hint: {ended.hint})" if ended.hint else ""
        yield ended.message + hint
    yield from open_work(state)


def open_work(state: State) -> Iterator[str]:
    lots = pilot.lots_in_scope(state)
    for lot in lots:
        yield from _problem(f"Lot {lot.id}", lot)
    if state.done:
        yield from _problem("The merged result", state.done)
    yield from _families_without_lots(state)
    yield from _lots_not_done(lots)
    if state.planned and state.planned.plan.review:
        for finding in state.planned.plan.review.open:
            yield f"From the plan's review: {one_line(finding, MOST_FINDING_CHARACTERS)}"


def _problem(name: str, lot: LotState) -> Iterator[str]:
    display = LOT_STATUSES[lot.status]
    if display.is_problem:
        yield f"{name} {display.phrase}. {lot.reason}"


def _families_without_lots(state: State) -> Iterator[str]:
    for family in state.graph.families.values():
        should_have_lots = family.grows and not family.members and not family.delivers
        if should_have_lots and family.id not in pilot.left_out(state):
            yield f"The family {family.id} is {family.status}, and has no lots. {family.reason}".strip()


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
    if not is_verified_whole(state):
        return state.ended.resume
    was_applied = state.applying and state.applying.finished
    if state.deliverables and not was_applied:
        return f"tour apply {run}"
    return ""
