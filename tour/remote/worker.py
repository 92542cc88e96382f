"""`tour worker`: does attempts for a coordinator, with its own key and its own trust flags."""

import asyncio
import os
import socket
from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import timedelta
from pathlib import Path

from temporalio import activity
from temporalio.worker import Worker

from tour.engine.steps import LocalPerformer
from tour.files.workspace import Library
from tour.journal import tracing
from tour.journal.ledger import Ledger
from tour.journal.record import Record, dump_event
from tour.journal.sqlite import Journal
from tour.llm.client import Client
from tour.llm.providers import KEY, Providers
from tour.remote.protocol import ACTIVITY, QUEUE, Answer, AttemptWorkflow, Order, Payload, Ticket, connect, log_of
from tour.remote.store import LogEntry, SharedStore
from tour.sandbox.commands import Commands
from tour.schema import paths
from tour.schema.attempt import Checks, Verdict, Work
from tour.schema.errors import OutOfBudget, TourError
from tour.schema.events import CallEnded, CallStarted, Event
from tour.schema.job import CheckStep, VerifyStep, WorkStep
from tour.schema.routing import Routing, load_routing
from tour.schema.version import __version__
from tour.tools.environment import Environment


@dataclass(frozen=True, kw_only=True)
class WorkerFlags:
    """Those of `tour worker`."""

    temporal: str
    store: str
    parallel: int
    routing: Path | None = None
    network: bool = False
    no_sandbox: bool = False


class SharedRecord(Record):
    """The record of one job. Whoever takes the job up next finds its finished steps."""

    def __init__(self, store: SharedStore, cache: Journal, ticket: Ticket) -> None:
        self.store, self.cache, self.ticket = store, cache, ticket
        self.order = self.load(Order, ticket.order)
        self._log = log_of(ticket.run, self.order.step.job.key)
        self._entries = store.catch_up(self._log, {})
        self._keyed = {event.key: event for entry in self._entries.values() if (event := entry.event).key}
        self._stored: set[str] = set()
        self._unlisted: list[str] = []

    def put(self, data: bytes) -> str:
        if (hash := self.cache.put(data)) not in self._stored:
            self._stored.add(self.store.put(self.ticket.run, data))
            self._unlisted.append(hash)
        return hash

    def get(self, hash: str) -> bytes:
        if not self.cache.has(hash):
            self.cache.put(self.store.get(self.ticket.run, hash))
        return self.cache.get(hash)

    def recall(self, key: str) -> Event | None:
        return self._keyed.get(key)

    def emit(self, event: Event) -> None:
        if event.key in self._keyed:
            return
        files, self._unlisted = self._unlisted, []
        entry = LogEntry(lease=self.ticket.lease, body=dump_event(event), files=files)
        self._entries[self.store.append(self._log, entry)] = entry
        self._keyed |= {event.key: event} if event.key else {}
        # A worker that Temporal gave up on may still be alive. Each writes its claim, and only then
        # reads the others', so two can never both spend the last of a lease, nor one spend a closed lease.
        if isinstance(event, CallStarted):
            self.store.catch_up(self._log, self._entries)
            if self.spent > self.ticket.amount + 1e-9 or self.store.is_closed(self.ticket.run, self.ticket.lease):
                self.emit(CallEnded(call=event.call, fault="the lease could not cover it"))
                raise OutOfBudget(event.reserved)

    @property
    def spent(self) -> float:
        """From this lease. A call that never ended counts at its reservation."""
        events = [entry.event for entry in self._entries.values() if entry.lease == self.ticket.lease]
        costs = {event.call: event.reserved for event in events if isinstance(event, CallStarted)}
        costs |= {event.call: event.cost + event.unconfirmed for event in events if isinstance(event, CallEnded)}
        return sum(costs.values())


