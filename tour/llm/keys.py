"""The key that each model's server gets. No message and no stored file may hold one."""

import os

from tour.schema.errors import TourError
from tour.schema.grid import Grid, Model
from tour.schema.text import one_line

MAX_MESSAGE_CHARACTERS = 400
KEY = "ANTHROPIC_API_KEY"
MIN_SECRET_LENGTH = 8  # Anything shorter is a placeholder, and would be found in ordinary text.
_NO_KEY_HINT = (
    f"create a key in the Claude Console (https://platform.claude.com/settings/keys), and set {KEY} to it. "
    "Claude's Max and Team plans come with monthly API credit, but tour never uses a subscription's login. "
    "Without a key, try `tour demo`, play a recording with --replay, "
    "or give the grid's models the `base_url` of a local server"
)
_LOGIN_TOKEN = "sk-ant-oat"  # how the OAuth token of a Claude subscription begins
_CREDENTIALS = {
    "anthropic": KEY,
    "bedrock": "your AWS credentials",
    "vertex": "your Google credentials",
    "foundry": "ANTHROPIC_FOUNDRY_API_KEY",
}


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
    if key.startswith(_LOGIN_TOKEN):
        raise TourError(f"{name} holds a subscription's login, and not an API key", _NO_KEY_HINT)
    return key


def redacted(message: str, model: Model) -> str:
    """A provider's message on one line, without the key."""
    key = require_key(model)
    if len(key) >= MIN_SECRET_LENGTH:
        message = message.replace(key, "[key]")
    return one_line(message, MAX_MESSAGE_CHARACTERS)
