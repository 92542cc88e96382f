"""Runs a lot's mechanical criteria."""

import re
from dataclasses import dataclass

from tour.checks.mechanical import BY_NAME
from tour.checks.subject import CannotRun, Fails, Subject
from tour.files.workspace import Workspace
from tour.sandbox.commands import Commands
from tour.sandbox.process import CommandResult
from tour.schema.attempt import CheckResult, Job, Work
from tour.schema.events import Doing
from tour.schema.task import DONE, REPAIR, Criterion
from tour.schema.text import one_line, some

NOT_FOUND = 127


@dataclass
class Checker:
    job: Job
    inputs: Workspace
    commands: Commands

    def start_baselines(self) -> None:
        """Commands run on the untouched inputs while the worker works."""
        for command in self.job.lot.commands:
            self.commands.check(command, self.inputs)

    async def run(self, work: Work) -> tuple[CheckResult, ...]:
        files = self.inputs.with_changes(work.changes)
        criteria = self.job.lot.numbered.items()
        return tuple([await self._result(id, criterion, files, work) for id, criterion in criteria if criterion.check])

    async def _result(self, id: str, criterion: Criterion, files: Workspace, work: Work) -> CheckResult:
        status, before = "passed", None
        try:
            if criterion.command:
                ran, baseline = await self._run(criterion.command, files)
                before = baseline.passed
                detail = self._judge(criterion.command, ran, baseline)
            elif criterion.exists:
                detail = _exists(criterion.exists, files)
            else:
                detail = await self._read(criterion, files, work)
        except Fails as failure:
            status, detail = "failed", str(failure)
        except CannotRun as cause:
            status, detail = "not_run", str(cause)
        return CheckResult(id=id, criterion=str(criterion), status=status, detail=detail, passed_before=before)  # type: ignore[arg-type]

    async def _run(self, command: str, files: Workspace) -> tuple[CommandResult, CommandResult]:
        await self.commands.prove()
        if self.commands.distrust:
            raise CannotRun(self.commands.distrust)
        self.commands.record.emit(Doing(lot=self.job.lot.id, what=one_line(f"check {command}", 80)))
        return await self.commands.check(command, files), await self.commands.check(command, self.inputs)

    def _judge(self, command: str, ran: CommandResult, baseline: CommandResult) -> str:
        if ran.output.startswith("bwrap: ") and baseline.output.startswith("bwrap: "):
            raise CannotRun(f"the sandbox could not start it: {one_line(ran.output)}")
        missing = re.findall(r"([^\s:]+): (?:command )?not found$", ran.output.strip()) if ran.code == NOT_FOUND else []
        # A program that this machine lacks is not the worker's fault, and no retry would bring it.
        for name in missing:
            its_own = "/" in name and self.job.task.lets_write(self.job.lot, name.removeprefix("./"))
            if not its_own and (name in command.split() or f"{name}: " in baseline.output):
                raise CannotRun(f"{name} is not found in the sandbox; put it on PATH, or its folder in `mount`")
        if not ran.passed:
            raise Fails(str(ran))
        return str(ran)

    async def _read(self, criterion: Criterion, files: Workspace, work: Work) -> str:
        pattern = criterion.file or self.job.lot.checked_file or ""
        if not (names := files.select(pattern)):
            raise Fails(f"there is no file {pattern}")
        findings = []
        for path in names:
            document = files.document(path)
            if document.kind in ("binary", "image"):
                raise Fails(f"{path} {document.warning or 'is not a text file'}")
            subject = Subject(path, document.plain, files, self._sources(path, work), self.commands.network)
            try:
                findings.append(f"{path}: {await BY_NAME[criterion.check](subject, criterion.value)}")
            except Fails as failure:
                raise Fails(f"{path}: {failure}") from None
        return some(findings, 3)

    def _sources(self, path: str, work: Work) -> Workspace:
        """What a check may rely on: the lot's inputs and what it fetched, never its own changes."""
        fetched = {name: each.entry for name, each in work.fetched.items()}
        if self.job.lot.id not in (DONE, REPAIR):
            return self.inputs.with_changes(dict(fetched))
        # The merged result may rely on what lots computed, but not on itself, nor on a source that a lot rewrote.
        original = self.inputs.library.snapshot(self.job.snapshot)
        return self.inputs.with_changes(work.changes if self.job.lot.id == DONE else {}, {path: None}, dict(original))


def _exists(pattern: str, files: Workspace) -> str:
    names = files.select(pattern)
    if not (full := [path for path in names if files[path].size]):
        raise Fails(f"{pattern} is empty" if names else f"there is no file {pattern}")
    return some([f"{path}: {files[path].size:,} bytes" for path in full], 3)
