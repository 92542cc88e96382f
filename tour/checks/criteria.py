"""Runs a lot's mechanical criteria on its work. Each check passes, fails, or could not run."""

from dataclasses import dataclass

from tour.checks.blank import is_blank, is_blank_file
from tour.checks.command.check import CommandCheck
from tour.checks.mechanical import BY_NAME
from tour.checks.subject import CannotRun, Fails, NothingToCheck, Subject
from tour.checks.word_files import as_word_shows_it
from tour.checks.workbooks import as_data
from tour.documents.rendering import WORKBOOKS, format_of
from tour.files.workspace import Workspace
from tour.sandbox.commands import Commands
from tour.schema.attempt import Changes, CheckResult, CheckStatus, Work
from tour.schema.criteria import Criterion
from tour.schema.job import Job
from tour.schema.status import LotKind
from tour.schema.text import some


@dataclass
class Checker:
    job: Job
    inputs: Workspace
    commands: Commands
    passes_on_nothing: bool = False  # as the first release did, whose runs are audited by its rules

    def start_baselines(self) -> None:
        """Each command also runs on the untouched inputs, which need not wait for the work."""
        for criterion in self.job.lot.criteria:
            if criterion.command:
                self.commands.check(criterion.command, self.inputs, reports=criterion.junit or "")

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
        findings = {}
        try:
            if criterion.command:
                check = CommandCheck(criterion, self.job, self.inputs, files, self.commands)
                findings = check.findings
                detail = await check.run()
            elif criterion.exists:
                detail = _exists(criterion.exists, files)
            else:
                detail = await self._check_files(criterion, files, work)
        except NothingToCheck as failure:
            status = "passed" if self.passes_on_nothing or criterion.may_be_empty else "failed"
            detail = str(failure)
        except Fails as failure:
            status = "failed"
            detail = str(failure)
        except CannotRun as cause:
            status = "not_run"
            detail = str(cause)
        return CheckResult(id=id, criterion=str(criterion), status=status, detail=detail, **findings)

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
            if document.is_word_markdown:
                subject = as_word_shows_it(subject, criterion.check)
            elif format_of(path) in WORKBOOKS:
                subject = as_data(subject, criterion)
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
