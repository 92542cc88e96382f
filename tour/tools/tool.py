"""What a tool is, and the three with which every role reads."""

import difflib
import time
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Any

import regex

from tour.files.workspace import EVERYTHING, Workspace
from tour.schema import paths
from tour.schema.text import count
from tour.threads import in_thread

Json = dict[str, Any]
GREP_SECONDS = 5
MAX_MATCHES = 200
MAX_LISTED = 500


class ToolError(Exception):
    """Tells the model what went wrong and how to go on."""


@dataclass(frozen=True)
class ToolCall:
    key: str  # for a step
    given: Json
    max_characters: int  # of the result

    def text(self, name: str, default: str | None = None) -> str:
        if not isinstance(value := self.given.get(name, default), str):
            raise ToolError(f"`{name}` must be given, as a string.")
        return value

    def number(self, name: str) -> int:
        if not (value := str(self.given.get(name) or 1)).isdecimal() or len(value) > 12:
            raise ToolError(f"`{name}` must be a whole number from 1.")
        return max(int(value), 1)

    def path(self, name: str = "path", default: str | None = None) -> str:
        try:
            return paths.inside(self.text(name, default) or default or ".")
        except ValueError as error:
            raise ToolError(f"{error}.") from None


@dataclass(frozen=True)
class ToolResult:
    text: str
    shows: str = ""  # the path of an image or a scan to put before the model
    seconds: float = 0
    is_file_text: bool = False  # then the file itself is what a verdict must quote


@dataclass(frozen=True)
class Tool:
    definition: Json
    use: Callable[[ToolCall], Awaitable[ToolResult]]


def define(name: str, description: str, *required: str, **optional: Json) -> Json:
    properties = {argument: {"type": "string"} for argument in required} | optional
    schema = {"type": "object", "properties": properties, "required": list(required)}
    return {"name": name, "description": description, "input_schema": schema}


_READ_FILE = define(
    "read_file",
    "Read a file (text, PDF, Word, Excel or image). A long one comes in parts: go on with `line` and `column`.",
    "path",
    line={"type": "integer"},
    column={"type": "integer"},
)
_LIST_FILES = define("list_files", "List the files that match a glob, such as ** or src/**/*.py.", "glob")
_GREP = define(
    "grep",
    "Find the lines that match a Python regular expression, in all files or in those that match `glob`.",
    "pattern",
    glob={"type": "string"},
)


def existing(files: Workspace, path: str) -> str:
    if found := files.find(path):
        return found
    near = difflib.get_close_matches(path, list(files.all())[:2000], n=1)
    raise ToolError(f'There is no file "{path}".' + (f' Did you mean "{near[0]}"?' if near else " Try list_files."))


def page_of(text: str, call: ToolCall, path: str) -> str:
    """As much of `text` as fits, from the line and column asked for. A cut says how to read on."""
    lines, line, column = text.split("\n"), call.number("line"), call.number("column")
    if line > len(lines):
        raise ToolError(f'"{path}" has only {count(len(lines), "line")}.')
    rest = "\n".join(lines[line - 1 :])[column - 1 :]
    if len(rest) <= call.max_characters:
        return rest or "(nothing: the file is empty, or ends before that place)"
    shown = rest[: call.max_characters - 200 - len(path)]
    if (end := shown.rfind("\n")) > 0:
        shown, place = shown[:end], f"line={line + shown.count(chr(10))}"
    else:
        place = f"line={line}, column={column + len(shown)}"
    return f'{shown}\n[cut: "{path}" has {count(len(lines), "line")}; go on with read_file and {place}]'


class Reader:
    def __init__(self, files: Workspace) -> None:
        self.files = files
        self.tools = [Tool(_READ_FILE, self.read_file), Tool(_LIST_FILES, self.list_files), Tool(_GREP, self.grep)]

    async def read_file(self, call: ToolCall) -> ToolResult:
        path = existing(self.files, call.path())
        document, entry = self.files.document(path), self.files[path]
        if document.kind in ("text", "rendered", "scan"):
            shows = path if document.kind == "scan" and call.number("line") == 1 else ""
            return ToolResult(page_of(document.text, call, path), shows, is_file_text=True)
        about = f"{path} is {'an image' if document.kind == 'image' else 'a binary file'} of {entry.size:,} bytes"
        warning = f" It {document.warning}." if document.warning else ""
        return ToolResult(f"{about}, SHA-256 {entry.hash[:16]}.{warning}", path if document.kind == "image" else "")

    async def list_files(self, call: ToolCall) -> ToolResult:
        pattern = call.path("glob", EVERYTHING)
        found = self.files.select(pattern)
        lines = [f"{path} ({self.files[path].size:,} bytes)" for path in found[:MAX_LISTED]]
        if len(found) > MAX_LISTED:
            lines.append(f"[cut: {len(found) - MAX_LISTED:,} more files; use a narrower glob]")
        return ToolResult(
            "\n".join(lines) or f"No file matches {pattern} (* stays in one folder; **/ reaches into all)."
        )

    async def grep(self, call: ToolCall) -> ToolResult:
        pattern, glob = call.text("pattern"), call.path("glob", EVERYTHING)
        try:
            compiled = regex.compile(pattern, regex.MULTILINE)
        except (regex.error, RecursionError, OverflowError) as error:
            raise ToolError(f"That is not a valid regular expression: {error}.") from None
        if not (searched := self.files.select(glob)):
            raise ToolError(f"No file matches {glob}, so nothing was searched.")
        if lines := await in_thread(lambda: self._search(compiled, searched)):
            return ToolResult("\n".join(lines), is_file_text=True)
        return ToolResult(f"No match for {pattern} in {glob} ({count(len(searched), 'file')} searched).")

    def _search(self, pattern: regex.Pattern[str], searched: list[str]) -> list[str]:
        found: list[str] = []
        left = float(GREP_SECONDS)
        for path in searched:
            text, start, number = self.files.document(path).text, 0, 1
            while start < len(text):
                began = time.monotonic()
                try:
                    match = pattern.search(text, start, concurrent=True, timeout=max(left, 0.01))
                except TimeoutError:
                    return [*found, f"[cut: the search took over {GREP_SECONDS} seconds; simplify the pattern]"]
                left -= time.monotonic() - began
                if not match:
                    break
                at = match.start()
                begin, end = text.rfind("\n", 0, at) + 1, text.find("\n", at) % (len(text) + 1)
                number += text.count("\n", start, at)
                line = text[max(begin, at - 150) : min(end, at + 250)]
                found.append(f"{path}:{number}: {line}" + (" [line cut]" if len(line) < end - begin else ""))
                if len(found) == MAX_MATCHES:
                    return [*found, f"[cut after {MAX_MATCHES} matches; narrow the pattern or the glob]"]
                start, number = end + 1, number + 1
        return found
