"""Runs a task's commands on the untouched files, and says what would make correct work fail.

A command that merely fails is no obstacle: making it pass may be the very job.
"""

import asyncio
import os
import posixpath
import shlex
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from tour.concurrency import gather_limited
from tour.files.workspace import Workspace
from tour.preflight.lacking import Lack, LackFinder
from tour.preflight.programs import lookup_command, own_path_folders, programs_of
from tour.sandbox import manifests
from tour.sandbox.commands import Commands
from tour.sandbox.process import CommandResult
from tour.schema import paths
from tour.schema.criteria import Criterion
from tour.schema.errors import Problem
from tour.schema.task import Lot, Task
from tour.schema.text import one_line
from tour.threads import in_thread

_AT_ONCE = 4
_MAX_COMMAND_CHARACTERS = 80
_ONLY_IN_BASH = ("source", "[[", "pushd", "popd", "shopt", "declare")


@dataclass
class Findings:
    results: dict[str, CommandResult] = field(default_factory=dict)  # by command
    obstacles: list[Problem] = field(default_factory=list)


@dataclass
class Preflight:
    """`writers` are all the lots of the plan, as far as it is known; None before there is one."""

    task: Task
    writers: list[Lot] | None
    files: Workspace
    commands: Commands

    async def run(self, lots: Iterable[Lot], done: Iterable[Criterion]) -> Findings:
        """Tries the commands of `lots` and `done`. Those of a family that has no members yet are only looked at."""
        criteria = list(done)
        not_run = []
        for lot in lots:
            not_run.append(lot.script)
            if lot.for_each:
                not_run += lot.commands
            else:
                criteria += lot.criteria
        to_run = {criterion.command: criterion for criterion in criteria if criterion.command}

        setup_obstacles = await self._try_setup()
        if setup_obstacles:
            return Findings(obstacles=setup_obstacles)
        results = await gather_limited(map(self._result_of, to_run.values()), _AT_ONCE)
        findings = Findings(results=dict(zip(to_run, results, strict=True)))
        missing = await self._missing_programs([*to_run, *not_run], findings.results)
        for program, command in missing.items():
            findings.obstacles.append(self._missing_program(program, command))
        for command, result in findings.results.items():
            if not result.passed and command not in missing.values():
                lacks = await self._lacks_of(command, result)
                findings.obstacles += [_lacking_file(lack, f"`{_short(command)}`") for lack in lacks]
        return findings

    async def _result_of(self, criterion: Criterion) -> CommandResult:
        assert criterion.command
        return await asyncio.shield(self.commands.check(criterion.command, self.files, reports=criterion.junit or ""))

    async def _try_setup(self) -> list[Problem]:
        result = await self.commands.set_up(self.files)
        if result is None or result.passed:
            return []
        lacks = await in_thread(lambda: self._finder.named_by(self.task.setup, result.output))
        obstacles = [self.commands.setup_failure(result)]
        return obstacles + [_lacking_file(lack, "`setup`") for lack in lacks if not self._is_lots_own(lack.path)]

    async def _missing_programs(self, commands: list[str], results: dict[str, CommandResult]) -> dict[str, str]:
        """Each with a command that needs it."""
        needed = {program: command for command in commands for program in programs_of(command)}
        missing = {}
        if needed:
            lookup = await self.commands.check(lookup_command(list(needed)), self.files)
            missing = {program: needed[program] for program in lookup.output.split() if program in needed}
        for command, result in results.items():
            if result.missing_program:
                missing[result.missing_program] = command
        return {program: command for program, command in missing.items() if not self._may_be_written(program, command)}

    def _may_be_written(self, program: str, command: str) -> bool:
        """A lot may write a program that is sought in the root. With a `setup`, it may add any as a dependency."""
        if program in _ONLY_IN_BASH:
            return False
        if "/" in program:
            path = posixpath.normpath(paths.from_root(program, paths.from_disk(self.commands.root)))
            is_left_out = not self.files.entry(path) and os.path.lexists(self.commands.root / paths.on_disk(path))
            if not program.startswith("/") and not is_left_out and self._lets_write(path):
                return True
        elif any(self._lets_write(f"{folder}/{program}") for folder in own_path_folders(command, self.task.env)):
            return True
        if not self.task.setup:
            return False
        present = [path for path in self.files.all() if manifests.is_manifest(path, self.task.setup)]
        return any(map(self._lets_write, present or manifests.USUAL_NAMES))

    def _lets_write(self, path: str) -> bool:
        if self.writers is None:
            return not self.task.forbids(path)
        return any(self.task.lets_write(lot, path) for lot in self.writers)

    def _missing_program(self, program: str, command: str) -> Problem:
        message = f"{program} is not found in the sandbox, and `{_short(command)}` needs it"
        if program in _ONLY_IN_BASH:
            return Problem(message, "commands run in `sh`, so write `.` for `source`, or use `bash -c '...'`")
        lacks = self._finder.named_by("", f"{program}: not found")
        if lacks:
            return Problem(message, _how_to_provide(lacks[0]))
        return Problem(message, "install it and put it on PATH, or have the task's `setup` install it")

    async def _lacks_of(self, command: str, result: CommandResult) -> list[Lack]:
        named = await in_thread(lambda: self._finder.named_by(command, result.output))
        lacks = [lack for lack in named if not self._is_lots_own(lack.path)]
        if not lacks:
            return []
        # A report or a build folder that the user has from an earlier day may be what the command itself writes.
        async with self.commands.copy() as copy:
            await self.commands.run(command, self.files, copy)
            return [lack for lack in lacks if not os.path.lexists(copy.folder / paths.on_disk(lack.path))]

    def _is_lots_own(self, path: str) -> bool:
        """Whether a lot is meant to write it. A wide glob such as `src/**` does not say so."""
        patterns = [pattern for lot in self.writers or [] for pattern in lot.writable]
        return any(f"{paths.fixed_start(pattern)}/".startswith(f"{path}/") for pattern in patterns)

    @cached_property
    def _finder(self) -> LackFinder:
        return LackFinder(self.commands.root, self.commands.paths_in_copy(self.files))


def one_of_each_family(lots: list[Lot], families: Iterable[Sequence[str]]) -> list[Lot]:
    """The members' commands differ only in a file's name, so the first stands for the others."""
    at_hand = {lot.id for lot in lots}
    passed_over: set[str] = set()
    for members in families:
        passed_over.update([id for id in members if id in at_hand][1:])
    return [lot for lot in lots if lot.id not in passed_over]


def _lacking_file(lack: Lack, subject: str) -> Problem:
    reason = "is ignored" if lack.is_ignored else "is not among the materials"
    message = f"{subject} fails and names {lack.path}, which {reason}, so the private copy lacks it"
    return Problem(message, _how_to_provide(lack))


def _how_to_provide(lack: Lack) -> str:
    way = f"add {lack.path} to the task's `mount`"
    if "**" not in lack.path:
        way += f", or pass --mount {shlex.quote(lack.path)}"
    return f"{way}; commands, and so models, can then read it"


def _short(command: str) -> str:
    return one_line(command, _MAX_COMMAND_CHARACTERS)
