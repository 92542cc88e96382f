"""Performs one action on one lot, and records it. Each ends in an event, so the state alone says what is left."""

from dataclasses import replace
from typing import assert_never

from tour.engine import actions
from tour.engine.assembly import Assembly
from tour.engine.carrying import CellCarrier
from tour.engine.decided_cells import with_decided_cells
from tour.engine.drawing import draw, sample_result
from tour.engine.jobs import JobBuilder
from tour.engine.lots import AttemptRecord, LotState, Version
from tour.engine.merged import merged_lot
from tour.engine.reuse import EarlierRun
from tour.engine.state import State
from tour.engine.steps import Performer
from tour.files.workspace import Library, Workspace
from tour.journal.sqlite import Journal
from tour.plan.members import CannotExpand, expand_family
from tour.schema import events
from tour.schema.attempt import CheckResult, Work
from tour.schema.errors import Paused
from tour.schema.job import CheckStep, Job, ScoutStep, TableShare, VerifyStep, WorkStep
from tour.schema.status import LotKind
from tour.threads import in_thread
from tour.verify.partial_verdicts import by_lot


class Executor:
    def __init__(
        self, state: State, journal: Journal, library: Library, performer: Performer, earlier: EarlierRun | None
    ) -> None:
        self._state = state
        self._journal = journal
        self._library = library
        self._performer = performer
        self._earlier = earlier
        self._jobs = self._job_builder()
        self._carrier = CellCarrier(earlier, state, library) if earlier else None

    def _job_builder(self) -> JobBuilder:
        return JobBuilder(self._state, self._library.snapshot(self._state.started.snapshot))

    async def take_step(self, lot: LotState, step: actions.StepAction) -> None:
        match step:
            case actions.DoWork():
                await self._work(lot, step)
            case actions.RunChecks():
                await self._check(lot, step)
            case actions.Screen():
                await self._screen(lot, step)
            case actions.Scout():
                await self._scout(lot, step)
            case actions.Verify():
                await self._verify(lot, step)
            case _:
                assert_never(step)

    async def _work(self, lot: LotState, step: actions.DoWork) -> None:
        carried = None
        if self._carrier and lot.lot.columns and lot.has_worker and not step.rejected:
            carried = self._carrier.carry(lot)
        reused_from = self._earlier.run_id if self._earlier and carried and carried.is_whole else ""
        known = carried.work if carried else None
        if lot.lot.columns and lot.has_worker and not step.rejected:
            known = with_decided_cells(known, lot, self._state, self._library)
        started = events.AttemptStarted(
            lot=lot.id,
            job=step.key,
            attempt=step.attempt,
            model=self._state.grid.worker_of(step.attempt.tier).model if lot.has_worker else "",
            is_retry=step.rejected is not None,
            reused_from=reused_from,
            carried=carried.decisions if carried else (),
        )
        self._journal.emit(started)
        work = await self._work_of(lot, step, known)
        self._journal.emit(events.WorkEnded(lot=lot.id, work=work))

    async def _work_of(self, lot: LotState, step: actions.DoWork, carried: Work | None) -> Work:
        if lot.kind is LotKind.MERGE:
            return Work(changes=self._state.basis_of(lot).inputs.inherited)
        if lot.kind is LotKind.FAMILY:
            return await in_thread(Assembly(lot, self._state, self._library).as_work)
        is_retry_of_failed = lot.attempts[-1].round > lot.attempts[0].round
        return await self._performer.work(
            WorkStep(self._jobs.last_job(lot), step.rejected, carried, is_retry_of_failed, lot.complaints)
        )

    async def _check(self, lot: LotState, step: actions.RunChecks) -> None:
        version = lot.attempts[-1].version(fixed=step.fixed)
        checks = await self._performer.check(CheckStep(self._jobs.last_job(lot), version.work))
        self._journal.emit(events.ChecksEnded(lot=lot.id, checks=checks, fixed=step.fixed))

    async def _screen(self, lot: LotState, step: actions.Screen) -> None:
        attempt = lot.attempts[-1]
        version = attempt.version(fixed=False)
        key = f"{attempt.key}/screen{version.screenings + 1}"
        job = self._jobs.last_job(lot)
        screening = VerifyStep(job, key, version.work, _results_of(version), role="screen", items=step.items)
        verdict = await self._performer.verify(screening)
        self._journal.emit(events.ScreeningEnded(lot=lot.id, verdict=verdict.model_copy(update={"fixed_work": None})))

    async def _scout(self, lot: LotState, step: actions.Scout) -> None:
        attempt = lot.attempts[-1]
        version = attempt.version(fixed=step.fixed)
        key = f"{attempt.key}{'/fixed' if step.fixed else ''}/scout{version.scoutings + 1}"
        job = self._job_to_examine(lot, {lot.id: step.items})
        scouting = await self._performer.scout(ScoutStep(job, key, version.work, step.items))
        self._journal.emit(events.ScoutingEnded(lot=lot.id, scouting=scouting, fixed=step.fixed))

    async def _verify(self, lot: LotState, action: actions.Verify) -> None:
        attempt = lot.attempts[-1]
        version = attempt.version(fixed=action.fixed)
        self._journal.emit(events.VerificationStarted(lot=lot.id, number=action.number, fixed=action.fixed))
        step = VerifyStep(
            self._job_to_examine(lot, action.items or {lot.id: (lot.id,)}),
            _verification_key(attempt, action),
            version.work,
            _results_of(version),
            excerpts=version.excerpts,
            items=action.items.get(lot.id, ()),
            pooled=tuple(self._share(id, items) for id, items in action.items.items() if id != lot.id),
        )
        verdict = await self._performer.verify(step)
        if step.pooled:
            self._journal.emit(events.PoolRuled(lot=lot.owner, verdicts=by_lot(verdict, step.shares)))
        else:
            self._journal.emit(events.VerificationEnded(lot=lot.id, verdict=verdict, fixed=action.fixed))

    def _share(self, id: str, items: tuple[str, ...]) -> TableShare:
        lot = self._state.graph[id]
        version = lot.attempts[-1].version(fixed=False)
        return TableShare(self._jobs.last_job(lot), version.work, items, version.excerpts)

    def _job_to_examine(self, lot: LotState, items: dict[str, tuple[str, ...]]) -> Job:
        """A sample takes one look after another, so its calls never wait for a batch."""
        job = self._jobs.last_job(lot)
        sample = self._state.sample_of(lot)
        is_look = sample is not None and any(not sample.called.isdisjoint(names) for names in items.values())
        return replace(job, batched=False) if is_look else job

    def act_for_members(self, family: LotState, action: actions.FamilyAction) -> None:
        match action:
            case actions.Pool():
                self._journal.emit(events.Pooled(lot=family.id, pools=action.pools))
            case actions.Draw():
                self._journal.emit(draw(family, action.items, self._state, self._earlier, self._carrier))
            case actions.CallUp():
                self._journal.emit(events.ItemsCalledUp(lot=family.id, items=action.items))
            case actions.CloseSample():
                result = sample_result(family, action, self._state, self._journal)
                self._journal.emit(events.SampleClosed(lot=family.id, result=result))

    def reuse(self, lot: LotState, reuse: actions.Reuse) -> None:
        """The run's folder must hold everything, since the earlier one may be deleted."""
        work = reuse.work.model_copy(update={"transcript": ()})
        verdict = reuse.verdict.model_copy(update={"fixed_work": None}) if reuse.verdict else None
        with self._journal.together():
            if self._earlier and reuse.run_id:
                hashes = work.hashes.union(*(found.hashes for found in (verdict, reuse.screening) if found))
                self._earlier.copy_files(hashes, self._journal)
            self._journal.emit(
                events.AttemptStarted(
                    lot=lot.id,
                    job=reuse.key,
                    attempt=reuse.attempt,
                    model=reuse.model,
                    reused_from=reuse.run_id,
                    decision=reuse.acceptance.decision if reuse.acceptance else None,
                    carried=(reuse.acceptance,) if reuse.acceptance else (),
                )
            )
            self._journal.emit(events.WorkEnded(lot=lot.id, work=work))
            if reuse.screening:
                self._journal.emit(events.ScreeningEnded(lot=lot.id, verdict=reuse.screening))
            if verdict:
                self._journal.emit(events.VerificationEnded(lot=lot.id, verdict=verdict))

    def conclude(self, lot: LotState, conclusion: actions.Conclude) -> None:
        self._journal.emit(events.AttemptEnded(lot=lot.id, outcome=conclusion.outcome))

    def expand(self, lot: LotState, expansion: actions.Expand) -> None:
        if expansion.repair:
            self._journal.emit(events.LotAdded(lot=expansion.repair, within=lot.id))
        elif lot.kind is LotKind.MERGE:
            self._journal.emit(events.LotAdded(lot=merged_lot(lot, self._state) or lot.lot))
        else:
            with self._journal.together():
                self._journal.emit(self._expanded(lot))
        self._jobs = self._job_builder()

    def _expanded(self, family: LotState) -> events.FamilyExpanded:
        state = self._state
        files = Workspace(self._library, state.started.snapshot, state.basis_of_expansion(family).inputs.inherited)
        of_others = {id for id, node in (state.graph.nodes | state.graph.retired).items() if node.owner != family.id}
        try:
            expansion = expand_family(family.lot, state.task, files, taken=of_others)
        except CannotExpand as cause:
            return events.FamilyExpanded(lot=family.id, members=[], fault=str(cause))
        for note in expansion.notes:
            self._journal.note(note)
        return events.FamilyExpanded(lot=family.id, members=expansion.members, joins=expansion.joins)

    def tolerate(self, toleration: actions.Tolerate) -> None:
        with self._journal.together():
            for member in map(self._state.graph.__getitem__, toleration.members):
                reused_from = member.attempts[-1].reused_from
                self._journal.emit(
                    events.LotEnded(
                        lot=member.id, status=toleration.status, reason=member.reason, reused_from=reused_from
                    )
                )

    def pause(self, pause: actions.Pause) -> None:
        """Raises Paused."""
        self._journal.emit(events.FamilyPaused(lot=pause.family))
        raise Paused(pause.reason, "mend the task and run it again with --reuse, or resume to go on as it is")

    def end(self, lot: LotState, ending: actions.Ending) -> None:
        if is_confirmation(ending, lot):
            self._journal.emit(events.LotConfirmed(lot=lot.id))
        elif lot.kind is LotKind.FAMILY and not _is_passing_over(ending):
            self._journal.emit(events.FamilyEnded(lot=lot.id, status=ending.status, reason=ending.reason))
        elif _is_passing_over(ending):
            self._journal.emit(
                events.LotEnded(lot=lot.id, status="accepted", reason=ending.reason, is_passed_over=True)
            )
        else:
            reused_from = lot.attempts[-1].reused_from if lot.attempts and isinstance(ending, actions.Accept) else ""
            ended = events.LotEnded(lot=lot.id, status=ending.status, reason=ending.reason, reused_from=reused_from)
            self._journal.emit(ended)

    def reopen(self, lot: LotState) -> None:
        self._journal.emit(events.LotReopened(lot=lot.id))


def is_confirmation(action: actions.Action, lot: LotState) -> bool:
    """Whether the action only says that the lot stands as it had ended."""
    return isinstance(action, actions.Ending) and action.status == lot.status and action.reason == lot.reason


def _is_passing_over(ending: actions.Ending) -> bool:
    return isinstance(ending, actions.Accept) and ending.is_passed_over


def _results_of(version: Version) -> tuple[CheckResult, ...]:
    return tuple(version.checks.result.having("passed")) if version.checks else ()


def _verification_key(attempt: AttemptRecord, step: actions.Verify) -> str:
    """Keys are part of the format: recordings and stopped runs name their replies by them."""
    if not step.fixed:
        return f"{attempt.key}/verify{step.number}"
    key = f"{attempt.key}/verify{attempt.version(fixed=False).verifications}/fixed"
    return key if step.number == 1 else f"{key}{step.number}"
