"""The state of a run, as a pure fold over its events. The life cycle, the live view and the reports all read it."""

from collections.abc import Iterable
from pathlib import Path

from tour.engine import decision_fold, lot_fold
from tour.engine.basis import Basis
from tour.engine.decisions import Decisions
from tour.engine.graph import Graph
from tour.engine.lots import LotState
from tour.engine.planned import planned_graph
from tour.engine.sample import Sample
from tour.engine.spending import Spending
from tour.schema import events
from tour.schema.attempt import Changes
from tour.schema.batch_events import BatchEvent
from tour.schema.decisions import Decided, RevisionPlanned
from tour.schema.errors import TourError
from tour.schema.grid import Grid
from tour.schema.paths import on_disk
from tour.schema.surroundings import Provisions
from tour.schema.task import DONE, Lot, Task

# The roles that serve an attempt, and what its lot is said to be doing meanwhile.
ACTIVITIES = {"worker": "working", "screen": "screening", "scout": "scouting", "verifier": "verifying"}


class State:
    started: events.Started
    settings: events.Settings
    task: Task  # as workers and verifiers are told it: without its lots, with the plan's answers and assumptions

    def __init__(self) -> None:
        self.graph = Graph()
        self.spending = Spending()
        self.decisions = Decisions()
        self.planned: events.Planned | None = None
        self.concluded: events.Concluded | None = None
        self.ended: events.Ended | None = None
        self.applies: list[events.Applying] = []  # each `apply` and undo, begun or finished
        self._delivered_when_applied: Changes = {}
        self.proposed: Changes | None = None
        self.reported: dict[str, str] = {}
        self.notes: list[events.Noted] = []
        self.canaries: list[events.CanaryEnded] = []
        self.waits: dict[str, events.Waiting] = {}
        self.sandboxed = True
        self.provisions = Provisions()
        self.mounts: str | None = None
        self.assumes_yes = False
        self.openings = 0  # how many processes have taken the run up
        self.opened = 0.0  # when the last of them did
        self.last_error = 0.0  # when an error last stopped it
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
    def applying(self) -> events.Applying | None:
        return self.applies[-1] if self.applies else None

    @property
    def is_applied(self) -> bool:
        """Whether the deliverables, as they are now, have been copied into the root."""
        last = self.applying
        return bool(last and last.finished and not last.undoing) and self._delivered_when_applied == self.deliverables

    @property
    def written_lots(self) -> list[Lot]:
        """As the user or the planner wrote them, before `for_each`."""
        planned = self.planned.plan.lots if self.planned else []
        return [*(self.started.task.lots or planned), *self.decisions.added_lots]

    def estimate_of(self, id: str) -> float:
        """What a lot was expected to cost, when it was planned."""
        planned = self.planned.estimate.by_lot if self.planned else {}
        return planned.get(id) or self.decisions.added_costs.get(id, 0)

    def kept_from(self, lot: LotState) -> list[str]:
        """The user's files, which this lot must leave alone."""
        return self.decisions.kept_from(lot, self.graph)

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
                    lot_fold.on_lot_event(event, self.graph[event.lot], self)
            case events.LotAdded():
                lot_fold.on_lot_added(event, self)
            case Decided():
                decision_fold.on_decided(event, self)
            case RevisionPlanned():
                decision_fold.on_revision_planned(event, self)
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
        if event.provisions:
            self._take_provisions(event.provisions)
        self.assumes_yes = event.assumes_yes
        self.sandboxed = self.sandboxed and event.sandboxed
        self.openings += 1
        self.opened = event.time
        self.spending.set_refusals_aside()
        self.ended = None
        self._stand_still()
        for node in self.graph.nodes.values():
            node.has_ended = False

    def _take_provisions(self, provisions: Provisions) -> None:
        """The task as written keeps its globs, and that of the lots has the plain paths."""
        self.provisions = provisions
        self.started = self.started.model_copy(update={"task": self.started.task.model_copy(update=provisions.keys)})
        self.task = self.task.model_copy(update=provisions.keys | {"mount": provisions.mounted})

    def _stand_still(self) -> None:
        self.waits.clear()
        for node in self.graph.nodes.values():
            node.activity = ""

    def _on_planned(self, event: events.Planned) -> None:
        self.planned = event
        self.task = event.plan.guiding(self.task)
        self.graph = planned_graph(self.started, event)
        for family in self.graph.families.values():
            lot_fold.begin_sample(family, self)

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
                self.applies.append(event)
                self._delivered_when_applied = self.deliverables
            case events.Reported():
                self.reported = event.files
            case events.Concluded():
                self.concluded = event
            case events.Ended():
                self.ended = event
                if event.status == "error":
                    self.last_error = event.time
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
