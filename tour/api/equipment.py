"""Gives a run all that it works with: a client, a sandbox, tools and a user. It closes them when the run ends."""

from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from functools import partial
from pathlib import Path

from tour.api.freezing import named_hosts
from tour.api.options import Options
from tour.api.provisions import read_grants
from tour.engine.batch_performer import BatchPerformer
from tour.engine.run import Run
from tour.engine.state import State
from tour.engine.steps import LocalPerformer, Performer
from tour.files.workspace import Library
from tour.journal import tracing
from tour.journal.ledger import Ledger
from tour.journal.questions import User
from tour.journal.sqlite import Journal
from tour.llm.batches.batcher import Batcher
from tour.llm.client import Client
from tour.llm.providers import Providers
from tour.llm.room import ReplyRoom
from tour.llm.turns import Recording
from tour.sandbox.commands import Commands
from tour.schema.errors import Paused
from tour.schema.reader import read_text
from tour.schema.text import some
from tour.tools.environment import Environment
from tour.tools.mcp_servers import McpServers, connected, read_servers


@asynccontextmanager
async def equipped(folder: Path, journal: Journal, state: State, options: Options) -> AsyncIterator[Run]:
    if state.spending.leases and not options.temporal and not options.yes:
        hint = "pass the same --temporal and --store to pick them up, or --yes to do them again here"
        raise Paused("attempts of this run were out on workers", hint, flags="--temporal HOST:PORT --store URL")
    async with AsyncExitStack() as stack:
        warning = stack.enter_context(tracing.exporting())
        if warning:
            journal.note(warning)

        providers = Providers()
        stack.push_async_callback(providers.close)
        client = _client(journal, state, providers, takes_up_leases=bool(options.temporal))
        if options.before_call:
            client.before_call = partial(options.before_call, state)
        batcher = None
        if state.settings.batch or state.spending.batches:
            batcher = Batcher(client, journal)
            stack.push_async_callback(batcher.close)
            batcher.take_up(state.spending.batches.values(), gives_up_if_gone=options.retry_failed)
            client.recall_from_batches = batcher.recall

        commands = _commands(journal, state, options)
        commands.sweep()
        stack.push_async_callback(commands.close)
        servers = McpServers()
        if options.mcp:
            servers = await stack.enter_async_context(connected(read_servers(Path(options.mcp))))
        for name in servers.faults:
            journal.note(f'the MCP server "{name}" did not start, so its tools were not offered')
        library = Library(journal, commands.root, started=state.started)
        environment = Environment(library, commands, named_hosts(state.started.task), servers)

        performer: Performer = LocalPerformer(client, environment)
        if batcher and state.settings.batch:
            performer = BatchPerformer(client, batcher, environment, state.settings.parallel)
        if options.temporal and options.store and not state.started.recording:
            from tour.remote.coordinator import coordinating

            remote = coordinating(options.temporal, options.store, state, journal, client, environment)
            performer = await stack.enter_async_context(remote)

        answers = read_text(Path(options.answers)) if options.answers else ""
        user = User(journal, options.ask, answers, options.yes)
        yield Run(folder, journal, state, client, environment, user, performer, has_preflight=not options.no_preflight)
        if batcher:
            await batcher.collect_all()
        if user.unused:
            journal.note(f"no question took these answers from {options.answers}: {some(user.unused)}")


def _client(journal: Journal, state: State, providers: Providers, *, takes_up_leases: bool) -> Client:
    spent = state.cost + state.spending.unconfirmed
    spent -= state.spending.batched  # the batcher holds that in the ledger again
    if takes_up_leases:  # the coordinator holds them in the ledger again
        spent -= state.spending.leased
    ledger = Ledger(state.settings.budget, spent)
    recording = journal.load(Recording, state.started.recording) if state.started.recording else None
    room = ReplyRoom(state.settings.parallel, state.spending.longest_replies)
    client = Client(journal, ledger, state.settings.routing, state.task.limits, providers, recording, room)
    for asked, answered in state.spending.stand_ins:
        client.pricing.note_answer(asked, answered)
    return client


def _commands(journal: Journal, state: State, options: Options) -> Commands:
    """A command's recorded result is recalled only in the same round, and with the same mounted files."""
    scope = f"{state.started.run_id}/{state.settings.round}"
    if state.mounts:
        scope += f"/{state.mounts}"
    at_once = state.settings.parallel if state.settings.batch else 0  # otherwise the lots in flight bound them
    return Commands(
        journal,
        state.root,
        state.task,
        scope=scope,
        network=options.network,
        sandbox=not options.no_sandbox,
        at_once=at_once,
        checkout=state.started.checkout,
        caches=read_grants(options.mount, state.root).caches,
    )
