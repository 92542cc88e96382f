"""Runs a lot's mechanical criteria on its work. Each check passes, fails, or could not run."""

import errno
import re
from dataclasses import dataclass

from tour.checks.blank import is_blank, is_blank_file
from tour.checks.mechanical import BY_NAME
from tour.checks.subject import CannotRun, Fails, NothingToCheck, Subject
from tour.files.workspace import Workspace
from tour.sandbox.commands import Commands
from tour.sandbox.process import CommandResult
from tour.schema.attempt import Changes, CheckResult, CheckStatus, Work
from tour.schema.criteria import Criterion
from tour.schema.events import Doing
from tour.schema.job import Job
from tour.schema.status import LotKind
from tour.schema.text import one_line, some

EXIT_NOT_FOUND = 127
_MISSING_PROGRAM = re.compile(r"([^\s:]+): (?:command )?not found$")
_NO_SPACE = re.compile(r"no space left on device|disk quota exceeded|database or disk is full", re.IGNORECASE)
_FULL_DISK = "the disk is full; free some space, or set TMPDIR to a larger disk, and resume"


@dataclass
class Checker:
    job: Job
    inputs: Workspace
    commands: Commands
    passes_on_nothing: bool = False  # as the first release did, whose runs are audited by its rules

    def start_baselines(self) -> None:
        """Each command also runs on the untouched inputs, which need not wait for the work."""
        for command in self.job.lot.commands:
            self.commands.check(command, self.inputs)

    async def run(self, work: Work) -> tuple[CheckResult, ...]:
        files = self.inputs.with_changes(work.changes)
        results = []
        for id, criterion in self.job.lot.numbered.items():
            if criterion.check:
                results.append(await self.result_of(id, criterion, files, work))
        return tuple(results)

    async def result_of(self, id: str, criterion: Criterion, files: Workspace, work: Work) -> CheckResult:
        """One check on `files`. Its sources are this lot's inputs, and what `work` fetched."""
        status: CheckStatus = "passed"
        passed_before = None
        try:
            if criterion.command:
                result, baseline = await self._run_command(criterion.command, files)
                passed_before = baseline.passed
                detail = self._judge_command(criterion.command, result, baseline)
            elif criterion.exists:
                detail = _exists(criterion.exists, files)
            else:
                detail = await self._check_files(criterion, files, work)
        except NothingToCheck as failure:
            status = "passed" if self.passes_on_nothing else "failed"
            detail = str(failure)
        except Fails as failure:
            status = "failed"
            detail = str(failure)
        except CannotRun as cause:
            status = "not_run"
            detail = str(cause)
        return CheckResult(id=id, criterion=str(criterion), status=status, detail=detail, passed_before=passed_before)

    async def _run_command(self, command: str, files: Workspace) -> tuple[CommandResult, CommandResult]:
        await self.commands.prove()
        if self.commands.distrust:
            raise CannotRun(self.commands.distrust)
        self.commands.record.emit(Doing(lot=self.job.lot.id, what=one_line(f"check {command}", 80)))
        try:
            result = await self.commands.check(command, files)
            baseline = await self.commands.check(command, self.inputs)
        except OSError as error:
            if error.errno in (errno.ENOSPC, errno.EDQUOT):
                raise CannotRun(_FULL_DISK) from None
            raise
        if _ran_out_of_disk(result):
            raise CannotRun(_FULL_DISK)
        return result, baseline

    def _judge_command(self, command: str, result: CommandResult, baseline: CommandResult) -> str:
        if result.output.startswith("bwrap: ") and baseline.output.startswith("bwrap: "):
            raise CannotRun(f"the sandbox could not start it: {one_line(result.output)}")
        missing = _MISSING_PROGRAM.search(result.output.strip())
        if result.code == EXIT_NOT_FOUND and missing and self._is_lack_of_this_machine(missing[1], command, baseline):
            raise CannotRun(f"{missing[1]} is not found in the sandbox; put it on PATH, or its folder in `mount`")
        if not result.passed:
            raise Fails(str(result))
        return str(result)

    def _is_lack_of_this_machine(self, program: str, command: str, baseline: CommandResult) -> bool:
        """Then it is not the worker's fault, and no retry would bring it."""
        is_lots_own = "/" in program and self.job.task.lets_write(self.job.lot, program.removeprefix("./"))
        return not is_lots_own and (program in command.split() or f"{program}: " in baseline.output)

    async def _check_files(self, criterion: Criterion, files: Workspace, work: Work) -> str:
        pattern = criterion.file or self.job.lot.checked_file or ""
        names = files.select(pattern)
        if not names:
            raise Fails(f"there is no file {pattern}")
        check = BY_NAME[criterion.check]
        findings = []
        for path in names:
            document = files.document(path)
            if document.kind in ("binary", "image"):
                raise Fails(f"{path} {document.warning or 'is not a text file'}")
            subject = Subject(path, document.plain, files, self._sources(path, work), self.commands.network)
            try:
                findings.append(f"{path}: {await check(subject, criterion.value)}")
            except Fails as failure:
                raise type(failure)(f"{path}: {failure}") from None
            if document.kind == "scan" and is_blank(document.plain):
                raise NothingToCheck(f"{path} is a scan, with no text that code can read")
        # One empty file among others, such as an `__init__.py`, is no fault.
        if all(is_blank(files.document(path).plain) for path in names):
            raise NothingToCheck(f"{pattern} holds no text to check")
        return some(findings, 3)

    def _sources(self, path: str, work: Work) -> Workspace:
        """What a check of `path` may rely on: the lot's inputs and what it fetched, never its own changes."""
        if self.job.kind is LotKind.MERGE:
            return self._sources_of_the_whole(path, merged=self.inputs.with_changes(work.changes))
        if self.job.kind is LotKind.REPAIR:
            return self._sources_of_the_whole(path, merged=self.inputs)
        fetched: Changes = {name: page.entry for name, page in work.fetched.items()}
        return self.inputs.with_changes(fetched)

    def _sources_of_the_whole(self, path: str, merged: Workspace) -> Workspace:
        """It may rely on what lots computed, but not on itself, nor on a source that a lot rewrote."""
        originals: Changes = dict(self.inputs.library.snapshot(self.job.snapshot))
        return merged.with_changes({path: None}, originals)


def _ran_out_of_disk(result: CommandResult) -> bool:
    """A command may hide the error, or pass because of it. One that cleans up leaves only its message."""
    if result.left_disk_full:
        return True
    return not result.passed and _NO_SPACE.search(result.output) is not None


def _exists(pattern: str, files: Workspace) -> str:
    names = files.select(pattern)
    if not names:
        raise Fails(f"there is no file {pattern}")
    sizes = [f"{path}: {files[path].size:,} bytes" for path in names if files[path].size]
    if not sizes:
        raise Fails(f"{pattern} is empty")
    if all(is_blank_file(path, files) for path in names):
        raise NothingToCheck(f"{pattern} holds only white space or invisible characters")
    return some(sizes, 3)
