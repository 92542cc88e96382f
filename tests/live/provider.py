"""The real provider as the live tests reach it: through tour's own client, under one ledger.

That ledger is the ceiling. No request is sent until its worst case fits in what the earlier ones have left.
"""

import asyncio
import itertools
import math
from contextlib import asynccontextmanager

from tour.files.workspace import Files, Library, Workspace
from tour.journal.ledger import Urgency
from tour.journal.sqlite import Journal
from tour.llm import tokens
from tour.llm.client import Client
from tour.llm.conversation import Conversation
from tour.llm.providers import Providers
from tour.llm.request import Request
from tour.llm.toolbox import Toolbox
from tour.llm.turns import Header
from tour.schema.events import Account
from tour.schema.routing import load_routing
from tour.schema.task import Limits

CEILING_USD = 0.95
REPLY_USD = 0.015  # a dear model gets no more `max_tokens` than this buys
LIMITS = Limits(turns=8, call_seconds=180, outage_seconds=20)
ROUTING = load_routing(None, consented=False)
GRID = ROUTING.grid
CHEAPEST = GRID.tiers[0]
SYSTEM = "You answer questions about the files of a harbour office, briefly."


def short_reply_tokens(model):
    return math.floor(REPLY_USD * 1e6 / GRID.models[model].output)


def request_of(body, labels=None):
    """The body of a request that tour has built, with tour's own estimate of its size."""
    body = {name: value for name, value in body.items() if name != "stream"}
    [opening] = body["messages"]
    tools = body.get("tools", [])
    schema = body.get("output_config", {}).get("format", {}).get("schema")
    header = Header(system=body["system"][0]["text"], tools=tools, reply_schema=schema)
    size = header.size + tokens.of_blocks(opening["content"])
    if labels:
        body["extra_headers"] = labels
    return Request(
        key="",
        account=Account(role="live"),
        body=body,
        header_hash=header.hash,
        asked=opening["content"],
        prompt_tokens=size,
        uncached_tokens=size,
        urgency=Urgency.BEGIN,
        max_searches=sum(tool.get("max_uses", 0) for tool in tools),
    )


class Session:
    def __init__(self, client):
        self.client = client
        self._numbers = itertools.count(1)

    def conversation(self, route, files=None, *, searches=0, schema=None, needs_tools=False):
        journal = self.client.record
        entries = {path: journal.put_file(data) for path, data in (files or {}).items()}
        toolbox = Toolbox(Workspace(Library(journal), journal.save(Files, entries)), searches=searches)
        key = f"live/{next(self._numbers)}"
        account = Account(role="worker")
        return Conversation(self.client, key, account, route, SYSTEM, toolbox, schema, needs_tools=needs_tools)


class LiveProvider:
    """Only within `connected` does tour have the key. Any run that a test makes talks to the scripted server."""

    def __init__(self, ledger, connected):
        self._ledger = ledger
        self._connected = connected

    def run(self, errand, **settings):
        """Gives the result of `errand(session)`. `settings` are laid over those of every model."""

        async def in_session():
            async with self._session(settings) as session:
                return await errand(session)

        with self._connected():
            return asyncio.run(in_session())

    def send(self, request):
        return self.run(lambda session: session.client.call(request)).turn.reply

    @asynccontextmanager
    async def _session(self, settings):
        models = {name: model.model_copy(update=settings) for name, model in GRID.models.items()}
        routing = ROUTING.model_copy(update={"grid": GRID.model_copy(update={"models": models})})
        providers = Providers()
        try:
            with Journal(None, write=True) as journal:
                yield Session(Client(journal, self._ledger, routing, LIMITS, providers))
        finally:
            await providers.close()
