"""Runs the checks of earlier lots again, on the files that a later lot has changed.

Otherwise a file could be delivered as verified although the checks that it was made for no longer pass.
"""

from collections.abc import AsyncIterator
from dataclasses import replace

from tour.checks.command.negation import is_undone_by
from tour.checks.criteria import Checker
from tour.files.workspace import Workspace
from tour.schema import paths
from tour.schema.attempt import CheckResult, Checks, Work
from tour.schema.criteria import Criterion
from tour.schema.job import EarlierLot, Job
from tour.schema.status import LotKind

_SETTLED = "a table's cells are settled"


async def with_earlier_checks(own: tuple[CheckResult, ...], checker: Checker, work: Work) -> Checks:
    """`own` are the results of the lot's own checks."""
    job = checker.job
    if any(result.status == "failed" for result in own):
        return Checks(results=own)
    results = list(own)
    waived = []
    for earlier in job.earlier_lots:
        async for result in _results_of(earlier, checker, work):
            if result.status != "passed" and job.may_break_earlier_checks:
                waived.append(result)
            else:
                results.append(result)
    return Checks(results=tuple(results), waived=tuple(waived))


async def _results_of(earlier: EarlierLot, checker: Checker, work: Work) -> AsyncIterator[CheckResult]:
    """A check that was broken before this lot began is left out: that was another lot's doing."""
    job = checker.job
    if earlier.lot.for_each:  # code joined its file, and its criteria are about the parts
        if earlier.lot.columns and any(path in work.changes for path in earlier.files):
            detail = f"{earlier.files[0]} was changed, so its cells are no longer those that were verified"
            yield CheckResult(id=f"{earlier.lot.id}.cells", criterion=_SETTLED, status="failed", detail=detail)
        return
    earlier_job = replace(job, lot=earlier.lot, kind=LotKind.PLANNED, inherited=earlier.inherited, earlier_lots=())
    earlier_inputs = Workspace(checker.inputs.library, job.snapshot, earlier.inherited)
    earlier_work = Work(fetched=earlier.fetched)
    changed = checker.inputs.with_changes(work.changes)
    for number, written in earlier.lot.numbered.items():
        if not _is_affected(written, earlier, job, work):
            continue
        criterion = written.model_copy(update={"fails_before": False})  # that was proved, on the code before its lot
        id = f"{earlier.lot.id}.{number}"
        # A command has no sources, and is compared with this lot's inputs.
        runner = checker if criterion.command else Checker(earlier_job, earlier_inputs, checker.commands)
        result = await runner.result_of(id, criterion, changed, earlier_work)
        if result.status == "failed":
            before = await runner.result_of(id, criterion, checker.inputs, earlier_work)
            if before.status == "failed":
                continue
        yield result


def _is_affected(criterion: Criterion, earlier: EarlierLot, job: Job, work: Work) -> bool:
    if not criterion.check:
        return False
    if criterion.links:  # any file may be where a link leads
        return True
    if not criterion.command:
        checked = criterion.named_file or earlier.lot.checked_file or ""
        return any(paths.matches(checked, path) for path in work.changes)
    if job.may_break_earlier_checks:  # every command runs on the merged result anyway
        return False
    # A test that was written to fail, as `! X`, is meant to be undone by the lot that makes `X` pass.
    if any(is_undone_by(criterion, command) for command in job.lot.commands):
        return False
    is_own = any(_covers(own, criterion) for own in job.lot.criteria)
    return not is_own and any(path in work.changes for path in earlier.files)


def _covers(own: Criterion, earlier: Criterion) -> bool:
    """An exit code alone would not show that a test has vanished."""
    return own.command == earlier.command and (not earlier.junit or own.junit == earlier.junit)
