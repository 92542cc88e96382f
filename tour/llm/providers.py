"""Sends a request to a model's provider, and turns whatever goes wrong into a CallFault.

The SDK is slow to import, so that waits for the first call.
"""

import asyncio
import importlib
from collections import defaultdict
from typing import Any

from tour.clock import awake_timeout
from tour.journal import tracing
from tour.llm.faults import CallFault, Owner
from tour.llm.keys import key_name, redacted, require_key
from tour.llm.pace import OnHeaders, Pace
from tour.llm.sdk import connect
from tour.llm.sorting import connection_fault, status_fault
from tour.llm.stream import StreamAccumulator
from tour.llm.turns import Json
from tour.schema.grid import Model
from tour.threads import in_thread


class Providers:
    """The connections of a process, and the pace of each model."""

    def __init__(self) -> None:
        self.pace: defaultdict[str, Pace] = defaultdict(Pace)
        self._importing = asyncio.Lock()
        self._clients: dict[tuple[str, str, str], Any] = {}

    async def close(self) -> None:
        for client in self._clients.values():
            await client.close()

    async def prepare(self, model: Model) -> Any:
        """Gives the SDK's client. The import takes seconds, so it is done off the loop, to stay ready for Ctrl-C."""
        async with self._importing:
            if not self._clients:
                require_key(model)  # A missing key is reported without waiting for the import.
                await in_thread(lambda: importlib.import_module("anthropic"))
            return self._connect(model)

    def _connect(self, model: Model) -> Any:
        """Models at the same server with the same key share one client."""
        if model.connection not in self._clients:
            self._clients[model.connection] = connect(model, require_key(model))
        return self._clients[model.connection]

    async def stream(
        self, model: Model, request: Json, reply: StreamAccumulator, seconds: int, begun: OnHeaders
    ) -> None:
        """Send a request and gather its stream into `reply`. `begun` gets the headers at the first event."""
        import anthropic
        import httpx2

        client = self._connect(model)
        create = client.messages.with_raw_response.create
        try:
            async with awake_timeout(seconds):
                response = await create(**request, stream=True)
                reply.opened = True
                await _read_events(response, reply, begun)
        except CallFault:
            raise
        except anthropic.APIStatusError as error:
            if not reply.opened:
                begun(error.response.headers)
            raise status_fault(error, model) from error
        except (TimeoutError, anthropic.APITimeoutError) as error:
            if not isinstance(error.__cause__, httpx2.ConnectTimeout):
                reply.opened = True  # The request may have arrived, and be billed.
            raise CallFault("the reply did not come in time") from error
        except (anthropic.APIConnectionError, httpx2.HTTPError) as error:
            raise connection_fault(error, str(client.base_url), was_accepted=reply.opened) from error
        except Exception as error:
            if reply.opened:
                raise CallFault(f"the stream could not be read ({type(error).__name__})") from error
            # The cloud clients raise their own libraries' errors when they find no credentials.
            raise CallFault(redacted(str(error), model), f"check {key_name(model)}", owner=Owner.ACCOUNT) from error


async def _read_events(response: Any, reply: StreamAccumulator, begun: OnHeaders) -> None:
    import anthropic

    # The SDK's spans need its typed events, which are slow to build. Without tracing, dictionaries do.
    typed = tracing.is_on()
    stream_type = None if typed else anthropic.AsyncStream[object]
    is_first = True
    async with await response.parse(to=stream_type) as events:
        async for event in events:
            if typed:
                event = event.to_dict(warnings=False)
            reply.add(event)
            if is_first:
                is_first = False
                begun(response.headers)
