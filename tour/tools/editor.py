"""The tools that change a private workspace, and what is kept of those changes."""

import tempfile
from collections.abc import Callable
from contextlib import AsyncExitStack
from dataclasses import dataclass
from functools import partial
from typing import IO

from tour.documents.rendering import RENDERED, format_of
from tour.files.snapshot import CACHES, MAX_FILE_BYTES, ignore_rules, is_ignored
from tour.files.workspace import EVERYTHING, Workspace
from tour.sandbox.commands import Commands
from tour.sandbox.copies import PrivateCopy
from tour.sandbox.process import CommandResult
from tour.schema import paths
from tour.schema.attempt import Changes
from tour.schema.encoding import LINE_END, DecodedText, decode
from tour.schema.errors import TourError
from tour.schema.task import Lot, Task
from tour.schema.text import some
from tour.threads import in_thread
from tour.tools.tool import Tool, ToolCall, ToolError, ToolResult, define, existing

MAX_COMMAND_BYTES = 100_000
_is_leftover = paths.named_like("*.pyc", "*.egg-info", ".coverage", ".coverage.*")
_WRITE_FILE = define("write_file", "Create a text file, or replace all of it.", "path", "content")
_EDIT_FILE = define("edit_file", "Replace `old`, which must occur exactly once, with `new`.", "path", "old", "new")
_RUN = define("run", "Run a shell command at the root of a private copy. Gives the exit code and output.", "command")


@dataclass(frozen=True)
class Effect:
    ran: CommandResult
    changes: Changes
    refused: list[str]
    printed: str = ""  # the hash of its standard output, where that is kept apart


