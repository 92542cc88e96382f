"""What a run has spent, and what it may have spent, as a fold over its calls, batches and leases."""

from dataclasses import dataclass
from typing import NamedTuple

from tour.journal.open_batch import OpenBatch
from tour.llm.room import room_key
from tour.schema.batch_events import BatchClosed, BatchEvent, BatchOpened, BatchSubmitted
from tour.schema.events import CallEnded, CallStarted, Leased
from tour.schema.grid import is_same_model


class Payer(NamedTuple):
    role: str
    tier: str
    model: str


@dataclass(slots=True)
class Tally:
    calls: int = 0
    cost: float = 0
    seconds: float = 0
    input: int = 0
    cache_read: int = 0
    output: int = 0
    searches: int = 0

    def add(self, start: CallStarted, end: CallEnded) -> None:
        self.calls += 1
        self.cost += end.cost
        self.seconds += end.time - start.time
        if end.usage:
            self.input += end.usage.prompt
            self.cache_read += end.usage.cache_read
            self.output += end.usage.output
            self.searches += end.usage.searches


class Spending:
    def __init__(self) -> None:
        self.cost = 0.0
        self.tallies: dict[Payer, Tally] = {}
        self.calls: dict[str, CallStarted] = {}  # in flight, or lost with a process
        self.leases: dict[str, Leased] = {}
        self.batches: dict[str, OpenBatch] = {}
        self.stand_ins: set[tuple[str, str]] = set()  # the model asked for, and the one that answered
        self.longest_replies: dict[str, int] = {}  # in tokens, by role and model
        self.answered: set[tuple[str, str]] = set()  # each role and model that has had a reply
        self.refusals: list[tuple[CallStarted, str]] = []  # since the run was last taken up, each with its cause
        self.refused_earlier: set[str] = set()  # the lots that met a refusal before that
        self.failed_calls = 0
        self.last_fault = ""
        self._unreported = 0.0

    @property
    def leased(self) -> float:
        return sum(lease.amount for lease in self.leases.values())

    @property
    def batched(self) -> float:
        """What is reserved for the calls in open batches."""
        return sum(call.reserved for call in self.calls.values() if call.batch)

    @property
    def unconfirmed(self) -> float:
        """What calls that have not reported their usage may have cost."""
        return self._unreported + sum(call.reserved for call in self.calls.values()) + self.leased

    @property
    def roles(self) -> list[str]:
        return list(dict.fromkeys(payer.role for payer in self.tallies))

    def cost_of(self, role: str) -> float:
        return sum(tally.cost for payer, tally in self.tallies.items() if payer.role == role)

    def set_refusals_aside(self) -> None:
        """The run is taken up again, perhaps with their cause mended."""
        self.refused_earlier.update(start.account.lot for start, _ in self.refusals)
        self.refusals.clear()

    def start_call(self, start: CallStarted) -> None:
        self.calls[start.call] = start
        if start.batch:
            self.batches[start.batch].starts[start.call] = start

    def end_call(self, end: CallEnded) -> None:
        start = self.calls.pop(end.call)
        if start.batch:
            del self.batches[start.batch].starts[start.call]
        model = end.model or start.model
        payer = Payer(start.account.role, start.account.tier, model)
        self.tallies.setdefault(payer, Tally()).add(start, end)
        self.cost += end.cost
        self._unreported += end.unconfirmed
        self.last_fault = end.fault
        if end.fault:
            self.failed_calls += 1
        if end.is_refused:
            self.refusals.append((start, end.fault))
        if end.turn:
            self._note_reply(start, end)
        if not is_same_model(start.model, model):
            self.stand_ins.add((start.model, model))

    def _note_reply(self, start: CallStarted, end: CallEnded) -> None:
        self.answered.add((start.account.role, start.model))
        if end.usage and not end.usage.searches:  # with searches, it is the sum of several steps
            key = room_key(start.account.role, start.model)
            self.longest_replies[key] = max(self.longest_replies.get(key, 0), end.usage.output)

    def note_batch(self, event: BatchEvent) -> None:
        match event:
            case BatchOpened():
                self.batches[event.batch] = OpenBatch(event)
            case BatchSubmitted():
                self.batches[event.batch].id = event.id
            case BatchClosed():
                del self.batches[event.batch]

    def note_lease(self, lease: Leased) -> None:
        if lease.closed:
            del self.leases[lease.lease]
        else:
            self.leases[lease.lease] = lease
