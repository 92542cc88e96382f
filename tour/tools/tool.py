"""What a tool is: a definition for the model, and a function from a call to a result.

A model's arguments are never trusted. A bad one raises a ToolError, which goes back to the model and ends nothing.
"""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

from tour.schema import paths

Json = dict[str, Any]
_MAX_DIGITS = 12


class ToolError(Exception):
    """Tells the model what went wrong and how to go on."""


@dataclass(frozen=True)
class ToolCall:
    key: str  # for a step in the journal
    arguments: Json
    max_characters: int  # of the result
    root: str = ""  # where commands see the workspace

    def text(self, name: str, default: str | None = None) -> str:
        value = self.arguments.get(name, default)
        if not isinstance(value, str):
            raise ToolError(f"`{name}` must be given, as a string.")
        return value

    def number(self, name: str) -> int:
        """A number that counts from 1, which is also its default."""
        digits = str(self.arguments.get(name) or 1)
        if not digits.isdecimal() or len(digits) > _MAX_DIGITS:
            raise ToolError(f"`{name}` must be a whole number from 1.")
        return max(int(digits), 1)

    def path(self, name: str = "path", default: str | None = None) -> str:
        """A path or a glob that stays inside the workspace."""
        path = self.text(name, default)
        if not path:
            path = default or "."
        try:
            return paths.inside(paths.from_root(path, self.root))
        except ValueError as error:
            raise ToolError(f"{error}.") from None


class FilePage(NamedTuple):
    """`text[start:end]` of a file."""

    path: str
    start: int
    end: int


@dataclass(frozen=True)
class ToolResult:
    text: str
    picture_path: str = ""  # an image or a scan to put before the model
    seconds: float = 0  # that a command took
    is_file_text: bool = False  # If so, a verdict must quote the file itself and not this result.
    page: FilePage | None = None  # the part of a file that it holds


@dataclass(frozen=True)
class Tool:
    definition: Json
    use: Callable[[ToolCall], Awaitable[ToolResult]]


def define(name: str, description: str, *required: str, **optional: Json) -> Json:
    """A tool's definition for the API. Required arguments are strings; an optional one comes with its schema."""
    properties = {argument: {"type": "string"} for argument in required}
    schema = {"type": "object", "properties": properties | optional, "required": list(required)}
    return {"name": name, "description": description, "input_schema": schema}
