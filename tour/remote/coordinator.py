"""Sends attempts to workers. Each spends from a lease, which the ledger grants like one large call."""

import asyncio
import os
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Iterable
from contextlib import asynccontextmanager, suppress

from temporalio.api.enums.v1 import TaskQueueType
from temporalio.api.taskqueue.v1 import TaskQueue
from temporalio.api.workflowservice.v1 import DescribeTaskQueueRequest
from temporalio.client import Client, WorkflowFailureError
from temporalio.common import WorkflowIDReusePolicy
from temporalio.exceptions import WorkflowAlreadyStartedError
from temporalio.service import RPCError

from tour.engine.driver import headroom
from tour.engine.run import Run
from tour.journal import tracing
from tour.journal.ledger import Urgency
from tour.llm.turns import Turn
from tour.remote.protocol import QUEUE, Answer, AttemptWorkflow, Order, Ticket, connect, log_of
from tour.remote.store import SharedStore
from tour.schema.attempt import Job, Outcome
from tour.schema.errors import TourError
from tour.schema.events import CallEnded, Leased, Waiting
from tour.schema.text import one_line
from tour.schema.version import __version__
from tour.threads import in_thread

PATIENCE_SECONDS = 600  # for a Temporal server that does not answer
LOOK_SECONDS = 10


@asynccontextmanager
async def coordinating(run: Run) -> AsyncIterator[Callable[[Job], Awaitable[Outcome]]]:
    assert run.options.temporal and run.options.store
    coordinator = _Coordinator(run, await connect(run.options.temporal), SharedStore(run.options.store))
    tasks = [asyncio.create_task(coordinator.watch_for_workers()), *coordinator.earlier.values()]
    try:
        yield coordinator.perform
    finally:
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)


