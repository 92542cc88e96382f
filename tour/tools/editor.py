"""The tools that change a private workspace: write_file, edit_file and run.

A command may change any file of its copy, but only the changes that the lot is allowed to make are kept.
"""

import os
import tempfile
from collections.abc import Iterator
from contextlib import AsyncExitStack, contextmanager
from dataclasses import dataclass, replace
from typing import IO

from tour.documents.rendering import RENDERED, format_of
from tour.documents.writing.errors import CannotWrite
from tour.files.converting import editable_text, file_from_reply, with_text
from tour.files.snapshot import MAX_FILE_BYTES
from tour.files.workspace import EVERYTHING, Workspace
from tour.sandbox.commands import Commands
from tour.sandbox.copies import PrivateCopy
from tour.sandbox.process import CommandResult
from tour.schema.attempt import Changes, Entry
from tour.schema.encoding import LINE_END, DecodedText
from tour.schema.errors import TourError
from tour.schema.task import Lot, Task
from tour.schema.text import some
from tour.threads import in_thread
from tour.tools.litter import Litter
from tour.tools.near_miss import describe_near_miss
from tour.tools.reading import existing_path
from tour.tools.tool import Tool, ToolCall, ToolError, ToolResult, define

MAX_COMMAND_BYTES = 100_000
MAX_GLOBS_SHOWN = 30
NEW_FILE_MODE = 0o644
_WRITE_FILE = define("write_file", "Create a text file, or replace all of it.", "path", "content")
_EDIT_FILE = define("edit_file", "Replace `old`, which must occur exactly once, with `new`.", "path", "old", "new")
_RUN = define(
    "run", "Run a shell command at the root of your copy of the files. Gives the exit code and output.", "command"
)


@dataclass(frozen=True)
class Effect:
    """What a command did, as the journal keeps it."""

    ran: CommandResult
    changes: Changes
    refused: list[str]  # the paths of changes that could not be taken from the copy
    printed: str = ""  # the hash of its standard output, where that is kept apart


