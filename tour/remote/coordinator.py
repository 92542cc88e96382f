"""Sends attempts to workers. Each spends from a lease, which the ledger grants like one large call."""

import asyncio
import json
import os
import time
from collections.abc import AsyncIterator, Iterable
from contextlib import asynccontextmanager, suppress
from typing import TypeVar

from temporalio.api.enums.v1 import TaskQueueType
from temporalio.api.taskqueue.v1 import TaskQueue
from temporalio.api.workflowservice.v1 import DescribeTaskQueueRequest
from temporalio.client import Client as TemporalClient
from temporalio.client import WorkflowFailureError
from temporalio.common import WorkflowIDReusePolicy
from temporalio.exceptions import WorkflowAlreadyStartedError
from temporalio.service import RPCError

from tour.engine.budget import headroom
from tour.engine.state import State
from tour.engine.steps import LocalPerformer, Performer
from tour.journal import tracing
from tour.journal.ledger import Urgency
from tour.journal.sqlite import Journal
from tour.llm.client import Client
from tour.llm.turns import Turn
from tour.remote.protocol import QUEUE, Answer, AttemptWorkflow, Order, Ticket, connect, log_of
from tour.remote.store import SharedStore
from tour.schema.attempt import Checks, Verdict, Work
from tour.schema.errors import TourError
from tour.schema.events import CallEnded, Leased, Waiting
from tour.schema.job import CheckStep, Job, VerifyStep, WorkStep
from tour.schema.text import one_line
from tour.schema.version import __version__
from tour.threads import in_thread
from tour.tools.environment import Environment

T = TypeVar("T")
AnyStep = WorkStep | CheckStep | VerifyStep
PATIENCE_SECONDS = 600  # for a Temporal server that does not answer
LOOK_SECONDS = 10


@asynccontextmanager
async def coordinating(
    address: str, store_url: str, state: State, journal: Journal, client: Client, environment: Environment
) -> AsyncIterator[Performer]:
    temporal = await connect(address)
    coordinator = _Coordinator(address, temporal, SharedStore(store_url), state, journal, client, environment)
    tasks = [asyncio.create_task(coordinator.watch_for_workers()), *coordinator.earlier.values()]
    try:
        yield coordinator
    finally:
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)


