"""Runs a check's command, and tells a fault of this machine from a failure of the work."""

import errno
import re
from dataclasses import dataclass

from tour.checks.subject import CannotRun
from tour.files.workspace import Workspace
from tour.sandbox.commands import Commands
from tour.sandbox.process import CommandResult
from tour.schema.events import Doing
from tour.schema.job import Job
from tour.schema.text import one_line

_NO_SPACE = re.compile(r"no space left on device|disk quota exceeded|database or disk is full", re.IGNORECASE)
_FULL_DISK = "the disk is full; free some space, or set TMPDIR to a larger disk, and resume"


@dataclass
class CommandRunner:
    """Its methods raise CannotRun where no retry of the work would help."""

    command: str
    reports: str  # the glob of its test reports, if they are wanted
    job: Job
    commands: Commands

    async def prepare(self) -> None:
        await self.commands.prove()
        if self.commands.distrust:
            raise CannotRun(self.commands.distrust)
        self.commands.record.emit(Doing(lot=self.job.lot.id, what=one_line(f"check {self.command}", 80)))

    async def run(self, files: Workspace, *, again: bool = False) -> CommandResult:
        result = await self.run_baseline(files, again=again)
        if _ran_out_of_disk(result):
            raise CannotRun(_FULL_DISK)
        if result.obstacle:
            raise CannotRun(result.obstacle)
        return result

    async def run_baseline(self, files: Workspace, *, again: bool = False) -> CommandResult:
        """What the command says of the disk there may be the very bug that is to be mended."""
        try:
            return await self.commands.check(self.command, files, reports=self.reports, again=again)
        except OSError as error:
            if error.errno in (errno.ENOSPC, errno.EDQUOT):
                raise CannotRun(_FULL_DISK) from None
            raise

    def require_start(self, result: CommandResult, baseline: CommandResult) -> None:
        if result.output.startswith("bwrap: ") and baseline.output.startswith("bwrap: "):
            raise CannotRun(f"the sandbox could not start it: {one_line(result.output)}")
        program = result.missing_program
        if program and self._is_lack_of_this_machine(program, baseline):
            raise CannotRun(f"{program} is not found in the sandbox; put it on PATH, or its folder in `mount`")

    def _is_lack_of_this_machine(self, program: str, baseline: CommandResult) -> bool:
        """Then it is not the worker's fault, and no retry would bring it."""
        is_lots_own = "/" in program and self.job.task.lets_write(self.job.lot, program.removeprefix("./"))
        return not is_lots_own and (program in self.command.split() or f"{program}: " in baseline.output)


def _ran_out_of_disk(result: CommandResult) -> bool:
    """A command may hide the error, or pass because of it. One that cleans up leaves only its message."""
    if result.left_disk_full:
        return True
    return not result.passed and _NO_SPACE.search(result.output) is not None
