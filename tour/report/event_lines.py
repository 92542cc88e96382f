"""What is printed of an event while a run goes on."""

from collections.abc import Iterator

from rich.console import RenderableType

from tour.engine.acceptance import reported_status
from tour.engine.state import State
from tour.report import batches, outcome, outline, plan_view
from tour.report.samples import bound_clause
from tour.report.terminal import text
from tour.schema import events
from tour.schema.batch_events import BatchEvent
from tour.schema.decisions import Decided, RevisionPlanned
from tour.schema.text import count, duration, one_line

# These are printed with or without a terminal, and stay on the screen.
Announced = events.Opened | events.Planned | events.Noted | RevisionPlanned


def announcement(event: Announced, state: State) -> Iterator[RenderableType]:
    if isinstance(event, events.Noted):
        yield _note(event)
        return
    if isinstance(event, RevisionPlanned):
        yield from _revision(event)
        return
    if isinstance(event, events.Opened):
        yield text(f"Run {state.started.run_id}", "dim")
        if state.started.recording:
            yield text(outcome.replay_notice(state), "yellow")
    is_new = isinstance(event, events.Planned)
    if state.planned and (is_new or _has_lots_to_begin(state)):
        yield from _plan(state.planned, state, is_new=is_new)
    yield from batches.waiting_for_batches(state, event.time)  # those that a resume finds open


def _has_lots_to_begin(state: State) -> bool:
    """Once all have begun, the plan and its estimate no longer say what is about to be spent."""
    return not state.lots or any(not lot.attempts for lot in state.lots.values())


def _note(note: events.Noted) -> RenderableType:
    if note.warning:
        return text(f"warning: {note.text}", "yellow")
    return text(f"note: {note.text}", "dim")


def _revision(revision: RevisionPlanned) -> Iterator[RenderableType]:
    for id, complaint in revision.complaints.items():
        yield f"revising {id}: {one_line(complaint.text)}"
    for lot in revision.written:
        yield f"adding {lot.id}: {one_line(lot.mission)}"


def _plan(planned: events.Planned, state: State, *, is_new: bool) -> Iterator[RenderableType]:
    written = state.started.task.lots or planned.plan.lots
    lots = plan_view.fold_families(planned.lots, planned.groups, written)
    estimate = outline.with_sizes(planned.estimate, planned.groups)
    if not is_new or state.started.recording:  # nothing is left to choose, and the budget may have changed
        estimate = estimate.model_copy(update={"ways": [], "rounds": None})
    yield from plan_view.plan(lots, estimate, state.settings.budget)
    for assumption in planned.plan.assumptions:
        yield f"assumed: {one_line(assumption)}"
    for warning in planned.plan.warnings:
        yield text(f"warning: {warning}", "yellow")
    if planned.plan.review:
        for change in planned.plan.review.changes:
            yield f"review: {change}"
    yield ""


def progress_line(event: events.Event, state: State) -> str | None:
    """What stands in for the live view where there is no terminal. Most events have no line."""
    match event:
        case Decided():
            return f"{event.decision.lot or 'run'}: the user's decision ({event.decision.kind}) is recorded"
        case events.AttemptStarted() if event.decision:
            return f"{event.lot}: taking over what the user accepted in {event.reused_from}"
        case events.AttemptEnded() if state.graph[event.lot].attempts[-1].decision:
            return None  # a table's other cells are as disputed as they were
        case events.AttemptStarted() if event.model:
            return f"{event.lot}: attempt {event.attempt.number} on {event.attempt.tier}"
        case events.AttemptStarted() if event.lot in state.graph.families:
            return f"{event.lot}: building {state.graph[event.lot].lot.reply_file}"
        case events.AttemptStarted():
            return f"{event.lot}: running"
        case events.AttemptEnded() if event.outcome.status == "rejected":
            complaints = "; ".join(event.outcome.headlines)
            return f"{event.lot}: rejected: {one_line(complaints)}"
        case events.LotEnded(status="screened"):
            return None  # thousands may end at once, and the line of their sample speaks for them
        case events.SampleDrawn():
            return f"{event.lot}: drew a random order of {count(len(event.order), 'screened item')} for its sample"
        case events.ItemsCalledUp():
            return _called_up(event, state)
        case events.SampleClosed():
            return _sample_closed(event)
        case events.LotEnded() | events.FamilyEnded():
            return _ended(event, state)
        case events.FamilyExpanded() if not event.fault:
            return f"{event.lot}: a family of {count(len(event.members), 'lot')}"
        case BatchEvent():
            return batches.batch_progress(event, state)
        case events.Waiting():
            return f"waiting {duration(event.seconds)} for {event.on}: {event.reason}"
        case events.CallStarted() if not event.account.tier:  # a call with a tier is part of an attempt
            caller = event.account.lot or event.account.role
            verb = "replaying" if state.started.recording else "asking"
            return f"{caller}: {verb} {event.model}"
        case events.CanaryEnded():
            return f"{event.lot}: canary {event.result}"
    return None


def _called_up(event: events.ItemsCalledUp, state: State) -> str:
    sample = state.graph[event.lot].sample
    assert sample
    items = count(sum(map(len, event.items.values())), "screened item")
    if not sample.order:
        return f"{event.lot}: the verifier takes {items}, since no sample can be drawn from a part of a family"
    line = f"{event.lot}: the verifier takes {items} for the sample"
    if sample.findings:
        faults = [finding for finding in sample.findings.values() if finding != "passed"]
        line += f"; {len(faults):,} of {len(sample.findings):,} did not pass so far"
    return line


def _sample_closed(event: events.SampleClosed) -> str:
    result = event.result
    counts = f"{result.verified:,} of {count(result.items, 'item')} ruled on and {result.rejected:,} rejected"
    line = f"{event.lot}: the sample is closed, with {counts}"
    if not result.is_reached:
        return f"{line}; its bound was not reached"
    if result.verified == result.items:
        return line
    return f"{line}; with {bound_clause(result)}"


def _ended(event: events.LotEnded | events.FamilyEnded, state: State) -> str:
    lot = state.lot(event.lot)
    status = reported_status(lot, state) if lot else event.status
    line = f"{event.lot}: {status}"
    if isinstance(event, events.LotEnded) and event.reused_from:
        line += f" (reused from {event.reused_from})"
    if event.reason:
        line += f": {one_line(event.reason)}"
    return line