class _Coordinator:
    def __init__(self, run: Run, temporal: Client, store: SharedStore) -> None:
        self.run, self.temporal, self.store = run, temporal, store
        self.id, self.locally = run.state.started.run_id, run.perform
        self._sent, self._sending = store.hashes(self.id), asyncio.Lock()
        self.earlier: dict[str, asyncio.Task[Answer]] = {}  # attempts that ran on while no coordinator did
        for lease in run.state.leases.values():
            if run.state.leased > run.client.ledger.left:  # the budget was lowered, so nothing more is spent from it
                store.close_lease(self.id, lease.lease)
            run.client.ledger.hold(lease.amount)
            self.earlier[run.journal.load(Order, lease.order).job.key] = asyncio.create_task(self._see_through(lease))

    async def perform(self, job: Job) -> Outcome:
        if await self._stays(job):
            if job.lot.needs_sandbox:
                await self.run.environment.commands.prove()
            return await self.locally(job)
        answer = await self.earlier.pop(job.key) if job.key in self.earlier else Answer()
        order, ledger = await self._send(job), self.run.client.ledger
        while not answer.outcome:
            self.run.client.raise_if_halted()
            amount = max(answer.needs, min(answer.needs + headroom(self.run, job.lot), ledger.left))
            await ledger.reserve(amount, Urgency.GO_ON if answer.needs else Urgency.BEGIN)
            self.run.journal.emit(
                lease := Leased(lease=f"tour-{self.id}-{os.urandom(6).hex()}", amount=amount, order=order)
            )
            if (answer := await self._see_through(lease)).error:
                raise TourError(answer.error, answer.hint)
        await self._fetch([answer.outcome])
        outcome = self.run.journal.load(Outcome, answer.outcome)
        await self._fetch(outcome.hashes)
        return outcome

    async def _stays(self, job: Job) -> bool:
        """Mounts and MCP servers are on this machine, and so are the steps of an attempt that began here."""
        needs_mount = job.task.mount and (job.lot.writes or job.lot.needs_sandbox)
        begun = self.run.client.recall(f"{job.key}/worker/1")
        return bool(
            needs_mount
            or job.lot.tools
            or (begun and not await in_thread(lambda: self.store.catch_up(log_of(self.id, job), {})))
        )

    async def _send(self, job: Job) -> str:
        run, journal = self.run, self.run.journal
        root, hosts = run.state.started.root, sorted(run.environment.named_hosts)
        order = Order(
            job=job,
            routing=run.client.routing,
            root=root,
            scope=run.environment.commands.scope,
            hosts=hosts,
            network=run.options.network,
            trace=tracing.current(),
        )
        hashes = {(hash := journal.save(Order, order)), job.snapshot}
        works = [work for work in (job.work, job.previous and job.previous.work) if work]
        entries = [*run.files.all().values(), *job.inherited.values()]
        hashes |= {entry.hash for entry in entries if entry} | {each for work in works for each in work.hashes}
        turns = [turn for work in works for turn in work.transcript]
        hashes |= {*turns, *(journal.load(Turn, turn).header for turn in turns)}
        async with self._sending:
            unsent = hashes - self._sent
            self._sent.update(await in_thread(lambda: [self.store.put(self.id, journal.get(each)) for each in unsent]))
        return hash

    async def _fetch(self, hashes: Iterable[str]) -> None:
        """The run's folder must hold everything, without the store."""
        journal = self.run.journal
        missing = [hash for hash in hashes if not journal.has(hash)]
        self._sent.update(await in_thread(lambda: [journal.put(self.store.get(self.id, hash)) for hash in missing]))

    async def _see_through(self, lease: Leased) -> Answer:
        try:
            answer = await self._result(lease)
        except asyncio.CancelledError:
            with suppress(RPCError, TourError, TimeoutError):
                async with asyncio.timeout(1):
                    await self.temporal.get_workflow_handle(lease.lease).cancel()
                    await self._close(lease)
            raise
        except TourError:
            self.run.client.ledger.settle(lease.amount, lease.amount)  # it stays open, for a resume to pick up
            raise
        await self._close(lease)
        return answer

    async def _result(self, lease: Leased) -> Answer:
        ticket = Ticket(version=__version__, run=self.id, order=lease.order, lease=lease.lease, amount=lease.amount)
        once = WorkflowIDReusePolicy.REJECT_DUPLICATE
        for _ in range(PATIENCE_SECONDS // 2):
            try:
                with suppress(WorkflowAlreadyStartedError):
                    start = self.temporal.start_workflow
                    await start(
                        AttemptWorkflow.run, ticket.model_dump(), id=lease.lease, task_queue=QUEUE, id_reuse_policy=once
                    )
                return Answer.model_validate(await self.temporal.get_workflow_handle(lease.lease).result())
            except WorkflowFailureError as error:
                return Answer(
                    error=f"the attempt did not end: {one_line(str(error.cause))}", hint="see the workers' output"
                )
            except RPCError as error:
                self.run.journal.emit(Waiting(on="Temporal", reason=one_line(error.message, 100), seconds=2))
                await asyncio.sleep(2)
        raise TourError(f"Temporal at {self.run.options.temporal} does not answer", "resume when it is back")

    async def _close(self, lease: Leased) -> None:
        """Bar the lease, and only then read what was spent from it, so that no call can slip in between."""
        journal, state, spent = self.run.journal, self.run.state, lease.amount
        log = log_of(self.id, journal.load(Order, lease.order).job)
        try:
            await in_thread(lambda: self.store.close_lease(self.id, lease.lease))
            entries = await in_thread(lambda: self.store.catch_up(log, {}))
            await self._fetch({hash for entry in entries.values() for hash in entry.files})
            events = [(name, entry.event) for name, entry in entries.items()]
            before = state.cost + state.unconfirmed - state.leased
            with journal.together():
                for name, event in sorted(events, key=lambda pair: isinstance(pair[1], CallEnded)):
                    journal.emit(event if event.key else event.model_copy(update={"key": f"remote/{name}"}))
                journal.emit(Leased(lease=lease.lease, amount=lease.amount, order=lease.order, closed=True))
            spent = state.cost + state.unconfirmed - state.leased - before
        finally:
            self.run.client.ledger.settle(lease.amount, spent)

    async def watch_for_workers(self) -> None:
        kind = TaskQueueType.TASK_QUEUE_TYPE_ACTIVITY
        ask = DescribeTaskQueueRequest(
            namespace=self.temporal.namespace, task_queue=TaskQueue(name=QUEUE), task_queue_type=kind
        )
        options = self.run.options
        reason = f"no worker is listening; start `tour worker --temporal {options.temporal} --store {options.store}`"
        while True:
            with suppress(RPCError):
                # Temporal lists a worker for minutes after it has gone, so attempts that nobody takes count too.
                pollers = (await self.temporal.workflow_service.describe_task_queue(ask)).pollers
                if not pollers or await self._all_wait():
                    self.run.journal.emit(Waiting(on="a worker", reason=reason, seconds=LOOK_SECONDS))
            await asyncio.sleep(LOOK_SECONDS)

    async def _all_wait(self) -> bool:
        leases = list(self.run.state.leases.values())
        for lease in leases:
            described = (await self.temporal.get_workflow_handle(lease.lease).describe()).raw_description
            taken = any(each.HasField("last_started_time") for each in described.pending_activities)
            if taken or time.time() - lease.time < LOOK_SECONDS / 2:
                return False
        return bool(leases)
