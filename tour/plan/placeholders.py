"""Replaces `$file`, `$stem` and `$part` in a lot's fields. In a command or a regular expression a name stays a name."""

import re
from collections.abc import Callable
from pathlib import PurePosixPath
from typing import Any

from tour.plan.shell import Slot, fill_slots

Values = dict[str, str]  # by the placeholder's name

_PLACEHOLDER = re.compile(r"\$\{(file|stem|part)\}|\$(file|stem|part)(?![A-Za-z0-9])")
# Such as `${file%.txt}`. Left to the shell alone, it would be empty, and a check on no file can pass.
_EXPANSION = r"\$\{(?P<expanded>file|stem|part)[-%#:/^,?+=](?:[^{}]|\{[^{}]*\})*\}"
_IN_A_COMMAND = re.compile(rf"{_PLACEHOLDER.pattern}|{_EXPANSION}|\\.", re.DOTALL)
_VARIABLE = re.compile(r"\$\{?(\w+)")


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
    """After a backslash, a placeholder is left to the shell."""
    if values["file"].startswith("-"):
        values = values | {"file": f"./{values['file']}"}
    slots = []
    for match in _IN_A_COMMAND.finditer(command):
        name = match[1] or match[2]
        if name in values:
            slots.append(Slot(match.start(), match.end(), name))
        elif match["expanded"] in values:
            others = tuple(other for other in _VARIABLE.findall(match[0]) if other in values)
            slots.append(Slot(match.start(), match.end(), match["expanded"], match[0], others))
    return fill_slots(command, slots, values)