class Editor(AsyncExitStack):
    """`files` always shows the inputs with `changes` on top. A real folder is made only for the first command."""

    def __init__(self, task: Task, lot: Lot, inputs: Workspace, commands: Commands, changes: Changes) -> None:
        super().__init__()
        self.task = task
        self.lot = lot
        self.inputs = inputs
        self.commands = commands
        self.changes = dict(changes)
        self.files = inputs.with_changes(self.changes)
        self._record = inputs.library.record
        self._refused: list[str] = []
        self._copy: PrivateCopy | None = None

    @property
    def run_tool(self) -> Tool:
        return Tool(_RUN, self.run)

    @property
    def tools(self) -> list[Tool]:
        return [Tool(_WRITE_FILE, self.write_file), Tool(_EDIT_FILE, self.edit_file), self.run_tool]

    async def write_file(self, call: ToolCall) -> ToolResult:
        path = self._require_writable(call.path())
        content = call.text("content")
        obstacle = self.files.obstacle(path)
        if obstacle:
            raise ToolError(f'"{path}" cannot be a file while "{obstacle}" exists.')
        if self._is_document(path):
            self._store_as_word(path, content)
            return ToolResult(f"Wrote {path}.")
        current = self._current_text(path)
        with _explaining_encoding_errors(current):
            data = current.rewritten(content)
        self._store(path, data)
        return ToolResult(f"Wrote {path}.")

    async def edit_file(self, call: ToolCall) -> ToolResult:
        path = existing_path(self.files, self._require_writable(call.path()))
        old = LINE_END.sub("\n", call.text("old"))
        if self._is_document(path):
            text = self.files.document(path).text
            await _require_one_occurrence(old, text, path)
            self._store_as_word(path, text.replace(old, call.text("new")))
            return ToolResult(f"Edited {path}.")
        current = self.files.decoded(path)
        if current is None:
            raise ToolError(f'"{path}" is not a text file. Change it with `run`.')
        await _require_one_occurrence(old, current.text, path)
        new = call.text("new")
        with _explaining_encoding_errors(current):
            data = current.edited(old, new)
        self._store(path, data)
        return ToolResult(f"Edited {path}.")

    async def run(self, call: ToolCall) -> ToolResult:
        command = call.text("command")
        if "\0" in command or len(command.encode()) > MAX_COMMAND_BYTES:
            raise ToolError("The command is too long or holds a NUL. Write it to a file and run that.")
        try:
            await self.commands.prove()
        except TourError:
            raise ToolError("Commands cannot run here: there is no sandbox. Use the other tools.") from None

        effect = await self.perform(call.key, command)
        text = str(effect.ran)
        forbidden = [path for path in effect.changes if not self._may_change(path)]
        lost = forbidden + effect.refused
        if lost:
            text += f"\n[changes to {some(lost)} will not be kept]"
        return ToolResult(text, seconds=effect.ran.seconds)

    def save(self, path: str, text: str) -> None:
        """Keep the encoding and line ends of a file that is there, as far as the encoding can hold the text."""
        current = self._current_text(path)
        try:
            data = current.rewritten(text)
        except UnicodeEncodeError:
            data = DecodedText(current.raw).rewritten(text)
        self._store(path, data)

    def save_converted(self, path: str, text: str, unsplit: Changes) -> None:
        """For a file that is not text. It takes no look from an earlier attempt at it. Raises CannotWrite."""
        files = self.files.with_changes({path: self.inputs.entry(path)}, unsplit)
        self._store(path, file_from_reply(text, path, self.lot, files))

    async def perform(self, key: str, command: str, *, keep_stdout: bool = False) -> Effect:
        """Run a command as a step of the journal, and take in what it changed."""
        self.files.looked_at.add(EVERYTHING)  # There is no telling what a command reads.
        execute = self._execute_keeping_stdout if keep_stdout else self._execute
        effect = await self._record.step(key, Effect, lambda: execute(command))
        self.changes.update(effect.changes)
        self._refused += effect.refused
        return effect

    def kept(self) -> tuple[Changes, tuple[str, ...]]:
        """The changes that the lot may make, and the paths of those that are dropped."""
        allowed: Changes = {}
        dropped = set(self._refused)
        for path, entry in sorted(self.changes.items()):
            if not self._is_change(path, entry):
                continue
            if self._may_change(path):
                allowed[path] = entry
            else:
                dropped.add(path)

        for path in self._clashing_paths(allowed):
            del allowed[path]
            dropped.add(path)
        return allowed, tuple(sorted(dropped))

    def _is_change(self, path: str, entry: Entry | None) -> bool:
        """The lot's reply is its deliverable even if the same file was already there."""
        if entry != self.inputs.entry(path):
            return True
        return entry is not None and path == self.lot.reply_file

    def _clashing_paths(self, changes: Changes) -> list[str]:
        """A file cannot take the place of a folder, or the reverse, that the lot may not remove."""
        result = self.inputs.with_changes(changes)
        return [path for path, entry in changes.items() if entry and result.obstacle(path)]

    async def _execute(self, command: str, stdout: IO[bytes] | None = None) -> Effect:
        if self._copy is None:
            self._copy = await self.enter_async_context(self.commands.copy())
        copy = self._copy
        ran = await self.commands.run(command, self.files, copy, stdout)
        changes, refused = await in_thread(lambda: self._collect(copy))
        return Effect(ran, changes, refused)

    async def _execute_keeping_stdout(self, command: str) -> Effect:
        with tempfile.TemporaryFile() as stdout:
            effect = await self._execute(command, stdout)
            size = stdout.seek(0, os.SEEK_END)
            if size > MAX_FILE_BYTES:
                failure = CommandResult(1, "", stopped=f"printed more than {MAX_FILE_BYTES // 10**6} MB")
                return Effect(failure, changes={}, refused=[])
            stdout.seek(0)
            return replace(effect, printed=self._record.put(stdout.read()))

    def _collect(self, copy: PrivateCopy) -> tuple[Changes, list[str]]:
        litter = Litter(self.inputs, self.lot.writable)
        return copy.collect(litter.includes)

    def _may_change(self, path: str) -> bool:
        return self.task.lets_write(self.lot, path, self.inputs.originals) and not self.inputs.target_of(path)

    def _require_writable(self, name: str) -> str:
        """The path of a text file that the lot may write. A try at a forbidden one is noted for the report."""
        path = self.files.find(name) or name
        if path.endswith("/") or path == ".":
            raise ToolError(f'"{path}" is a folder. Name a file.')
        target = self.inputs.target_of(path)
        if target:
            raise ToolError(f'"{path}" is a link. Change "{target}" instead.')
        if not self._may_change(path):
            self._refused.append(path)
            reason = "is protected" if self.task.forbids(path, self.inputs.originals) else "is not yours to change"
            raise ToolError(f'"{path}" {reason}. You may change: {some(self.lot.writes, MAX_GLOBS_SHOWN)}.')
        if self._is_document(path) and editable_text(path, self.files) is None:
            raise ToolError(f'"{path}" is not a text format. Make or change it with `run`.')
        return path

    def _is_document(self, path: str) -> bool:
        """An export that is only named .xls is text."""
        is_text = bool(self.files.entry(path)) and self.files.document(path).kind == "text"
        return format_of(path) in RENDERED and not is_text

    def _store_as_word(self, path: str, markdown: str) -> None:
        """So that a later lot, or the repair of the merged result, can mend a Word file that a reply made."""
        try:
            self._store(path, with_text(markdown, path, self.files))
        except CannotWrite as cause:
            raise ToolError(f'That text cannot be made into "{path}": {cause}.') from None

    def _current_text(self, path: str) -> DecodedText:
        """The file with its encoding. One that is missing, or is no text, counts as empty."""
        if not self.files.entry(path):
            return DecodedText()
        return self.files.decoded(path) or DecodedText()

    def _store(self, path: str, data: bytes) -> None:
        before = self.files.entry(path)
        mode = before.mode if before else NEW_FILE_MODE
        self.changes[path] = self._record.put_file(data, mode)


async def _require_one_occurrence(old: str, text: str, path: str) -> None:
    if not old or old not in text:
        near_miss = await in_thread(lambda: describe_near_miss(old, text))
        if near_miss:
            raise ToolError(f'`old` is not in "{path}", so nothing was changed. {near_miss}')
        raise ToolError(f'`old` is not in "{path}". Read the file again and copy it exactly, white space included.')
    occurrences = text.count(old)
    if occurrences > 1:
        raise ToolError(f'`old` occurs {occurrences} times in "{path}". Add lines around it until it occurs once.')


@contextmanager
def _explaining_encoding_errors(file: DecodedText) -> Iterator[None]:
    """Tell the model why its text cannot be written in the file's encoding."""
    try:
        yield
    except UnicodeEncodeError as error:
        letter = error.object[error.start]
        raise ToolError(f"The file is saved as {file.encoding}, which has no {letter!r}. Avoid it.") from None
    except ValueError as error:
        raise ToolError(f"The file cannot be edited in place, since {error}. Use write_file.") from None
