"""What a worker has in place of a journal: the attempt's log in the shared store.

Whoever takes up a step next finds its finished calls and commands there, and does not repeat them.
No call begins unless its lease is open and covers it.
"""

from tour.journal.record import Record, dump_event
from tour.journal.sqlite import Journal
from tour.remote.protocol import Order, Ticket
from tour.remote.store import LogEntry, SharedStore
from tour.schema.errors import OutOfBudget
from tour.schema.events import CallEnded, CallStarted, Event, Step

_ROUNDING_USD = 1e-9


class SharedRecord(Record):
    """`cache` keeps the files on this machine while the step lasts."""

    def __init__(self, store: SharedStore, cache: Journal, ticket: Ticket) -> None:
        self._store = store
        self._cache = cache
        self._ticket = ticket
        self._entry_names: set[str] = set()
        self._events_by_key: dict[str, Event] = {}
        self._events_of_lease: list[Event] = []
        self._uploaded: set[str] = set()
        self._unlogged_files: list[str] = []  # The next entry names them, so that the coordinator fetches them.

        self.order = self.load(Order, ticket.order)
        self._attempt_key = self.order.step.job.key
        for event in self._catch_up():
            if event.key:
                self._events_by_key[event.key] = event
        for key, hash in self.order.renderings.items():
            self._events_by_key[key] = Step(key=key, value=hash)

    def put(self, data: bytes) -> str:
        hash = self._cache.put(data)
        if hash not in self._uploaded:
            self._store.put(self._ticket.run, data)
            self._uploaded.add(hash)
            self._unlogged_files.append(hash)
        return hash

    def get(self, hash: str) -> bytes:
        if not self._cache.has(hash):
            self._cache.put(self._store.get(self._ticket.run, hash))
        return self._cache.get(hash)

    def recall(self, key: str) -> Event | None:
        return self._events_by_key.get(key)

    def emit(self, event: Event) -> None:
        """Raises OutOfBudget for the start of a call that the lease does not cover."""
        if event.key in self._events_by_key:
            return
        self._append(event)
        if event.key:
            self._events_by_key[event.key] = event
        if isinstance(event, CallStarted):
            self._refuse_unless_covered(event)

    @property
    def spent(self) -> float:
        """From this lease. A call that never ended counts at its reservation."""
        reservations = {}
        costs = {}
        for event in self._events_of_lease:
            if isinstance(event, CallStarted):
                reservations[event.call] = event.reserved
            elif isinstance(event, CallEnded):
                costs[event.call] = event.cost + event.unconfirmed
        return sum((reservations | costs).values())

    def _refuse_unless_covered(self, start: CallStarted) -> None:
        """A worker that Temporal gave up on may still be alive, and spending from the same lease.

        Each logs the start of its call, and only then reads the others'. So two can never both spend the last of a
        lease, nor can one spend from a closed lease.
        """
        self._catch_up()
        ticket = self._ticket
        is_overdrawn = self.spent > ticket.amount + _ROUNDING_USD
        if is_overdrawn or self._store.is_closed(ticket.run, ticket.lease):
            self._append(CallEnded(call=start.call, fault="the lease could not cover it"))
            raise OutOfBudget(start.reserved)

    def _append(self, event: Event) -> None:
        files = self._unlogged_files
        self._unlogged_files = []
        entry = LogEntry(lease=self._ticket.lease, body=dump_event(event), files=files)
        name = self._store.append(self._ticket.run, self._attempt_key, entry)
        self._take_in(name, entry)

    def _catch_up(self) -> list[Event]:
        """Take in what others have logged, and give its events."""
        entries = self._store.read_log(self._ticket.run, self._attempt_key, self._entry_names)
        for name, entry in entries.items():
            self._take_in(name, entry)
        return [entry.event for entry in entries.values()]

    def _take_in(self, name: str, entry: LogEntry) -> None:
        self._entry_names.add(name)
        if entry.lease == self._ticket.lease:
            self._events_of_lease.append(entry.event)
