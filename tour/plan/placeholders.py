"""Replaces `$file`, `$stem` and `$part` in a lot's fields. In a command or a regular expression a name stays a name."""

import re
import shlex
from collections.abc import Callable
from pathlib import PurePosixPath
from typing import Any

Values = dict[str, str]  # by the placeholder's name

_PLACEHOLDER = re.compile(r"\$\{(file|stem|part)\}|\$(file|stem|part)(?![A-Za-z0-9])")
_SHELL_TOKEN = re.compile(rf"{_PLACEHOLDER.pattern}|\\.|['\"]", re.DOTALL)
# How a variable is read as one word, by the quote that is open around it.
_VARIABLE_WITHIN = {"": '"${%s}"', '"': "${%s}", "'": "'\"${%s}\"'"}


def _names_in(text: str) -> set[str]:
    return {match[1] or match[2] for match in _PLACEHOLDER.finditer(text)}


def has_placeholder(text: str, *, with_part: bool = False) -> bool:
    """`$part` is one only in a family that is split. Elsewhere it is text, or a variable of the shell."""
    names = _names_in(text)
    return bool(names) if with_part else bool(names - {"part"})


def names_its_piece(text: str) -> bool:
    return "part" in _names_in(text)


def values_for(file: str, part: int = 0) -> Values:
    values = {"file": file, "stem": PurePosixPath(file).stem}
    if part:
        values["part"] = str(part)
    return values


def as_glob(pattern: str) -> str:
    """Matches whatever its placeholders may stand for."""
    return _PLACEHOLDER.sub("*", pattern)


def fill_text(text: str, values: Values, escape: Callable[[str], str] = str) -> str:
    def replacement(match: re.Match[str]) -> str:
        name = match[1] or match[2]
        return escape(values[name]) if name in values else match[0]

    return _PLACEHOLDER.sub(replacement, text)


def fill_fields(value: Any, values: Values, key: str = "") -> Any:
    """`value` is a lot as it is written, or the part of one that stands under `key`."""
    if isinstance(value, dict):
        return {name: fill_fields(item, values, name) for name, item in value.items()}
    if isinstance(value, list):
        return [fill_fields(item, values, key) for item in value]
    if not isinstance(value, str):
        return value
    if key in ("command", "script"):
        return _fill_command(value, values)
    if key == "matches":
        return fill_text(value, values, re.escape)
    return fill_text(value, values)


def _fill_command(command: str, values: Values) -> str:
    """An odd name goes into a shell variable, so that no quotes around its placeholder can make it code."""
    if values["file"].startswith("-"):
        values = values | {"file": f"./{values['file']}"}
    variables: Values = {}
    open_quote = ""

    def replacement(token: re.Match[str]) -> str:
        nonlocal open_quote
        name = token[1] or token[2]
        if not name:
            open_quote = _quote_after(token[0], open_quote)
            return token[0]
        if name not in values:
            return token[0]
        if shlex.quote(values[name]) == values[name]:
            return values[name]
        variables[name] = values[name]
        return _VARIABLE_WITHIN[open_quote] % name

    filled = _SHELL_TOKEN.sub(replacement, command)
    assignments = [f"{name}={shlex.quote(value)}; " for name, value in variables.items()]
    return "".join(assignments) + filled


def _quote_after(token: str, open_quote: str) -> str:
    if token == open_quote:
        return ""
    if not open_quote and token in ("'", '"'):
        return token
    return open_quote
