"""The performer of a run with --temporal: it has each step taken by a worker, unless the step must stay at home.

The engine cannot tell the difference. When a step returns, its result, its files and its cost are in the journal.
"""

import asyncio
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass
from functools import cached_property

from tour.engine.budget import headroom
from tour.engine.state import State
from tour.engine.steps import LocalPerformer, Performer
from tour.files.workspace import RENDERING_PREFIX
from tour.journal import tracing
from tour.journal.sqlite import Journal
from tour.llm.client import Client
from tour.remote.funding import reserve_for
from tour.remote.leases import Leases
from tour.remote.placement import Placement
from tour.remote.protocol import AnyStep, Order, connect, needs_sandbox
from tour.remote.store import SharedStore
from tour.remote.transfer import Transfer
from tour.remote.watch import WorkerWatch
from tour.remote.workflows import Workflows
from tour.schema.attempt import Checks, Verdict, Work
from tour.schema.errors import TourError
from tour.schema.events import Step
from tour.schema.excerpts import Scouting
from tour.schema.job import CheckStep, ScoutStep, VerifyStep, WorkStep
from tour.schema.version import __version__
from tour.threads import in_thread
from tour.tools.environment import Environment


@asynccontextmanager
async def coordinating(
    address: str, store_url: str, state: State, journal: Journal, client: Client, environment: Environment
) -> AsyncIterator[Performer]:
    """Unless it is interrupted, this ends only when the leases that an earlier process left open are closed."""
    run_id = state.started.run_id
    temporal = await connect(address)
    store = await in_thread(lambda: SharedStore(store_url))
    placement = Placement(run_id, journal, store, keeps_commands=environment.commands.need_this_machine)
    transfer = await in_thread(lambda: Transfer(run_id, journal, environment.library, store))  # it lists the store
    workflows = Workflows(temporal, address, journal)
    leases = Leases(run_id, journal, state.spending, client.ledger, store, transfer, workflows)
    watch = WorkerWatch(temporal, state.spending, journal, f"tour worker --temporal {address} --store {store_url}")

    async with AsyncExitStack() as stack:
        stack.push_async_callback(_stop, asyncio.create_task(watch.run()))
        stack.push_async_callback(leases.revoke_left_open)
        await leases.take_up_left_open()
        # No step may have waited for such a lease, and to revoke it would waste the call in flight.
        try:
            yield _Coordinator(state, journal, client, environment, placement, transfer, leases)
        except TourError:
            await leases.await_left_open()
            raise
        await leases.await_left_open()


async def _stop(task: asyncio.Task[None]) -> None:
    task.cancel()
    await asyncio.gather(task, return_exceptions=True)


@dataclass
class _Coordinator:
    state: State
    journal: Journal
    client: Client
    environment: Environment
    placement: Placement
    transfer: Transfer
    leases: Leases
    is_local = False

    async def work(self, step: WorkStep) -> Work:
        await self.leases.await_left_open(step.job.key)
        if await self.placement.stays_at_home(step):
            performer = await self._local_performer(step)
            return await performer.work(step)
        work = self.journal.load(Work, await self._send_to_worker(step))
        await self.transfer.fetch(work.hashes)
        return work

    async def check(self, step: CheckStep) -> Checks:
        await self.leases.await_left_open(step.job.key)
        if await self.placement.stays_at_home(step):
            performer = await self._local_performer(step)
            return await performer.check(step)
        return self.journal.load(Checks, await self._send_to_worker(step))

    async def scout(self, step: ScoutStep) -> Scouting:
        await self.leases.await_left_open(step.job.key)
        if await self.placement.stays_at_home(step):
            performer = await self._local_performer(step)
            return await performer.scout(step)
        return self.journal.load(Scouting, await self._send_to_worker(step))

    async def verify(self, step: VerifyStep) -> Verdict:
        await self.leases.await_left_open(step.job.key)
        if await self.placement.stays_at_home(step):
            performer = await self._local_performer(step)
            return await performer.verify(step)
        verdict = self.journal.load(Verdict, await self._send_to_worker(step))
        await self.transfer.fetch(verdict.hashes)
        return verdict

    async def _local_performer(self, step: AnyStep) -> LocalPerformer:
        """The coordinator needs a sandbox only once a step with commands stays with it."""
        if needs_sandbox(step):
            await self.environment.commands.prove()
        return LocalPerformer(self.client, self.environment)

    async def _send_to_worker(self, step: AnyStep) -> str:
        """Gives the hash of the result. A step that outgrows its lease goes on from its log, under a new one."""
        order_hash = await self.transfer.send(self._order_for(step))
        lot_headroom = headroom(step.job.lot, self.state)
        next_call = 0.0
        while True:
            self.client.raise_if_halted()
            amount = await reserve_for(step, self.client.ledger, headroom=lot_headroom, next_call=next_call)
            answer = await self.leases.spend(amount, order_hash)
            if answer.error:
                raise TourError(answer.error, answer.hint)
            if answer.result:
                await self.transfer.fetch([answer.result])
                return answer.result
            next_call = answer.needs

    def _order_for(self, step: AnyStep) -> Order:
        commands = self.environment.commands
        return Order(
            step=step,
            routing=self.client.routing,
            root=self.state.started.root,
            checkout=commands.checkout,
            scope=commands.scope,
            hosts=sorted(self.environment.named_hosts),
            network=commands.network,
            longest_replies=self.state.spending.longest_replies,
            reading=self.environment.library.rules,
            renderings=self._earlier_renderings,
            trace=tracing.current(),
        )

    @cached_property
    def _earlier_renderings(self) -> dict[str, str]:
        """A worker renders each file itself, which gives the same text only if its release began the run."""
        if self.state.started.version == __version__:
            return {}
        steps = [event for event in self.journal.events() if isinstance(event, Step)]
        return {step.key: step.value for step in steps if step.key.startswith(RENDERING_PREFIX)}
