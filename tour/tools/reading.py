"""The three tools with which every role reads: read_file, list_files and grep. A result that is cut says so."""

import difflib

import regex

from tour.documents.document import Document
from tour.files.read_ahead import read_ahead
from tour.files.workspace import EVERYTHING, Workspace
from tour.schema.text import count
from tour.threads import in_thread
from tour.tools.grep import LineSearch
from tour.tools.tool import FilePage, Tool, ToolCall, ToolError, ToolResult, define

MAX_LISTED_FILES = 500
MAX_NAMES_COMPARED = 2000  # in the search for a name like a mistyped one
NOTICE_CHARACTERS = 200  # the part of a result that is set aside for a notice about it
_HASH_DIGITS_SHOWN = 16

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
DEFINITIONS = (_READ_FILE, _LIST_FILES, _GREP)


class ReadingTools:
    def __init__(self, files: Workspace) -> None:
        self.files = files

    @property
    def tools(self) -> list[Tool]:
        return [Tool(_READ_FILE, self.read_file), Tool(_LIST_FILES, self.list_files), Tool(_GREP, self.grep)]

    async def read_file(self, call: ToolCall) -> ToolResult:
        path = existing_path(self.files, call.path())
        await read_ahead(self.files, [path])
        document = self.files.document(path)
        if document.kind not in ("text", "rendered", "scan"):
            return self._describe(path, document)
        line = call.number("line")
        column = call.number("column")
        text, page = _read_page(document.text, path, call.max_characters, line, column)
        if document.kind == "scan" and line == 1:
            return ToolResult(text, picture_path=path, is_file_text=True, page=page)
        return ToolResult(text, is_file_text=True, page=page)

    def _describe(self, path: str, document: Document) -> ToolResult:
        """For a file that has no text."""
        entry = self.files[path]
        is_image = document.kind == "image"
        kind = "an image" if is_image else "a binary file"
        text = f"{path} is {kind} of {entry.size:,} bytes, SHA-256 {entry.hash[:_HASH_DIGITS_SHOWN]}."
        if document.warning:
            text += f" It {document.warning}."
        if is_image:
            return ToolResult(text, picture_path=path)
        return ToolResult(text)

    async def list_files(self, call: ToolCall) -> ToolResult:
        glob = call.path("glob", EVERYTHING)
        paths = self.files.select(glob)
        if not paths:
            return ToolResult(f"No file matches {glob} (* stays in one folder; **/ reaches into all).")
        lines = [f"{path} ({self.files[path].size:,} bytes)" for path in paths[:MAX_LISTED_FILES]]
        if len(paths) > MAX_LISTED_FILES:
            lines.append(f"[cut: {len(paths) - MAX_LISTED_FILES:,} more files; use a narrower glob]")
        return ToolResult("\n".join(lines))

    async def grep(self, call: ToolCall) -> ToolResult:
        pattern = call.text("pattern")
        glob = call.path("glob", EVERYTHING)
        try:
            search = LineSearch(regex.compile(pattern, regex.MULTILINE))
        except (regex.error, RecursionError, OverflowError) as error:
            raise ToolError(f"That is not a valid regular expression: {error}.") from None
        paths = self.files.select(glob)
        if not paths:
            raise ToolError(f"No file matches {glob}, so nothing was searched.")
        lines = await in_thread(lambda: search.run(self.files, paths))
        if not lines:
            return ToolResult(f"No match for {pattern} in {glob} ({count(len(paths), 'file')} searched).")
        return ToolResult("\n".join(lines), is_file_text=True)


def existing_path(files: Workspace, name: str) -> str:
    """The path of the file that the model means. If there is none, the error suggests the nearest."""
    path = files.find(name)
    if path:
        return path
    candidates = list(files.all())[:MAX_NAMES_COMPARED]
    nearest = difflib.get_close_matches(name, candidates, n=1)
    if nearest:
        raise ToolError(f'There is no file "{name}". Did you mean "{nearest[0]}"?')
    raise ToolError(f'There is no file "{name}". Try list_files.')


def page_of(text: str, path: str, max_characters: int) -> str:
    """The first page."""
    shown, _ = _read_page(text, path, max_characters, line=1, column=1)
    return shown


def _read_page(text: str, path: str, max_characters: int, line: int, column: int) -> tuple[str, FilePage]:
    """As much of `text` as fits, from a line and a column that count from 1. A cut says how to read on."""
    lines = text.split("\n")
    length = count(len(lines), "line")
    if line > len(lines):
        raise ToolError(f'"{path}" has only {length}.')
    from_line = "\n".join(lines[line - 1 :])
    rest = from_line[column - 1 :]
    start = len(text) - len(rest)
    if len(rest) <= max_characters:
        return rest or "(nothing: the file is empty, or ends before that place)", FilePage(path, start, len(text))

    page = rest[: max_characters - NOTICE_CHARACTERS - len(path)]
    whole_lines, _, _ = page.rpartition("\n")
    if whole_lines:
        next_line = line + page.count("\n")
        next_place = f"line={next_line}"
        page = whole_lines
        end = start + len(page) + 1  # with the line break
    else:
        end = start + len(page)
        next_place = f"line={line}, column={column + len(page)}"
    return f'{page}\n[cut: "{path}" has {length}; go on with read_file and {next_place}]', FilePage(path, start, end)
