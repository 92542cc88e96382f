"""Sets up the SDK's client for a model. Nothing that is meant for Anthropic goes to a server of the user's own."""

import os
from collections.abc import Callable
from typing import Any
from urllib.parse import urlsplit

from tour.llm.keys import MAX_MESSAGE_CHARACTERS
from tour.schema.addresses import on_private_network
from tour.schema.errors import TourError
from tour.schema.grid import Model
from tour.schema.text import one_line

STALL_SECONDS = 300
CONNECT_SECONDS = 10


def connect(model: Model, key: str) -> Any:
    """With an empty `key`, the provider's client finds its own credentials."""
    import anthropic

    options: dict[str, Any] = {
        "max_retries": 0,  # Each try must be reserved for, so the retries are ours.
        "timeout": anthropic.Timeout(STALL_SECONDS, connect=CONNECT_SECONDS),
    }
    if key:
        key_option = "access_token" if model.provider == "vertex" else "api_key"
        options[key_option] = key

    client_classes: dict[str, Callable[..., Any]] = {
        "anthropic": anthropic.AsyncAnthropic,
        "bedrock": anthropic.AsyncAnthropicBedrock,
        "vertex": anthropic.AsyncAnthropicVertex,
        "foundry": anthropic.AsyncAnthropicFoundry,
    }
    try:
        if model.base_url:
            options |= _own_server_options(model)
        else:  # The one that the SDK would make prints a traceback of its own if a proxy keeps it from being set up.
            options["http_client"] = anthropic.DefaultAsyncHttpxClient()
        return client_classes[model.provider](**options)
    except ImportError as error:
        if "socks" not in str(error).lower():
            raise
        hint = "install the package socksio, or unset ALL_PROXY and any other variable that names that proxy"
        raise TourError("the environment names a SOCKS proxy, which this install cannot use", hint) from error
    except (anthropic.AnthropicError, ValueError) as error:
        cause = one_line(str(error), MAX_MESSAGE_CHARACTERS)
        raise TourError(f"cannot set up the {model.provider} client: {cause}") from error


def _own_server_options(model: Model) -> dict[str, Any]:
    """Headers, proxies and redirects that are meant for Anthropic must not carry anything to or from this server."""
    import anthropic

    without_proxy = None
    if on_private_network(model.base_url):
        without_proxy = {f"all://{urlsplit(model.base_url).netloc}": None}

    base_url = model.base_url.rstrip("/")
    if model.provider == "anthropic":
        base_url = base_url.removesuffix("/v1")  # The SDK adds it.

    return {
        "default_headers": dict.fromkeys(_custom_header_names(), anthropic.omit),
        "http_client": anthropic.DefaultAsyncHttpxClient(follow_redirects=False, mounts=without_proxy),
        "base_url": base_url,
    }


def _custom_header_names() -> list[str]:
    """The headers that the SDK takes from the environment and adds to every request."""
    names = []
    for line in os.environ.get("ANTHROPIC_CUSTOM_HEADERS", "").split("\n"):
        name, colon, _ = line.partition(":")
        if colon:
            names.append(name.strip())
    return names