class _Coordinator:
    is_local = False

    def __init__(
        self,
        address: str,
        temporal: TemporalClient,
        store: SharedStore,
        state: State,
        journal: Journal,
        client: Client,
        environment: Environment,
    ) -> None:
        self.address, self.temporal, self.store = address, temporal, store
        self.state, self.journal, self.client, self.environment = state, journal, client, environment
        self.id, self.locally = state.started.run_id, LocalPerformer(client, environment)
        self._sent, self._sending = store.hashes(self.id), asyncio.Lock()
        self.earlier: dict[str, asyncio.Task[Answer]] = {}  # steps that ran on while no coordinator did
        for lease in state.spending.leases.values():
            if state.spending.leased > client.ledger.left:  # the budget was lowered, so nothing more is spent from it
                store.close_lease(self.id, lease.lease)
            client.ledger.hold(lease.amount)
            self.earlier[self._attempt_of(lease)] = asyncio.create_task(self._see_through(lease))

    def _attempt_of(self, lease: Leased) -> str:
        """The key of the attempt. An order of format 1 held the job itself, not a step."""
        order = json.loads(self.journal.get(lease.order))
        return str(order.get("step", order)["job"]["key"])

    async def work(self, step: WorkStep) -> Work:
        if await self._stays(step.job):
            return await self.locally.work(step)
        work = await self._perform(step, Work)
        await self._fetch(work.hashes)
        return work

    async def check(self, step: CheckStep) -> Checks:
        """Checks without a command are quick, and not worth a journey."""
        lots = [step.job.lot, *(earlier.lot for earlier in step.job.earlier_lots)]
        if not any(lot.commands for lot in lots) or await self._stays(step.job):
            return await self.locally.check(step)
        return await self._perform(step, Checks)

    async def verify(self, step: VerifyStep) -> Verdict:
        if await self._stays(step.job):
            return await self.locally.verify(step)
        verdict = await self._perform(step, Verdict)
        await self._fetch(verdict.hashes)
        return verdict

    async def _perform(self, step: AnyStep, result_type: type[T]) -> T:
        job, ledger = step.job, self.client.ledger
        order, answer = await self._send(step), Answer()
        urgency = Urgency.BEGIN if isinstance(step, WorkStep) else Urgency.VERIFY
        while not answer.result:
            self.client.raise_if_halted()
            amount = max(answer.needs, min(answer.needs + headroom(job.lot, self.state), ledger.left))
            await ledger.reserve(amount, min(urgency, Urgency.GO_ON) if answer.needs else urgency)
            self.journal.emit(
                lease := Leased(lease=f"tour-{self.id}-{os.urandom(6).hex()}", amount=amount, order=order)
            )
            if (answer := await self._see_through(lease)).error:
                raise TourError(answer.error, answer.hint)
        await self._fetch([answer.result])
        return self.journal.load(result_type, answer.result)

    async def _stays(self, job: Job) -> bool:
        """Mounts and MCP servers are on this machine, and so are the steps of an attempt that began here."""
        if job.key in self.earlier:  # what it did is in the attempt's log, so doing the step again costs nothing
            await self.earlier.pop(job.key)
        needs_mount = job.task.mount and (job.lot.writes or job.lot.needs_sandbox)
        begun = self.client.recall(f"{job.key}/worker/1")
        stays = bool(
            needs_mount
            or job.lot.tools
            or (begun and not await in_thread(lambda: self.store.catch_up(log_of(self.id, job.key), {})))
        )
        if stays and job.lot.needs_sandbox:
            await self.environment.commands.prove()
        return stays

    async def _send(self, step: AnyStep) -> str:
        job, journal, commands = step.job, self.journal, self.environment.commands
        order = Order(
            step=step,
            routing=self.client.routing,
            root=self.state.started.root,
            scope=commands.scope,
            hosts=sorted(self.environment.named_hosts),
            network=commands.network,
            trace=tracing.current(),
        )
        hashes = {(hash := journal.save(Order, order)), job.snapshot}
        if isinstance(step, WorkStep):
            works = [step.rejected.work] if step.rejected else []
        else:
            works = [step.work]
        works += [Work(changes=earlier.inherited, fetched=earlier.fetched) for earlier in job.earlier_lots]
        entries = [*self.environment.library.snapshot(job.snapshot).values(), *job.inherited.values()]
        hashes |= {entry.hash for entry in entries if entry} | {each for work in works for each in work.hashes}
        turns = [turn for work in works for turn in work.transcript]
        hashes |= {*turns, *(journal.load(Turn, turn).header for turn in turns)}
        async with self._sending:
            unsent = hashes - self._sent
            self._sent.update(await in_thread(lambda: [self.store.put(self.id, journal.get(each)) for each in unsent]))
        return hash

    async def _fetch(self, hashes: Iterable[str]) -> None:
        """The run's folder must hold everything, without the store."""
        journal = self.journal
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
            self.client.ledger.settle(lease.amount, lease.amount)  # it stays open, for a resume to pick up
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
                self.journal.emit(Waiting(on="Temporal", reason=one_line(error.message, 100), seconds=2))
                await asyncio.sleep(2)
        raise TourError(f"Temporal at {self.address} does not answer", "resume when it is back")

    async def _close(self, lease: Leased) -> None:
        """Bar the lease, and only then read what was spent from it, so that no call can slip in between."""
        journal, state, spent = self.journal, self.state, lease.amount
        log = log_of(self.id, self._attempt_of(lease))
        try:
            await in_thread(lambda: self.store.close_lease(self.id, lease.lease))
            entries = await in_thread(lambda: self.store.catch_up(log, {}))
            await self._fetch({hash for entry in entries.values() for hash in entry.files})
            events = [(name, entry.event) for name, entry in entries.items()]
            before = state.cost + state.spending.unconfirmed - state.spending.leased
            with journal.together():
                for name, event in sorted(events, key=lambda pair: isinstance(pair[1], CallEnded)):
                    journal.emit(event if event.key else event.model_copy(update={"key": f"remote/{name}"}))
                journal.emit(Leased(lease=lease.lease, amount=lease.amount, order=lease.order, closed=True))
            spent = state.cost + state.spending.unconfirmed - state.spending.leased - before
        finally:
            self.client.ledger.settle(lease.amount, spent)

    async def watch_for_workers(self) -> None:
        kind = TaskQueueType.TASK_QUEUE_TYPE_ACTIVITY
        ask = DescribeTaskQueueRequest(
            namespace=self.temporal.namespace, task_queue=TaskQueue(name=QUEUE), task_queue_type=kind
        )
        reason = f"no worker is listening; start `tour worker --temporal {self.address} --store {self.store.url}`"
        while True:
            with suppress(RPCError):
                # Temporal lists a worker for minutes after it has gone, so attempts that nobody takes count too.
                pollers = (await self.temporal.workflow_service.describe_task_queue(ask)).pollers
                if not pollers or await self._all_wait():
                    self.journal.emit(Waiting(on="a worker", reason=reason, seconds=LOOK_SECONDS))
            await asyncio.sleep(LOOK_SECONDS)

    async def _all_wait(self) -> bool:
        leases = list(self.state.spending.leases.values())
        for lease in leases:
            described = (await self.temporal.get_workflow_handle(lease.lease).describe()).raw_description
            taken = any(each.HasField("last_started_time") for each in described.pending_activities)
            if taken or time.time() - lease.time < LOOK_SECONDS / 2:
                return False
        return bool(leases)
