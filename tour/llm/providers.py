"""The SDK's clients. The SDK is slow to import, so that waits for the first call."""

import asyncio
import importlib
import os
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any
from urllib.parse import urlsplit

from tour.journal import tracing
from tour.llm.pace import Answered, Pace, retry_after
from tour.llm.stream import Json, StreamAccumulator
from tour.schema.addresses import on_private_network
from tour.schema.errors import TourError
from tour.schema.grid import Grid, Model
from tour.schema.text import one_line
from tour.threads import in_thread

KEY = "ANTHROPIC_API_KEY"
STALL_SECONDS = 300
WAYS_ON = (
    f"there are three ways on: set {KEY} to your key; or give the grid's models the `base_url` of a local server; "
    "or play a recorded run with `tour run TASK --replay FILE`, as the README does"
)
_CREDENTIALS = {
    "anthropic": KEY,
    "bedrock": "your AWS credentials",
    "vertex": "your Google credentials",
    "foundry": "ANTHROPIC_FOUNDRY_API_KEY",
}
_SPEND_LIMITS = ("enforced_spend_limit_reached", "contract_spend_limit_reached")
_STREAM_ERRORS = {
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
    blames_model: bool = False
    wait: float = 0
    seconds: float = 0  # that the call took

    @property
    def rate_limited(self) -> bool:
        return self.status == 429 and not self.lasting


def keys_of(grid: Grid) -> list[str]:
    """The secrets that this grid may use, so that they can be kept out of the run's folder."""
    names = {KEY, _CREDENTIALS["foundry"], *(model.api_key_env for model in grid.used_models().values())}
    return [key for name in names if name and len(key := os.environ.get(name, "").strip()) >= 8]


def key_name(model: Model) -> str:
    return model.api_key_env or ("" if model.base_url else _CREDENTIALS[model.provider])


def require_key(model: Model) -> str:
    """Empty where the provider's own client finds the credentials."""
    name = key_name(model)
    if not name:
        return "none"  # the SDK must be given a key, or it would send the user's own
    if not model.api_key_env and model.provider != "anthropic":
        return ""
    key = os.environ.get(name, "").strip()
    if not key:
        raise TourError(f"{name} is not set", WAYS_ON if name == KEY else "set it to the key of that server")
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

    async def prepare(self, model: Model) -> None:
        """The import takes seconds, so it is done off the loop, which must stay ready for Ctrl-C."""
        async with self._importing:
            if not self._clients:
                require_key(model)
                await in_thread(lambda: importlib.import_module("anthropic"))
            self.client_for(model)

    def client_for(self, model: Model) -> Any:
        connection = (model.provider, model.base_url, model.api_key_env)
        if connection not in self._clients:
            self._clients[connection] = _connect(model, require_key(model))
        return self._clients[connection]

    async def stream(
        self, model: Model, request: Json, reply: StreamAccumulator, seconds: int, begun: Answered
    ) -> None:
        """Send a request and gather its stream into `reply`. `begun` gets the headers at the first event."""
        import anthropic
        import httpx2

        create = self.client_for(model).messages.with_raw_response.create
        try:
            async with asyncio.timeout(seconds):
                response = await create(**request, stream=True)
                reply.opened, first = True, True
                # The SDK's spans need its typed events, which are slow to build; without tracing, dictionaries do.
                typed = tracing.is_on()
                async with await response.parse(to=None if typed else anthropic.AsyncStream[object]) as events:
                    async for event in events:
                        reply.add(event.to_dict(warnings=False) if typed else event)
                        if first:
                            first = False
                            begun(response.headers)
        except CallFault:
            raise
        except anthropic.APIStatusError as error:
            if not reply.opened:
                begun(error.response.headers)
            raise _refusal(error, request["model"], model) from error
        except (TimeoutError, anthropic.APITimeoutError) as error:
            # The request may have arrived, and be billed, unless it was the connection that timed out.
            reply.opened |= not isinstance(error.__cause__, httpx2.ConnectTimeout)
            raise CallFault("the reply did not come in time") from error
        except (anthropic.APIConnectionError, httpx2.HTTPError) as error:
            place = self.client_for(model).base_url.netloc.decode()
            raise CallFault(f"the connection to {place} {'was cut' if reply.opened else 'failed'}") from error
        except Exception as error:
            if reply.opened:
                raise CallFault(f"the stream could not be read ({type(error).__name__})") from error
            # The cloud clients raise their own libraries' errors when they find no credentials.
            raise CallFault(one_line(str(error)), f"check {key_name(model)}", lasting=True) from error


def _connect(model: Model, key: str) -> Any:
    import anthropic

    options: Json = {"max_retries": 0, "timeout": anthropic.Timeout(STALL_SECONDS, connect=10)}
    if key:
        options["access_token" if model.provider == "vertex" else "api_key"] = key
    if model.base_url:
        # Headers, proxies and redirects that are meant for Anthropic must not carry anything to or from this server.
        lines = os.environ.get("ANTHROPIC_CUSTOM_HEADERS", "").split("\n")
        options["default_headers"] = {line.partition(":")[0].strip(): anthropic.omit for line in lines if ":" in line}
        direct = {f"all://{urlsplit(model.base_url).netloc}": None} if on_private_network(model.base_url) else None
        options["http_client"] = anthropic.DefaultAsyncHttpxClient(follow_redirects=False, mounts=direct)
        options["base_url"] = model.base_url.rstrip("/").removesuffix("/v1" if model.provider == "anthropic" else "")
    kinds: dict[str, Callable[..., Any]] = {
        "anthropic": anthropic.AsyncAnthropic,
        "bedrock": anthropic.AsyncAnthropicBedrock,
        "vertex": anthropic.AsyncAnthropicVertex,
        "foundry": anthropic.AsyncAnthropicFoundry,
    }
    try:
        return kinds[model.provider](**options)
    except (anthropic.AnthropicError, ValueError) as error:
        raise TourError(f"cannot set up the {model.provider} client: {one_line(str(error), 400)}") from error


def _refusal(error: Any, name: str, model: Model) -> CallFault:
    status = _STREAM_ERRORS.get(error.type, 529) if error.status_code == 200 else error.status_code
    body = error.body if isinstance(error.body, dict) else {}  # the clouds have shapes of their own
    said = str(error.api_message or body.get("message") or body.get("Message") or "")
    said = one_line(said.replace(key, "[key]") if len(key := require_key(model)) >= 8 else said, 400)
    kind = error.error_code or error.type or "error"
    fault = CallFault(f"{kind} ({status}){f': {said}' if said else ''}", status=status, lasting=True)
    if status == 401:
        fault.hint = f"the key was refused: check {key_name(model) or 'the api_key_env of this model'}"
    elif status == 402 or error.error_code in _SPEND_LIMITS:
        fault.hint = "the account has reached its spend limit or has no credit: raise it with the provider, then resume"
    elif status == 403:
        fault.hint = f"the account behind {key_name(model) or 'this server'} may not make this call"
    elif status == 404:
        fault.hint = "the name is mistyped, or your organisation may not use this model"
        fault.blames_model = True
    elif status in (408, 409, 429) or status >= 500:
        fault.lasting, fault.wait = False, retry_after(error.response.headers)
    else:
        fault.hint = "check this model's settings in the grid, such as `effort`, `context` and `max_output`"
        if "opus-5-6" in name or "fable" in name:
            fault.hint += ". With zero data retention it is refused: use claude-opus-5-5"
        fault.blames_model = True
    return fault
