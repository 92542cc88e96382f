"""The state of a run, as a pure fold over its events. The life cycle, the live view and the reports all read it."""

from collections.abc import Iterable
from pathlib import Path
from typing import TypeVar

from tour.engine.basis import Basis, verdict_holds
from tour.engine.graph import Graph
from tour.engine.lots import AttemptRecord, LotState, PooledCall, Recorded, Version
from tour.engine.planned import kind_of_lots, planned_graph
from tour.engine.sample import Sample, findings_of
from tour.engine.spending import Spending
from tour.engine.verdicts import added_to
from tour.sampling.rule import is_sampled
from tour.schema import events
from tour.schema.attempt import Changes, Verdict
from tour.schema.batch_events import BatchEvent
from tour.schema.errors import TourError
from tour.schema.grid import Grid
from tour.schema.members import Member
from tour.schema.paths import on_disk
from tour.schema.status import LotKind
from tour.schema.task import DONE, Task

T = TypeVar("T")

# The roles that serve an attempt, and what its lot is said to be doing meanwhile.
ACTIVITIES = {"worker": "working", "screen": "screening", "scout": "scouting", "verifier": "verifying"}


class State:
    started: events.Started
    settings: events.Settings
    task: Task  # as workers and verifiers are told it: without its lots, with the plan's answers and assumptions

    def __init__(self) -> None:
        self.graph = Graph()
        self.spending = Spending()
        self.planned: events.Planned | None = None
        self.concluded: events.Concluded | None = None
        self.ended: events.Ended | None = None
        self.applying: events.Applying | None = None
        self.proposed: Changes | None = None
        self.reported: dict[str, str] = {}
        self.notes: list[events.Noted] = []
        self.canaries: list[events.CanaryEnded] = []
        self.waits: dict[str, events.Waiting] = {}
        self.sandboxed = True
        self.mounts: str | None = None
        self.assumes_yes = False
        self.openings = 0  # how many processes have taken the run up
        self.opened = 0.0  # when the last of them did
        self.time = 0.0  # of the last event
        self.seconds = 0.0  # for which the run has been running

    @classmethod
    def of(cls, recorded: Iterable[events.Event]) -> "State":
        state = cls()
        for event in recorded:
            state.apply(event)
        if not state.openings:
            raise TourError("this run was stopped before it began", "start it again with `tour run`")
        return state

    @property
    def root(self) -> Path:
        return Path(on_disk(self.started.root))

    @property
    def grid(self) -> Grid:
        return self.settings.routing.grid

    @property
    def cost(self) -> float:
        return self.spending.cost

    @property
    def lots(self) -> dict[str, LotState]:
        """Each after those that it needs. Families and the merged result are not among them."""
        return self.graph.lots

    @property
    def done(self) -> LotState | None:
        """The merged result, once it has been put together."""
        merged = self.graph.nodes.get(DONE)
        return merged if merged and merged.attempts else None

    @property
    def deliverables(self) -> Changes:
        if self.proposed is not None:
            return self.proposed
        changes: Changes = {}
        for lot in self.graph.deliverers():
            changes.update(lot.accepted)
        return changes

    @property
    def is_applied(self) -> bool:
        return bool(self.applying and self.applying.finished and not self.applying.undoing)

    def lot(self, id: str) -> LotState | None:
        return self.graph.nodes.get(id)

    def sample_of(self, lot: LotState) -> Sample | None:
        """That of the lot's family, if it is verified by one."""
        return self.graph[lot.owner].sample if lot.owner else None

    def knows(self, name: str) -> bool:
        """Whether a lot or a role has this name."""
        return name in self.graph.nodes or name in self.spending.roles

    def basis_of(self, lot: LotState) -> Basis:
        """What a step of this lot would rest on, if it were taken now."""
        return self._basis(lot, lot.needs + lot.members)

    def basis_of_expansion(self, lot: LotState) -> Basis:
        return self._basis(lot, lot.needs)

    def _basis(self, lot: LotState, built_on: tuple[str, ...]) -> Basis:
        sees_mounts = lot.lot.writes or lot.lot.needs_sandbox
        mounts = self.mounts if sees_mounts else None
        return Basis(self.task, lot.lot, self.started.snapshot, self.graph.deliveries(built_on), lot.piece, mounts)

    def apply(self, event: events.Event) -> None:
        self._keep_time(event)
        match event:
            case events.CallStarted():
                self._on_call_started(event)
            case events.CallEnded():
                self._on_call_ended(event)
            case events.LotEvent():
                if event.lot in self.graph.nodes:  # a reviewer or a calibration case is no lot
                    self._on_lot_event(event, self.graph[event.lot])
            case events.LotAdded():
                self._on_lot_added(event)
            case events.Started():
                self.started = event
                self.task = event.task.model_copy(update={"lots": []})
            case events.Opened():
                self._on_opened(event)
            case events.Planned():
                self._on_planned(event)
            case _:
                self._on_news(event)

    def _keep_time(self, event: events.Event) -> None:
        is_running = self.openings and not self.ended
        if is_running and not isinstance(event, events.Opened | events.Applying):
            self.seconds += max(event.time - self.time, 0)
        self.time = max(self.time, event.time)

    def _on_opened(self, event: events.Opened) -> None:
        self.settings = event.settings
        self.mounts = event.mounts
        self.assumes_yes = event.assumes_yes
        self.sandboxed = self.sandboxed and event.sandboxed
        self.openings += 1
        self.opened = event.time
        self.ended = None
        self._stand_still()
        for node in self.graph.nodes.values():
            node.has_ended = False

    def _stand_still(self) -> None:
        self.waits.clear()
        for node in self.graph.nodes.values():
            node.activity = ""

    def _on_planned(self, event: events.Planned) -> None:
        self.planned = event
        self.task = event.plan.guiding(self.task)
        self.graph = planned_graph(self.started, event)
        for family in self.graph.families.values():
            self._begin_sample(family)

    def _begin_sample(self, family: LotState) -> None:
        """A family that has expanded again keeps its order, so that nothing is ever drawn twice."""
        members = list(self.graph.lots_of([family.id]))
        has_verifier = bool(members) and self.task.needs_verifier(members[0].lot)
        if has_verifier and is_sampled(family.lot, self.task, sum(member.items for member in members)):
            earlier = family.sample or Sample()
            family.sample = Sample(earlier.order, earlier.draws)
        else:
            family.sample = None

    def _on_news(self, event: events.Event) -> None:
        match event:
            case events.Leased():
                self.spending.note_lease(event)
            case BatchEvent():
                self.spending.note_batch(event)
            case events.Waiting():
                self.waits[event.on] = event
            case events.Noted():
                self.notes.append(event)
            case events.CanaryEnded():
                self.canaries.append(event)
            case events.Proposed():
                self.proposed = event.changes
            case events.Applying():
                self.applying = event
            case events.Reported():
                self.reported = event.files
            case events.Concluded():
                self.concluded = event
            case events.Ended():
                self.ended = event
                self._stand_still()

    def _on_call_started(self, event: events.CallStarted) -> None:
        self.spending.start_call(event)
        for lot, _ in self._charged(event.account):
            if lot.activity or event.account.shares:
                lot.activity = ACTIVITIES.get(event.account.role, "verifying")

    def _on_call_ended(self, event: events.CallEnded) -> None:
        start = self.spending.calls[event.call]
        self.spending.end_call(event)
        role = start.account.role
        for lot, share in self._charged(start.account):
            if not lot.attempts or role not in ACTIVITIES:
                continue
            attempt = lot.attempts[-1]
            attempt.cost += event.cost * share
            # A resume may have changed the grid since the attempt began.
            if event.turn and role == "worker":
                attempt.model = start.model
            elif event.turn and role == "verifier":
                attempt.verifier = self.grid.verifier_of(attempt.attempt.tier)

    def _charged(self, account: events.Account) -> list[tuple[LotState, float]]:
        """The lots that a call is for, each with its share of the cost."""
        items = account.shares or {account.lot: 1}
        total = sum(items.values())
        return [(self.graph[id], number / total) for id, number in items.items() if id in self.graph.nodes]

    def _on_lot_added(self, event: events.LotAdded) -> None:
        if event.within:
            self.graph.set_members(self.graph[event.within], [Member(lot=event.lot)], LotKind.REPAIR)
            return
        merged = self.graph[event.lot.id]
        self.graph.redefine(merged, event.lot)
        self.graph.set_members(merged, [], LotKind.REPAIR)
        merged.expansion = Recorded("", self.basis_of_expansion(merged), self.openings)

    def _on_lot_event(self, event: events.LotEvent, lot: LotState) -> None:
        match event:
            case events.Doing() if lot.status == "pending":
                lot.activity = event.what
            case events.FamilyExpanded():
                self.graph.set_members(lot, event.members, kind_of_lots(self.started))
                lot.expansion = Recorded(event.fault, self.basis_of_expansion(lot), self.openings)
                lot.joins = event.joins
                self._begin_sample(lot)
            case events.Pooled():
                self._on_pooled(event)
            case events.PoolRuled():
                for id, verdict in event.verdicts.items():
                    self._on_step(events.VerificationEnded(lot=id, verdict=verdict), self.graph[id])
            case events.SampleEvent():
                self._on_sample_event(event, lot)
            case events.FamilyPaused():
                lot.was_paused = True
            case events.AttemptStarted():
                self._on_attempt_started(event, lot)
            case events.StepEvent():
                self._on_step(event, lot)
            case events.AttemptEnded():
                lot.attempts[-1].outcome = event.outcome
                lot.attempts[-1].ended = event.time
            case events.LotEnded():
                self.graph.set_status(lot, event.status, event.reason)
                lot.reused_from = event.reused_from
                lot.activity = ""
            case events.FamilyEnded():
                self.graph.set_status(lot, event.status, event.reason)
                lot.activity = ""
            case events.LotConfirmed():
                self.graph.set_status(lot, lot.status, lot.reason)
            case events.LotReopened():
                self.graph.set_status(lot, "pending")

    def _on_pooled(self, event: events.Pooled) -> None:
        for items in event.pools:
            lots = [self.graph[id] for id in items]
            call = PooledCall(items, {lot.id: self.basis_of(lot) for lot in lots}, self.openings, self.settings.only)
            for lot in lots:
                version = lot.attempts[-1].version(fixed=False)
                version.pooled = call
                version.verifying = None

    def _on_sample_event(self, event: events.SampleEvent, family: LotState) -> None:
        assert family.sample
        match event:
            case events.SampleDrawn():
                family.sample.on_drawn(event.order, event.findings)
            case events.ItemsCalledUp():
                for id, items in event.items.items():
                    family.sample.called.update(items)
                    self._reopen(self.graph[id])
            case events.SampleClosed():
                family.sample.result = event.result

    def _reopen(self, lot: LotState) -> None:
        self.graph.set_status(lot, "pending")
        sample = self.sample_of(lot)
        if sample:
            sample.result = None

    def _on_attempt_started(self, event: events.AttemptStarted, lot: LotState) -> None:
        self._reopen(lot)
        lot.reused_from = ""
        lot.activity = "starting"
        if lot.attempts and lot.attempts[-1].key == event.job:  # it goes on after a resume
            return
        attempt = AttemptRecord(
            key=event.job,
            attempt=event.attempt,
            model=event.model,
            verifier=self.grid.verifier_of(event.attempt.tier),
            basis=self.basis_of(lot),
            round=self.settings.round,
            began=event.time,
            rejected=lot.outcome if event.is_retry else None,
            reused_from=event.reused_from,
        )
        lot.attempts.append(attempt)

    def _on_step(self, event: events.StepEvent, lot: LotState) -> None:
        self._reopen(lot)
        attempt = lot.attempts[-1]
        attempt.outcome = None
        match event:
            case events.WorkEnded():
                attempt.draft = Version(event.work)
            case events.ChecksEnded():
                attempt.version(fixed=event.fixed).checks = self._recorded(event.checks, lot)
            case events.VerificationStarted():
                version = attempt.version(fixed=event.fixed)
                version.verifications = event.number
                version.verifying = self.basis_of(lot)
                lot.activity = "verifying"
            case events.ScreeningEnded():
                self._on_screening(event.verdict, attempt.version(fixed=False), lot)
            case events.ScoutingEnded():
                version = attempt.version(fixed=event.fixed)
                version.scouting = self._recorded(event.scouting, lot)
                version.scoutings += 1
            case events.VerificationEnded():
                version = attempt.version(fixed=event.fixed)
                self._on_verdict(event.verdict, version, lot)
                if event.verdict.fixed_work and not attempt.fixed:  # one micro-fix for each attempt
                    attempt.fixed = Version(event.verdict.fixed_work, scouting=version.scouting)

    def _on_screening(self, verdict: Verdict, version: Version, lot: LotState) -> None:
        version.screening = self._recorded(verdict, lot)
        version.screenings += 1
        sample = self.sample_of(lot)
        if sample:
            sample.forget(list(findings_of(verdict, lot.lot)))

    def _on_verdict(self, verdict: Verdict, version: Version, lot: LotState) -> None:
        sample = self.sample_of(lot)
        if sample:
            sample.on_verdict(findings_of(verdict, lot.lot))
        so_far = version.verdict
        if lot.lot.columns and so_far and verdict_holds(so_far.result, so_far.basis, self.basis_of(lot)):
            verdict = added_to(so_far.result, verdict)
        version.verdict = self._recorded(verdict, lot)
        version.verifying = None
        version.pooled = None

    def _recorded(self, result: T, lot: LotState) -> Recorded[T]:
        return Recorded(result, self.basis_of(lot), self.openings)