@dataclass
class _Attempts:
    store: SharedStore
    options: WorkerFlags
    own_routing: Routing | None
    tell: Callable[[str], None]
    providers: Providers = field(default_factory=Providers)

    @activity.defn(name=ACTIVITY)
    async def attempt(self, payload: Payload) -> Payload:
        beating = asyncio.create_task(_beat())
        try:
            if payload.get("version") != __version__:
                message = f"a worker has tour {__version__}, and refuses work from version {payload.get('version')}"
                raise TourError(message, "install the same version on every machine, then resume")
            with Journal(None, write=True) as cache:
                answer = await self._attempt(SharedRecord(self.store, cache, Ticket.model_validate(payload)))
        except OutOfBudget as stop:
            answer = Answer(needs=stop.needed)
        except TourError as error:
            self.tell(str(error))
            answer = Answer(
                error=f"on the worker {socket.gethostname()}: {error.problems[0].message}", hint=error.problems[0].hint
            )
        finally:
            beating.cancel()
        return answer.model_dump()

    async def _attempt(self, record: SharedRecord) -> Answer:
        order, job, options = record.order, record.order.step.job, self.options
        self.tell(f"{record.ticket.run}: {job.lot.id}, attempt {job.attempt.number}, {order.step.name}")
        network, sandbox = order.network and options.network, not options.no_sandbox
        if job.lot.web and not network:
            raise TourError(f'lot "{job.lot.id}" needs the web', "start the workers with --network")
        client = Client(
            record, Ledger(record.ticket.amount, record.spent), self._routing(order), job.task.limits, self.providers
        )
        commands = Commands(
            record, Path(paths.on_disk(order.root)), job.task, scope=order.scope, network=network, sandbox=sandbox
        )
        try:
            if job.lot.needs_sandbox:
                await commands.prove()
                if not sandbox:
                    record.note("a worker ran commands without a sandbox (--no-sandbox)")
            with tracing.span("worker", order.trace, lot=job.lot.id):
                environment = Environment(Library(record), commands, frozenset(order.hosts))
                performer = LocalPerformer(client, environment, checks_here=False)
                match order.step:
                    case WorkStep():
                        result = record.save(Work, await performer.work(order.step))
                    case CheckStep():
                        result = record.save(Checks, await performer.check(order.step))
                    case VerifyStep():
                        result = record.save(Verdict, await performer.verify(order.step))
        finally:
            await commands.close()
        return Answer(result=result)

    def _routing(self, order: Order) -> Routing:
        """The coordinator's grid cannot make this worker send a secret or a file elsewhere: only its own can."""
        own = self.own_routing.grid.models if self.own_routing else {}
        for name, model in order.routing.grid.used_models().items():
            same = name in own and (own[name].base_url, own[name].api_key_env) == (model.base_url, model.api_key_env)
            if model.needs_consent and not same:
                raise TourError(
                    f'a worker has no consent for the connection of "{name}"', "start it with --routing FILE"
                )
        return order.routing


async def _beat() -> None:
    while True:
        activity.heartbeat()
        await asyncio.sleep(0.5)


async def serve(options: WorkerFlags, tell: Callable[[str], None]) -> None:
    assert options.temporal and options.store
    routing = load_routing(Path(options.routing), consented=True) if options.routing else None
    attempts = _Attempts(SharedStore(options.store), options, routing, tell)
    worker = Worker(
        await connect(options.temporal),
        task_queue=QUEUE,
        workflows=[AttemptWorkflow],
        activities=[attempts.attempt],
        max_concurrent_activities=options.parallel or 1,
        max_cached_workflows=0,  # so that no workflow waits for a worker that has died
        max_heartbeat_throttle_interval=timedelta(seconds=0.5),  # a cancellation comes back with a heartbeat
    )
    tell(f"tour {__version__} is waiting for attempts from {options.temporal}")
    if not os.environ.get(KEY):
        tell(f"warning: {KEY} is not set, so an attempt that needs it will stop its run")
    try:
        with tracing.exporting() as unsent:
            if unsent:
                tell(f"warning: {unsent}")
            await worker.run()
    finally:
        await attempts.providers.close()
