"""Turns lots as they are written into lots as they run: `for_each` unrolled, defaults filled in."""

import re
import shlex
from collections.abc import Callable
from pathlib import PurePosixPath
from typing import Any

from tour.schema.task import Lot
from tour.schema.text import digest, slug, unique

_PLACEHOLDER = re.compile(r"\$\{(file|stem)\}|\$(file|stem)(?![A-Za-z0-9])")
_SHELL_PART = re.compile(rf"{_PLACEHOLDER.pattern}|\\.|['\"]", re.DOTALL)


def has_placeholder(text: str) -> bool:
    return bool(_PLACEHOLDER.search(text))


def fill_path(pattern: str, file: PurePosixPath) -> str:
    return _replace(pattern, {"file": str(file), "stem": file.stem})


def as_glob(pattern: str) -> str:
    """Matches whatever its placeholders may stand for."""
    return fill_path(pattern, PurePosixPath("*"))


def unroll(lot: Lot, files: list[str], taken: set[str]) -> list[Lot]:
    """One lot for each file."""
    written = lot.written() | {"for_each": None, "materials": lot.materials or ["$file"]}
    lots, seen = [], set()
    for file in files:
        stem = PurePosixPath(file).stem
        # A hash of the path tells equal stems apart, and unlike a number it does not shift when a file is added.
        name = slug(stem)
        name = name if name and name not in seen else f"{name or 'file'}-{digest(file.encode())[:6]}"
        seen.add(name)
        filled = _fill(written, "", {"file": file, "stem": stem})
        needs = [_replace(need, {"file": name, "stem": name}) for need in lot.needs]
        lots.append(Lot.model_validate(filled | {"id": unique(f"{lot.id[:40]}-{name}", taken), "needs": needs}))
    return lots


def _fill(value: Any, key: str, values: dict[str, str]) -> Any:
    if isinstance(value, dict):
        return {name: _fill(item, name, values) for name, item in value.items()}
    if isinstance(value, list):
        return [_fill(item, key, values) for item in value]
    if not isinstance(value, str):
        return value
    if key in ("command", "script"):
        return _in_shell(value, values)
    return _replace(value, values, re.escape if key == "matches" else str)


def _replace(text: str, values: dict[str, str], escape: Callable[[str], str] = str) -> str:
    return _PLACEHOLDER.sub(lambda match: escape(values[match[1] or match[2]]), text)


def _in_shell(command: str, values: dict[str, str]) -> str:
    """An odd name goes into a shell variable, so that no quotes around its placeholder can make it code."""
    values = values | {"file": f"./{values['file']}"} if values["file"].startswith("-") else values
    odd: dict[str, str] = {}
    quote = ""

    def part(match: re.Match[str]) -> str:
        nonlocal quote
        if not (name := match[1] or match[2]):
            quote = "" if match[0] == quote else quote or (match[0] if match[0] in "'\"" else "")
            return match[0]
        if shlex.quote(values[name]) == values[name]:
            return values[name]
        odd[name] = values[name]
        return {"": '"${%s}"', '"': "${%s}", "'": "'\"${%s}\"'"}[quote] % name

    filled = _SHELL_PART.sub(part, command)
    return "".join(f"{name}={shlex.quote(value)}; " for name, value in odd.items()) + filled
