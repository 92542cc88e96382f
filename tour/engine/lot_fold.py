"""The part of the state's fold that is about one lot or family: its attempts, their steps, and its sample."""

from typing import TYPE_CHECKING, TypeVar

from tour.engine.basis import verdict_holds
from tour.engine.lots import AttemptRecord, LotState, PooledCall, Recorded, Version
from tour.engine.planned import kind_of_lots
from tour.engine.sample import Sample, findings_of
from tour.sampling.rule import is_sampled
from tour.schema import events
from tour.schema.attempt import Outcome, Verdict
from tour.schema.members import Member
from tour.schema.status import LotKind
from tour.verify.partial_verdicts import added_to

if TYPE_CHECKING:
    from tour.engine.state import State

T = TypeVar("T")


def begin_sample(family: LotState, state: "State") -> None:
    """A family that has expanded again keeps its order, so that nothing is ever drawn twice."""
    members = list(state.graph.lots_of([family.id]))
    has_verifier = bool(members) and state.task.needs_verifier(members[0].lot)
    if has_verifier and is_sampled(family.lot, state.task, sum(member.items for member in members)):
        family.sample = family.sample or Sample()
        family.sample.result = None
        family.sample.forget_passes(list(family.sample.called))
    else:
        family.sample = None


def on_lot_added(event: events.LotAdded, state: "State") -> None:
    if event.within:
        state.graph.set_members(state.graph[event.within], [Member(lot=event.lot)], LotKind.REPAIR)
        return
    merged = state.graph[event.lot.id]
    state.graph.redefine(merged, event.lot)
    state.graph.set_members(merged, [], LotKind.REPAIR)
    merged.expansion = Recorded("", state.basis_of_expansion(merged), state.openings)


def on_lot_event(event: events.LotEvent, lot: LotState, state: "State") -> None:
    match event:
        case events.Doing() if lot.status == "pending":
            lot.activity = event.what
        case events.FamilyExpanded():
            state.graph.set_members(lot, event.members, kind_of_lots(state.started))
            lot.expansion = Recorded(event.fault, state.basis_of_expansion(lot), state.openings)
            lot.joins = event.joins
            begin_sample(lot, state)
        case events.Pooled():
            _on_pooled(event, state)
        case events.PoolRuled():
            for id, verdict in event.verdicts.items():
                _on_step(events.VerificationEnded(lot=id, verdict=verdict), state.graph[id], state)
        case events.SampleEvent():
            _on_sample_event(event, lot, state)
        case events.FamilyPaused():
            lot.was_paused = True
        case events.AttemptStarted():
            _on_attempt_started(event, lot, state)
        case events.StepEvent():
            _on_step(event, lot, state)
        case events.AttemptEnded():
            lot.attempts[-1].outcome = event.outcome
            lot.attempts[-1].ended = event.time
        case events.LotEnded():
            if event.is_passed_over != lot.is_passed_over:
                reopen(lot, state)  # what it hands on changes, even if its status does not
            lot.is_passed_over = event.is_passed_over
            state.graph.set_status(lot, event.status, event.reason)
            lot.reused_from = event.reused_from
            lot.activity = ""
        case events.FamilyEnded():
            state.graph.set_status(lot, event.status, event.reason)
            lot.activity = ""
        case events.LotConfirmed():
            state.graph.set_status(lot, lot.status, lot.reason)
        case events.LotReopened():
            state.graph.set_status(lot, "pending")


def _on_pooled(event: events.Pooled, state: "State") -> None:
    family = state.graph[event.lot]
    for items in event.pools:
        if len(items) == len(family.members) and not family.sample:
            family.fits_one_call = True
        lots = [state.graph[id] for id in items]
        call = PooledCall(items, {lot.id: state.basis_of(lot) for lot in lots}, state.openings, state.settings.only)
        for lot in lots:
            version = lot.attempts[-1].version(fixed=False)
            version.pooled = call
            version.verifying = None


def _on_sample_event(event: events.SampleEvent, family: LotState, state: "State") -> None:
    assert family.sample
    match event:
        case events.SampleDrawn():
            family.sample.on_drawn(event.order, event.findings)
        case events.ItemsCalledUp():
            for id, items in event.items.items():
                family.sample.called.update(items)
                reopen(state.graph[id], state)
        case events.SampleClosed():
            family.sample.result = event.result


def reopen(lot: LotState, state: "State") -> None:
    state.graph.set_status(lot, "pending")
    sample = state.sample_of(lot)
    if sample:
        sample.result = None


def _on_attempt_started(event: events.AttemptStarted, lot: LotState, state: "State") -> None:
    reopen(lot, state)
    lot.reused_from = ""
    lot.activity = "starting"
    if lot.attempts and lot.attempts[-1].key == event.job:  # it goes on after a resume
        return
    attempt = AttemptRecord(
        key=event.job,
        attempt=event.attempt,
        model=event.model,
        verifier=state.grid.verifier_of(event.attempt.tier),
        basis=state.basis_of(lot),
        round=state.settings.round,
        began=event.time,
        rejected=_to_mend(lot) if event.is_retry else None,
        reused_from=event.reused_from,
        decision=event.decision,
        carried=event.carried,
        complaints=lot.complaints,
    )
    lot.attempts.append(attempt)
    if event.decision:
        state.decisions.note_own_files(lot, event.decision.files)


def _to_mend(lot: LotState) -> Outcome | None:
    return lot.sent_back if lot.complaints else lot.outcome


def _on_step(event: events.StepEvent, lot: LotState, state: "State") -> None:
    reopen(lot, state)
    attempt = lot.attempts[-1]
    attempt.outcome = None
    match event:
        case events.WorkEnded():
            attempt.draft = Version(event.work)
            lot.complaints = ()
        case events.ChecksEnded():
            attempt.version(fixed=event.fixed).checks = _recorded(event.checks, lot, state)
        case events.VerificationStarted():
            version = attempt.version(fixed=event.fixed)
            version.verifications = event.number
            version.verifying = state.basis_of(lot)
            lot.activity = "verifying"
        case events.ScreeningEnded():
            _on_screening(event.verdict, attempt.version(fixed=False), lot, state)
        case events.ScoutingEnded():
            version = attempt.version(fixed=event.fixed)
            version.scouting = _recorded(event.scouting, lot, state)
            version.scoutings += 1
        case events.VerificationEnded():
            version = attempt.version(fixed=event.fixed)
            _on_verdict(event.verdict, version, lot, state)
            if event.verdict.fixed_work and not attempt.fixed:  # one micro-fix for each attempt
                attempt.fixed = Version(event.verdict.fixed_work, scouting=version.scouting)


def _on_screening(verdict: Verdict, version: Version, lot: LotState, state: "State") -> None:
    version.screening = _recorded(verdict, lot, state)
    version.screenings += 1
    sample = state.sample_of(lot)
    if sample:
        sample.forget_passes(list(findings_of(verdict, lot.lot)))


def _on_verdict(verdict: Verdict, version: Version, lot: LotState, state: "State") -> None:
    sample = state.sample_of(lot)
    if sample:
        sample.on_verdict(findings_of(verdict, lot.lot))
    so_far = version.verdict
    if lot.lot.columns and so_far and verdict_holds(so_far.result, so_far.basis, state.basis_of(lot)):
        verdict = added_to(so_far.result, verdict)
    version.verdict = _recorded(verdict, lot, state)
    version.verifying = None
    version.pooled = None


def _recorded(result: T, lot: LotState, state: "State") -> Recorded[T]:
    return Recorded(result, state.basis_of(lot), state.openings)
