"""`tour worker`: takes steps for the coordinators of runs.

It uses its own key and its own trust flags. An order can narrow what they allow, and never widen it.
"""

import asyncio
import os
import socket
from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import timedelta
from pathlib import Path
from typing import assert_never

from temporalio import activity
from temporalio.worker import Worker

from tour.engine.steps import LocalPerformer
from tour.files.workspace import Library
from tour.journal import tracing
from tour.journal.ledger import Ledger
from tour.journal.record import Record
from tour.journal.sqlite import Journal
from tour.llm.client import Client
from tour.llm.keys import KEY
from tour.llm.providers import Providers
from tour.llm.room import ReplyRoom
from tour.remote.protocol import (
    ACTIVITY,
    QUEUE,
    Answer,
    AnyStep,
    Order,
    Payload,
    StepWorkflow,
    Ticket,
    connect,
    needs_sandbox,
)
from tour.remote.record import SharedRecord
from tour.remote.step_loop import StepLoop
from tour.remote.store import SharedStore
from tour.sandbox.commands import Commands
from tour.schema import paths
from tour.schema.attempt import Checks, Verdict, Work
from tour.schema.errors import OutOfBudget, TourError
from tour.schema.excerpts import Scouting
from tour.schema.grid import Model
from tour.schema.job import CheckStep, ScoutStep, VerifyStep, WorkStep
from tour.schema.routing import Routing, load_routing
from tour.schema.version import __version__
from tour.threads import in_thread
from tour.tools.environment import Environment

HEARTBEAT_SECONDS = 0.5  # It is short because a cancellation comes back only with a heartbeat.


@dataclass(frozen=True, kw_only=True)
class WorkerFlags:
    """Those of `tour worker`."""

    temporal: str
    store: str
    parallel: int
    routing: Path | None = None
    network: bool = False
    no_sandbox: bool = False


async def serve(options: WorkerFlags, tell: Callable[[str], None]) -> None:
    """Take steps until cancelled. `tell` shows a line to whoever runs the worker."""
    own_models: dict[str, Model] = {}
    if options.routing:
        own_models = load_routing(Path(options.routing), consented=True).grid.models
    steps = StepLoop()
    runner = _TicketRunner(SharedStore(options.store), options, own_models, tell, steps)
    worker = Worker(
        await connect(options.temporal),
        task_queue=QUEUE,
        workflows=[StepWorkflow],
        activities=[runner.answer],
        max_concurrent_activities=options.parallel,
        max_cached_workflows=0,  # A cached workflow would wait for its worker, which may have died.
        max_heartbeat_throttle_interval=timedelta(seconds=HEARTBEAT_SECONDS),
    )
    tell(f"tour {__version__} is waiting for attempts from {options.temporal}")
    if not os.environ.get(KEY):
        tell(f"warning: {KEY} is not set, so an attempt that needs it will stop its run")
    with steps, tracing.exporting() as warning:
        if warning:
            tell(f"warning: {warning}")
        try:
            await worker.run()
        finally:
            await steps.run(runner.providers.close())


@dataclass
class _TicketRunner:
    store: SharedStore
    flags: WorkerFlags
    own_models: dict[str, Model]  # those of the worker's --routing
    tell: Callable[[str], None]
    steps: StepLoop
    providers: Providers = field(default_factory=Providers)

    @activity.defn(name=ACTIVITY)
    async def answer(self, payload: Payload) -> Payload:
        """A fault that the user can mend is an answer too, so that Temporal does not try the ticket again."""
        heartbeat = asyncio.create_task(_keep_beating())
        try:
            answer = Answer(result=await self.steps.run(self._run(_read_ticket(payload))))
        except OutOfBudget as stop:
            answer = Answer(needs=stop.needed)
        except TourError as error:
            self.tell(str(error))
            problem = error.problems[0]
            answer = Answer(error=f"on the worker {socket.gethostname()}: {problem.message}", hint=problem.hint)
        finally:
            heartbeat.cancel()
        return answer.model_dump()

    async def _run(self, ticket: Ticket) -> str:
        """Gives the hash of the step's result."""
        with Journal(None, write=True) as cache:
            record = await in_thread(lambda: SharedRecord(self.store, cache, ticket))
            order = record.order
            job = order.step.job
            self.tell(f"{ticket.run}: {job.lot.id}, attempt {job.attempt.number}, {order.step.name}")

            commands = self._commands(record, order)
            if job.lot.web and not commands.network:
                raise TourError(f'lot "{job.lot.id}" needs the web', "start the workers with --network")
            _check_consent(order.routing, self.own_models)

            ledger = Ledger(ticket.amount, record.spent)
            room = ReplyRoom(parallel=1, longest_replies=order.longest_replies)
            client = Client(record, ledger, order.routing, job.task.limits, self.providers, room=room)
            library = Library(record, commands.root, order.reading)
            environment = Environment(library, commands, frozenset(order.hosts))
            performer = LocalPerformer(client, environment, checks_here=False)
            try:
                if needs_sandbox(order.step):
                    await _prove_or_warn(commands)
                with tracing.span("worker", order.trace, lot=job.lot.id):
                    return await _perform_and_save(order.step, performer, record)
            finally:
                await commands.close()

    def _commands(self, record: Record, order: Order) -> Commands:
        return Commands(
            record,
            Path(paths.on_disk(order.root)),
            order.step.job.task,
            scope=order.scope,
            network=order.network and self.flags.network,
            sandbox=not self.flags.no_sandbox,
            checkout=order.checkout,
        )


def _read_ticket(payload: Payload) -> Ticket:
    """The version is read first, since another version's ticket may have another shape."""
    version = payload.get("version")
    if version != __version__:
        message = f"a worker has tour {__version__}, and refuses work from version {version}"
        raise TourError(message, "install the same version on every machine, then resume")
    return Ticket.model_validate(payload)


def _check_consent(routing: Routing, own_models: dict[str, Model]) -> None:
    """The coordinator's grid cannot make this worker send a secret or a file elsewhere: only its own can."""
    for name, model in routing.grid.used_models().items():
        if model.needs_consent and not _has_same_connection(model, own_models.get(name)):
            raise TourError(f'a worker has no consent for the connection of "{name}"', "start it with --routing FILE")


def _has_same_connection(model: Model, own: Model | None) -> bool:
    if own is None:
        return False
    return own.base_url == model.base_url and own.api_key_env == model.api_key_env


async def _prove_or_warn(commands: Commands) -> None:
    if commands.sandbox:
        await commands.prove()
    else:
        commands.record.note("a worker ran commands without a sandbox (--no-sandbox)")


async def _perform_and_save(step: AnyStep, performer: LocalPerformer, record: Record) -> str:
    match step:
        case WorkStep():
            return record.save(Work, await performer.work(step))
        case CheckStep():
            return record.save(Checks, await performer.check(step))
        case ScoutStep():
            return record.save(Scouting, await performer.scout(step))
        case VerifyStep():
            return record.save(Verdict, await performer.verify(step))
        case _:
            assert_never(step)


async def _keep_beating() -> None:
    while True:
        activity.heartbeat()
        await asyncio.sleep(HEARTBEAT_SECONDS)
