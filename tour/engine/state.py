"""The state of a run, as a pure fold over its events."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

from tour.schema import events as ev
from tour.schema.attempt import Attempt, Changes, Outcome
from tour.schema.errors import TourError
from tour.schema.grid import undated
from tour.schema.paths import on_disk
from tour.schema.task import DONE, REPAIR, Lot


@dataclass(slots=True)
class AttemptRecord:
    job: str
    attempt: Attempt
    model: str
    inputs: str
    round: int
    began: float
    ended: float = 0
    cost: float = 0
    verifications: int = 0
    outcome: Outcome | None = None


@dataclass(slots=True)
class LotState:
    lot: Lot
    status: ev.LotStatus = "pending"
    reason: str = ""
    reused_from: str = ""
    activity: str = ""  # empty unless it is in flight
    attempts: list[AttemptRecord] = field(default_factory=list)

    @property
    def outcome(self) -> Outcome | None:
        return next((tried.outcome for tried in reversed(self.attempts) if tried.outcome), None)

    @property
    def looked_at(self) -> set[str]:
        return set(self.outcome.work.looked_at) if self.outcome else set()

    @property
    def accepted(self) -> Changes:
        return self.outcome.work.changes if self.outcome and self.status == "verified" else {}

    @property
    def cost(self) -> float:
        return sum(tried.cost for tried in self.attempts)


@dataclass(slots=True)
class Tally:
    calls: int = 0
    cost: float = 0
    seconds: float = 0
    input: int = 0
    cache_read: int = 0
    output: int = 0
    searches: int = 0


class State:
    started: ev.Started
    settings: ev.Settings

    def __init__(self) -> None:
        self.planned: ev.Planned | None = None
        self.concluded: ev.Concluded | None = None
        self.ended: ev.Ended | None = None
        self.applying: ev.Applying | None = None
        self.proposed: Changes | None = None
        self.lots: dict[str, LotState] = {}  # each after those that it needs; with `repair`, without `done`
        self.done: LotState | None = None
        self.reported: dict[str, str] = {}
        self.notes: list[ev.Noted] = []
        self.canaries: list[ev.CanaryEnded] = []
        self.waits: dict[str, ev.Waiting] = {}
        self.calls: dict[str, ev.CallStarted] = {}  # in flight, or lost with a process
        self.leases: dict[str, ev.Leased] = {}
        self.tallies: dict[tuple[str, str, str], Tally] = {}  # by role, tier and model
        self.stand_ins: set[tuple[str, str]] = set()  # the model asked for, and the one that answered
        self.cost = self.lost = self.seconds = self.time = self.opened = 0.0
        self.faults, self.last_fault = 0, ""
        self.sandboxed = True

    @classmethod
    def of(cls, events: Iterable[ev.Event]) -> "State":
        state = cls()
        for event in events:
            state.apply(event)
        if not hasattr(state, "settings"):
            raise TourError("this run was stopped before it began", "start it again with `tour run`")
        return state

    @property
    def root(self) -> Path:
        return Path(on_disk(self.started.root))

    @property
    def is_applied(self) -> bool:
        return bool(self.applying and self.applying.finished and not self.applying.undoing)

    @property
    def unconfirmed(self) -> float:
        """What calls that never reported their usage may have cost."""
        return self.lost + sum(call.reserved for call in self.calls.values()) + self.leased

    @property
    def leased(self) -> float:
        return sum(lease.amount for lease in self.leases.values())

    @property
    def merged(self) -> Changes:
        return {path: entry for lot in self.lots.values() for path, entry in lot.accepted.items()}

    @property
    def deliverables(self) -> Changes:
        return self.merged if self.proposed is None else self.proposed

    @property
    def chosen(self) -> list[str]:
        """The ids of the lots that this run is to do: with --only, a pilot and all that it needs."""
        if not self.settings.only or not self.planned:
            return list(self.lots)
        wanted = {id for name in self.settings.only for id in self.planned.groups.get(name, [name])}
        for id, each in reversed(self.lots.items()):
            wanted.update(each.lot.needs if id in wanted else ())
        return [id for id, each in self.lots.items() if id in wanted or (id == REPAIR and each.attempts)]

    @property
    def is_pilot(self) -> bool:
        return len(self.chosen) < len(self.lots)

    @property
    def has_failed_lots(self) -> bool:
        return any(lot.status == "failed" for lot in self.lots.values())

    def lot(self, id: str) -> LotState | None:
        return self.done if id == DONE else self.lots.get(id)

    def knows(self, name: str) -> bool:
        """Whether a lot or a role has this name."""
        return bool(self.lot(name)) or any(role == name for role, _, _ in self.tallies)

    def cost_of(self, role: str) -> float:
        return sum(tally.cost for key, tally in self.tallies.items() if key[0] == role)

    def apply(self, event: ev.Event) -> None:
        if self.opened and not self.ended and not isinstance(event, ev.Opened | ev.Applying):
            self.seconds += max(event.time - self.time, 0)
        self.time = max(self.time, event.time)
        match event:
            case ev.CallStarted() | ev.CallEnded():
                self._on_call(event)
            case ev.AttemptStarted() | ev.AttemptEnded() | ev.LotEnded() | ev.Doing():
                if lot := self.lot(event.lot):
                    self._on_lot(event, lot)
            case ev.Started():
                self.started = event
            case ev.Opened():
                self._on_opened(event)
            case ev.Planned():
                self.planned, self.lots = event, {lot.id: LotState(lot) for lot in event.lots}
            case ev.LotAdded(lot=added) if known := self.lot(added.id):
                known.lot = added
            case ev.LotAdded(lot=added) if added.id == DONE:
                self.done = LotState(added)
            case ev.LotAdded(lot=added):
                self.lots[added.id] = LotState(added)
            case _:
                self._on_news(event)

    def _on_news(self, event: ev.Event) -> None:
        match event:
            case ev.Leased(closed=False):
                self.leases[event.lease] = event
            case ev.Leased():
                del self.leases[event.lease]
            case ev.Waiting():
                self.waits[event.on] = event
            case ev.Noted():
                self.notes.append(event)
            case ev.CanaryEnded():
                self.canaries.append(event)
            case ev.Proposed():
                self.proposed = event.changes
            case ev.Applying():
                self.applying = event
            case ev.Reported():
                self.reported = event.files
            case ev.Concluded():
                self.concluded = event
            case ev.Ended():
                self.ended = event
                self._stand_still()

    def _on_opened(self, event: ev.Opened) -> None:
        self.settings, self.ended, self.opened = event.settings, None, event.time
        self.sandboxed &= event.sandboxed
        self._stand_still()
        for lot in self.lots.values():
            if lot.status == "blocked":
                lot.status, lot.reason = "pending", ""

    def _stand_still(self) -> None:
        self.waits.clear()
        for lot in filter(None, [*self.lots.values(), self.done]):
            lot.activity = ""

    def _on_call(self, event: ev.CallStarted | ev.CallEnded) -> None:
        if isinstance(event, ev.CallStarted):
            self.calls[event.call] = event
            if (lot := self.lot(event.account.lot)) and lot.activity:
                lot.activity = "working" if event.account.role == "worker" else "verifying"
            return
        start = self.calls.pop(event.call)
        account, model = start.account, event.model or start.model
        tally = self.tallies.setdefault((account.role, account.tier, model), Tally())
        tally.calls, tally.cost = tally.calls + 1, tally.cost + event.cost
        tally.seconds += event.time - start.time
        if usage := event.usage:
            tally.input, tally.output = tally.input + usage.prompt, tally.output + usage.output
            tally.cache_read, tally.searches = tally.cache_read + usage.cache_read, tally.searches + usage.searches
        self.cost, self.lost = self.cost + event.cost, self.lost + event.unconfirmed
        self.faults, self.last_fault = self.faults + bool(event.fault), event.fault
        if undated(model) != undated(start.model):
            self.stand_ins.add((start.model, model))
        if account.role in ("worker", "verifier") and (lot := self.lot(account.lot)) and lot.attempts:
            lot.attempts[-1].cost += event.cost
            if account.role == "worker" and event.turn:  # a resume may have changed the grid
                lot.attempts[-1].model = start.model

    def _on_lot(self, event: ev.Event, lot: LotState) -> None:
        match event:
            case ev.AttemptStarted():
                if not lot.attempts or lot.attempts[-1].job != event.job:
                    tried = AttemptRecord(
                        event.job, event.attempt, event.model, event.inputs, self.settings.round, event.time
                    )
                    lot.attempts.append(tried)
                lot.status, lot.reason, lot.reused_from, lot.activity = "pending", "", "", "starting"
            case ev.AttemptEnded():
                last = lot.attempts[-1]
                last.outcome, last.ended, last.verifications = event.outcome, event.time, last.verifications + 1
            case ev.LotEnded():
                lot.status, lot.reason, lot.reused_from = event.status, event.reason, event.reused_from
                lot.activity = ""
            case ev.Doing() if lot.activity:
                lot.activity = event.what
