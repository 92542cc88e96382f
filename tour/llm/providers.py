"""Sends a request to a model's provider, with the right key, and turns whatever goes wrong into a CallFault.

The SDK is slow to import, so that waits for the first call. No fault's text holds the key.
"""

import asyncio
import importlib
import os
from collections import defaultdict
from dataclasses import dataclass
from http import HTTPStatus
from typing import Any

from tour.journal import tracing
from tour.llm.pace import OnHeaders, Pace, retry_after
from tour.llm.sdk import MAX_MESSAGE_CHARACTERS, connect
from tour.llm.stream import StreamAccumulator
from tour.llm.turns import Json
from tour.schema.errors import TourError
from tour.schema.grid import Grid, Model
from tour.schema.text import one_line
from tour.threads import in_thread

KEY = "ANTHROPIC_API_KEY"
MIN_SECRET_LENGTH = 8  # Anything shorter is a placeholder, and would be found in ordinary text.
_NO_KEY_HINT = (
    f"there are three ways on: set {KEY} to your key; or give the grid's models the `base_url` of a local server; "
    "or play a recorded run with `tour run TASK --replay FILE`, as the README does"
)
_CREDENTIALS = {
    "anthropic": KEY,
    "bedrock": "your AWS credentials",
    "vertex": "your Google credentials",
    "foundry": "ANTHROPIC_FOUNDRY_API_KEY",
}
_SPEND_LIMIT_CODES = ("enforced_spend_limit_reached", "contract_spend_limit_reached")
_TRANSIENT_STATUSES = (HTTPStatus.REQUEST_TIMEOUT, HTTPStatus.CONFLICT, HTTPStatus.TOO_MANY_REQUESTS)
OVERLOADED = 529
_STATUS_BY_ERROR_TYPE = {
    "invalid_request_error": 400,
    "authentication_error": 401,
    "billing_error": 402,
    "permission_error": 403,
    "not_found_error": 404,
    "request_too_large": 413,
    "rate_limit_error": 429,
}


@dataclass
class CallFault(Exception):
    """A call that failed. Waiting may cure it, unless it is `lasting`."""

    cause: str
    hint: str = ""
    status: int = 0
    lasting: bool = False
    blames_model: bool = False  # Another model, or other settings in the grid, may do better.
    retry_after: float = 0  # the seconds that the provider asks us to wait
    call_seconds: float = 0

    @property
    def rate_limited(self) -> bool:
        return self.status == HTTPStatus.TOO_MANY_REQUESTS and not self.lasting


def keys_of(grid: Grid) -> list[str]:
    """The secrets that this grid may use, so that they can be kept out of the run's folder."""
    variables = {KEY, _CREDENTIALS["foundry"]}
    for model in grid.used_models().values():
        if model.api_key_env:
            variables.add(model.api_key_env)
    keys = [os.environ.get(variable, "").strip() for variable in variables]
    return [key for key in keys if len(key) >= MIN_SECRET_LENGTH]


def key_name(model: Model) -> str:
    """What to call the model's credentials in a message. It is empty if the model's server needs none."""
    if model.api_key_env:
        return model.api_key_env
    if model.base_url:
        return ""
    return _CREDENTIALS[model.provider]


def require_key(model: Model) -> str:
    """The key to give to the SDK. It is empty where the provider's own client finds the credentials."""
    name = key_name(model)
    if not name:
        return "none"  # The SDK must be given a key, or it would send the user's own.
    if not model.api_key_env and model.provider != "anthropic":
        return ""
    key = os.environ.get(name, "").strip()
    if not key:
        hint = _NO_KEY_HINT if name == KEY else "set it to the key of that server"
        raise TourError(f"{name} is not set", hint)
    if not (key.isascii() and key.isprintable()):
        raise TourError(f"{name} holds characters that no key has", "copy the key again")
    return key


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
            async with asyncio.timeout(seconds):
                response = await create(**request, stream=True)
                reply.opened = True
                await _read_events(response, reply, begun)
        except CallFault:
            raise
        except anthropic.APIStatusError as error:
            if not reply.opened:
                begun(error.response.headers)
            raise status_fault(error, request["model"], model) from error
        except (TimeoutError, anthropic.APITimeoutError) as error:
            if not isinstance(error.__cause__, httpx2.ConnectTimeout):
                reply.opened = True  # The request may have arrived, and be billed.
            raise CallFault("the reply did not come in time") from error
        except (anthropic.APIConnectionError, httpx2.HTTPError) as error:
            server = client.base_url.netloc.decode()
            outcome = "was cut" if reply.opened else "failed"
            raise CallFault(f"the connection to {server} {outcome}") from error
        except Exception as error:
            if reply.opened:
                raise CallFault(f"the stream could not be read ({type(error).__name__})") from error
            # The cloud clients raise their own libraries' errors when they find no credentials.
            raise CallFault(one_line(str(error)), f"check {key_name(model)}", lasting=True) from error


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


def status_fault(error: Any, model_name: str, model: Model) -> CallFault:
    """What an error that the provider sent means, and what the user can do about it."""
    status = error.status_code
    if status == HTTPStatus.OK:  # The error came as an event, in a stream that had begun well.
        status = _STATUS_BY_ERROR_TYPE.get(error.type, OVERLOADED)
    cause = _describe(error, status, model)

    if status == HTTPStatus.UNAUTHORIZED:
        credentials = key_name(model) or "the api_key_env of this model"
        return CallFault(cause, f"the key was refused: check {credentials}", status, lasting=True)
    if status == HTTPStatus.PAYMENT_REQUIRED or error.error_code in _SPEND_LIMIT_CODES:
        hint = "the account has reached its spend limit or has no credit: raise it with the provider, then resume"
        return CallFault(cause, hint, status, lasting=True)
    if status == HTTPStatus.FORBIDDEN:
        credentials = key_name(model) or "this server"
        return CallFault(cause, f"the account behind {credentials} may not make this call", status, lasting=True)
    if status == HTTPStatus.NOT_FOUND:
        hint = "the name is mistyped, or your organisation may not use this model"
        return CallFault(cause, hint, status, lasting=True, blames_model=True)
    if status in _TRANSIENT_STATUSES or status >= HTTPStatus.INTERNAL_SERVER_ERROR:
        return CallFault(cause, status=status, retry_after=retry_after(error.response.headers))

    hint = "check this model's settings in the grid, such as `effort`, `context` and `max_output`"
    if "opus-5-6" in model_name or "fable" in model_name:
        hint += ". With zero data retention it is refused: use claude-opus-5-5"
    return CallFault(cause, hint, status, lasting=True, blames_model=True)


def redacted(message: str, model: Model) -> str:
    """A provider's message on one line, without the key."""
    key = require_key(model)
    if len(key) >= MIN_SECRET_LENGTH:
        message = message.replace(key, "[key]")
    return one_line(message, MAX_MESSAGE_CHARACTERS)


def _describe(error: Any, status: int, model: Model) -> str:
    message = redacted(_provider_message(error), model)
    kind = error.error_code or error.type
    if not kind:
        kind = "error"
    if not message:
        return f"{kind} ({status})"
    return f"{kind} ({status}): {message}"


def _provider_message(error: Any) -> str:
    if error.api_message:
        return str(error.api_message)
    if isinstance(error.body, dict):  # The clouds have shapes of their own.
        for field in ("message", "Message"):
            if error.body.get(field):
                return str(error.body[field])
    return ""