class Editor(AsyncExitStack):
    """`files` always shows the inputs under `changes`. A folder is made only for the first command."""

    def __init__(self, task: Task, lot: Lot, inputs: Workspace, commands: Commands, changes: Changes) -> None:
        super().__init__()
        self.task, self.lot, self.inputs, self.commands = task, lot, inputs, commands
        self.changes = dict(changes)
        self.files = inputs.with_changes(self.changes)
        self.run_tool = Tool(_RUN, self.run)
        self.tools = [Tool(_WRITE_FILE, self.write_file), Tool(_EDIT_FILE, self.edit_file), self.run_tool]
        self._record = inputs.library.record
        self._refused: list[str] = []
        self._copy: PrivateCopy | None = None

    def kept(self) -> tuple[Changes, tuple[str, ...]]:
        """The changes that the lot may make, and the paths of those that are dropped."""
        real = {
            path: entry
            for path, entry in sorted(self.changes.items())
            if entry != self.inputs.entry(path) or (entry and path == self.lot.reply_file)
        }
        allowed = {path: entry for path, entry in real.items() if self._may_change(path)}
        # A file cannot take the place of a folder, or the reverse, that the lot may not remove.
        after = self.inputs.with_changes(allowed)
        clashing = {path for path, entry in allowed.items() if entry and after.obstacle(path)}
        allowed = {path: entry for path, entry in allowed.items() if path not in clashing}
        return allowed, tuple(sorted({*self._refused, *(real.keys() - allowed.keys())}))

    def save(self, path: str, text: str) -> None:
        """Keep the encoding and line ends of a file that is there, as far as the encoding can hold the text."""
        saved = self._as_saved(path)
        try:
            self._store(path, saved.rewritten(text))
        except UnicodeEncodeError:
            self._store(path, DecodedText(saved.raw).rewritten(text))

    async def write_file(self, call: ToolCall) -> ToolResult:
        path, content = self._writable(call), call.text("content")
        if obstacle := self.files.obstacle(path):
            raise ToolError(f'"{path}" cannot be a file while "{obstacle}" exists.')
        saved = self._as_saved(path)
        self._store(path, self._encoded(saved, None, content))
        return ToolResult(f"Wrote {path}.")

    async def edit_file(self, call: ToolCall) -> ToolResult:
        path, old = existing(self.files, self._writable(call)), LINE_END.sub("\n", call.text("old"))
        if (saved := decode(self.files.read(path))) is None:
            raise ToolError(f'"{path}" is not a text file. Change it with `run`.')
        found = saved.text.count(old) if old else 0
        if not found:
            raise ToolError(f'`old` is not in "{path}". Read the file again and copy it exactly, white space included.')
        if found > 1:
            raise ToolError(f'`old` occurs {found} times in "{path}". Add lines around it until it occurs once.')
        self._store(path, self._encoded(saved, old, call.text("new")))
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
        lost = [path for path in effect.changes if not self._may_change(path)] + effect.refused
        note = f"\n[changes to {some(lost)} will not be kept]" if lost else ""
        return ToolResult(f"{effect.ran}{note}", seconds=effect.ran.seconds)

    async def perform(self, key: str, command: str, *, keep_stdout: bool = False) -> Effect:
        """Run a command as a step, and take in what it changed."""

        async def run(stdout: IO[bytes] | None) -> Effect:
            copy = self._copy = self._copy or await self.enter_async_context(self.commands.copy())
            ran = await self.commands.run(command, self.files, copy, stdout)
            changes, refused = await in_thread(lambda: copy.collect(self._litter()))
            return Effect(ran, changes, refused)

        async def run_apart() -> Effect:
            with tempfile.TemporaryFile() as stdout:
                effect = await run(stdout)
                if stdout.seek(0, 2) > MAX_FILE_BYTES:
                    return Effect(
                        CommandResult(1, "", stopped=f"printed more than {MAX_FILE_BYTES // 10**6} MB"), {}, []
                    )
                stdout.seek(0)
                return Effect(effect.ran, effect.changes, effect.refused, self._record.put(stdout.read()))

        self.files.looked_at.add(EVERYTHING)
        effect = await self._record.step(key, Effect, run_apart if keep_stdout else lambda: run(None))
        self.changes.update(effect.changes)
        self._refused += effect.refused
        return effect

    def _litter(self) -> Callable[[str], bool]:
        """Tells what commands leave about: caches, and ignored files that the lot does not ask for."""
        names = sorted(self.inputs.select("**/.gitignore"), key=len)
        rules = [(name.removesuffix(".gitignore"), ignore_rules(self.inputs.read(name))) for name in names]
        ignored = partial(is_ignored, rules=rules)
        wanted = [pattern for pattern in self.lot.writable if ignored(pattern.replace("**", "x").replace("*", "x"))]

        def is_litter(path: str) -> bool:
            name = path.rstrip("/").rpartition("/")[2]
            if name in CACHES or _is_leftover(name) or self.commands.is_mounted(path):
                return True
            return ignored(path) and not any(paths.may_overlap(pattern, path) for pattern in wanted)

        return is_litter

    def _may_change(self, path: str) -> bool:
        return self.task.lets_write(self.lot, path) and not self.inputs.target_of(path)

    def _writable(self, call: ToolCall) -> str:
        path = call.path()
        path = self.files.find(path) or path
        if path.endswith("/") or path == ".":
            raise ToolError(f'"{path}" is a folder. Name a file.')
        if target := self.inputs.target_of(path):
            raise ToolError(f'"{path}" is a link. Change "{target}" instead.')
        if not self._may_change(path):
            self._refused.append(path)
            why = "is protected" if self.task.forbids(path) else "is not yours to change"
            raise ToolError(f'"{path}" {why}. You may change: {some(self.lot.writes, 30)}.')
        if format_of(path) in RENDERED:
            raise ToolError(f'"{path}" is not a text format. Make or change it with `run`.')
        return path

    def _as_saved(self, path: str) -> DecodedText:
        return (decode(self.files.read(path)) if self.files.entry(path) else None) or DecodedText()

    def _encoded(self, saved: DecodedText, old: str | None, new: str) -> bytes:
        try:
            return saved.rewritten(new) if old is None else saved.edited(old, new)
        except UnicodeEncodeError as error:
            letter = error.object[error.start]
            raise ToolError(f"The file is saved as {saved.encoding}, which has no {letter!r}. Avoid it.") from None
        except ValueError as error:
            raise ToolError(f"The file cannot be edited in place, since {error}. Use write_file.") from None

    def _store(self, path: str, data: bytes) -> None:
        before = self.files.entry(path)
        self.changes[path] = self._record.put_file(data, before.mode if before else 0o644)
