"""Reads and writes JSON so that nothing is lost: a number keeps its digits, and a repeated key is not dropped."""

import json
import math
from dataclasses import dataclass
from typing import Any

from tour.schema.rows import Value


@dataclass(frozen=True, slots=True)
class _Literal:
    """A number as it was written. A float would turn 1.10 into 1.1, and round a long one."""

    text: str


class RepeatedKey(Exception):
    def __init__(self, key: str) -> None:
        super().__init__(key)
        self.key = key


def _as_object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    members = {}
    for key, value in pairs:
        if key in members:
            raise RepeatedKey(key)
        members[key] = value
    return members


DECODER = json.JSONDecoder(
    object_pairs_hook=_as_object, parse_int=_Literal, parse_float=_Literal, parse_constant=_Literal
)
_ENCODER = json.JSONEncoder(ensure_ascii=False)


def compact(value: object) -> str:
    """What DECODER gave, as JSON on one line."""
    if isinstance(value, _Literal):
        return value.text
    if isinstance(value, list):
        return "[" + ",".join(map(compact, value)) + "]"
    if isinstance(value, dict):
        members = [f"{compact(key)}:{compact(member)}" for key, member in value.items()]
        return "{" + ",".join(members) + "}"
    return storable(_ENCODER.encode(value))


def as_value(value: object) -> Value:
    """What DECODER gave, as a value of a row."""
    if value is None:
        return Value("")
    if isinstance(value, str):
        return Value(storable(value))
    if isinstance(value, _Literal):
        return Value(value.text, _number(value.text))
    return Value(compact(value))


def storable(text: str) -> str:
    """JSON can spell half of a surrogate pair, which UTF-8 cannot hold. It stays an escape."""
    return text.encode(errors="backslashreplace").decode()


def _number(text: str) -> int | float | None:
    number = float(text)
    if not math.isfinite(number):
        return None
    if text.removeprefix("-").isdigit():
        return int(text)
    return number
