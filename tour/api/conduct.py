"""Carries an open run to its end, whatever that is, and leaves its reports."""

import asyncio
import json
import shlex
from collections.abc import AsyncIterator, Iterable
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path
from typing import Any

from tour.api.applying import apply_run
from tour.api.freezing import named_hosts
from tour.api.kinds import carry_out
from tour.api.options import Options
from tour.api.signals import cancelling
from tour.engine.attempt import perform
from tour.engine.run import Run
from tour.engine.state import State
from tour.engine.task_run import budget_pause
from tour.files.workspace import Library
from tour.journal import tracing
from tour.journal.ledger import Ledger
from tour.journal.questions import User
from tour.journal.sqlite import Journal
from tour.llm.client import Client
from tour.llm.providers import Providers
from tour.llm.turns import Recording
from tour.report.files import write_deliverables, write_reports
from tour.sandbox.commands import Commands
from tour.schema.errors import EXIT_CODES, OutOfBudget, Paused, Status, TourError
from tour.schema.events import Ended, Event
from tour.schema.reader import read_text
from tour.schema.text import some
from tour.tools.environment import Environment
from tour.tools.mcp_servers import connected, read_servers


@dataclass
class Result:
    folder: Path
    status: Status
    exit_code: int
    cost_usd: float
    state: State
    error: TourError | None = None  # what stopped the run, or kept --apply from writing

    @cached_property
    def report(self) -> dict[str, Any]:
        """The content of report.json."""
        report: dict[str, Any] = json.loads((self.folder / "report.json").read_bytes())
        return report


async def conduct(
    folder: Path, journal: Journal, options: Options, news: Iterable[Event], state: State | None = None
) -> Result:
    """`news` are the events that this process has recorded, and `state` has not seen."""
    known = state or State()

    def hear(event: Event) -> None:
        known.apply(event)
        if options.watch:
            options.watch(event, known)
        if options.on_event:
            options.on_event(event)

    for event in news:
        hear(event)
    journal.listeners.append(hear)
    work = asyncio.create_task(_work(folder, journal, known, options))
    with cancelling(work) as signals:
        try:
            status, error = await work
        except asyncio.CancelledError:
            result = _finish(folder, journal, known, options, "interrupted", None)
            if not signals:
                raise
            return result
        except Exception as bug:
            _finish(
                folder,
                journal,
                known,
                options,
                "error",
                TourError(f"an unexpected fault, in tour or in a callback: {bug!r}"),
            )
            raise
        return _finish(folder, journal, known, options, status, error)


async def _work(folder: Path, journal: Journal, state: State, options: Options) -> tuple[Status, TourError | None]:
    try:
        async with _equipped(folder, journal, state, options) as run:
            try:
                with tracing.span("run", run_id=state.started.run_id, kind=state.started.kind):
                    return "verified" if await carry_out(run, options) else "failed", None
            except OutOfBudget as stop:
                return "paused", budget_pause(run, stop)
    except TourError as error:
        return error.status, error
    except OSError as error:
        return "error", TourError.from_os(error)


@asynccontextmanager
async def _equipped(folder: Path, journal: Journal, state: State, options: Options) -> AsyncIterator[Run]:
    started, settings = state.started, state.settings
    if state.leases and not (options.temporal or options.yes):
        hint = "pass the same --temporal and --store to pick them up, or --yes to do them again here"
        raise Paused("attempts of this run were out on workers", hint, flags="--temporal HOST:PORT --store URL")
    async with AsyncExitStack() as stack:
        if unsent := stack.enter_context(tracing.exporting()):
            journal.note(unsent)
        stack.push_async_callback((providers := Providers()).close)
        played = journal.load(Recording, started.recording) if started.recording else None
        ledger = Ledger(settings.budget, state.cost + state.unconfirmed - (state.leased if options.temporal else 0))
        client = Client(journal, ledger, settings.routing, started.task.limits, providers, played)
        for asked, answered in state.stand_ins:
            client.priced_as(asked, answered)
        scope = f"{started.run_id}/{settings.round}"
        commands = Commands(
            journal, state.root, started.task, scope=scope, network=options.network, sandbox=not options.no_sandbox
        )
        commands.sweep()
        stack.push_async_callback(commands.close)
        mcp = await stack.enter_async_context(connected(read_servers(Path(options.mcp)))) if options.mcp else []
        environment = Environment(Library(journal), commands, named_hosts(started.task), mcp)
        user = User(journal, options.ask, read_text(Path(options.answers)) if options.answers else "", options.yes)
        run = Run(
            folder,
            journal,
            state,
            options,
            client,
            environment,
            user,
            partial(perform, client=client, environment=environment),
        )
        if options.temporal and not played:
            from tour.remote.coordinator import coordinating

            run.perform = await stack.enter_async_context(coordinating(run))
        yield run
        if user.unused:
            journal.note(f"no question took these answers from {options.answers}: {some(user.unused)}")


def _finish(
    folder: Path, journal: Journal, state: State, options: Options, status: Status, error: TourError | None
) -> Result:
    def ending(status: Status, error: TourError | None) -> Ended:
        flags = error.flags if error else ("--retry-failed" if status == "failed" and state.has_failed_lots else "")
        resume = " ".join(filter(None, ["tour resume", shlex.quote(str(folder)), flags, options.resume_flags()]))
        resume = "" if error and status == "failed" and not flags else resume  # it would only fail again
        problem = error.problems[0] if error else None
        message = ": ".join(filter(None, [problem.where, problem.message])) if problem else ""
        return Ended(status=status, message=message, hint=problem.hint if problem else "", resume=resume)

    refusal = None
    try:
        journal.emit(ending(status, error))
        write_deliverables(folder, journal, state)
        if options.apply and status == "verified":
            try:
                apply_run(journal, state, root=options.root)
            except TourError as refused:
                refusal = refused
        write_reports(folder, journal, state, options.junit)
    except (TourError, OSError) as fault:
        status, error = "error", TourError.from_os(fault) if isinstance(fault, OSError) else fault
        state.apply(ending(status, error))
        with suppress(TourError, OSError):
            write_reports(folder, journal, state)
    stop = refusal or error
    return Result(folder, status, stop.exit_code if stop else EXIT_CODES[status], state.cost, state, stop)
