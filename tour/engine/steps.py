"""The steps of an attempt, from data to data: the work, the checks, the scouting and the verdict."""

from dataclasses import dataclass
from typing import Protocol

from tour.checks.blank import is_blank_file
from tour.checks.criteria import Checker
from tour.checks.earlier import with_earlier_checks
from tour.delegate.script import run_script
from tour.delegate.table_worker import TableWorker
from tour.delegate.worker import delegate
from tour.files.read_ahead import read_ahead
from tour.files.workspace import Workspace
from tour.llm.client import Client
from tour.llm.faults import Unfinished
from tour.llm.prompts import draw_scans_ahead
from tour.schema.attempt import Checks, Verdict, Work
from tour.schema.excerpts import Scouting
from tour.schema.job import CheckStep, Job, ScoutStep, VerifyStep, WorkStep
from tour.schema.status import LotKind
from tour.tools.environment import Environment
from tour.verify.micro_fix import with_micro_fix
from tour.verify.scout import scout
from tour.verify.table_verifier import judge_cells
from tour.verify.verifier import Verifier


class Performer(Protocol):
    """The seam at which a step is done here, or sent to another machine."""

    @property
    def is_local(self) -> bool: ...

    async def work(self, step: WorkStep) -> Work: ...

    async def check(self, step: CheckStep) -> Checks: ...

    async def scout(self, step: ScoutStep) -> Scouting: ...

    async def verify(self, step: VerifyStep) -> Verdict: ...


@dataclass
class LocalPerformer:
    client: Client
    environment: Environment
    checks_here: bool = True  # whether this same process will run the checks on its work
    is_local = True

    async def work(self, step: WorkStep) -> Work:
        job = step.job
        await self._read_ahead(job)
        await self._draw_ahead(job)
        if self.checks_here:
            Checker(job, self.environment.inputs_of(job), self.environment.commands).start_baselines()
        inputs = self.environment.inputs_of(job)
        if job.lot.script:
            work = await run_script(job, inputs, self.environment)
        elif job.lot.columns:
            work = await TableWorker(step, inputs, self.client, self.environment).work()
        else:
            work = await delegate(job, step.rejected, inputs, self.client, self.environment)
        await read_ahead(inputs.with_changes(work.changes), work.changes)
        fault = work.fault or _emptiness(work, job, inputs)
        looked_at = set(inputs.looked_at)
        if step.rejected:  # a retry is shown the rejected work, so it depends on all that did
            looked_at.update(step.rejected.work.looked_at)
        if step.carried:
            looked_at.update(step.carried.looked_at)
        return work.model_copy(update={"fault": fault, "looked_at": tuple(sorted(looked_at))})

    async def check(self, step: CheckStep) -> Checks:
        await self._read_ahead(step.job, step.work)
        checker = Checker(step.job, self.environment.inputs_of(step.job), self.environment.commands)
        checker.start_baselines()
        return await with_earlier_checks(await checker.run(step.work), checker, step.work)

    async def scout(self, step: ScoutStep) -> Scouting:
        await self._read_ahead(step.job, step.work)
        return await scout(step, self.environment.inputs_of(step.job), self.client)

    async def verify(self, step: VerifyStep) -> Verdict:
        job = step.job
        await self._read_ahead(job, step.work)
        await self._draw_ahead(job)
        if job.lot.columns:
            return await judge_cells(step, self.client, self.environment)
        inputs = self.environment.inputs_of(job)
        verifier = Verifier(job, inputs, self.client, self.environment, step.role)
        try:
            verdict = await verifier.judge(step.key, step.work, step.checks, step.excerpts)
        except Unfinished as cause:
            return Verdict(fault=f"No valid verdict: {cause}.")
        fixed_work = None
        # The merged result has no files of its own to fix: that is its repair's job.
        if verdict.micro_fix and not verdict.passed and job.kind is not LotKind.MERGE:
            fixed_work = with_micro_fix(verdict.micro_fix, step.work, inputs)
        if fixed_work:
            fixed_work = fixed_work.model_copy(update={"fault": _emptiness(fixed_work, job, inputs)})
        return verdict.model_copy(update={"fixed_work": fixed_work, "looked_at": tuple(sorted(inputs.looked_at))})

    async def _read_ahead(self, job: Job, work: Work | None = None) -> None:
        """The files that lots have made. Those of the snapshot were read when it was taken."""
        inputs = self.environment.inputs_of(job)
        await read_ahead(inputs, job.inherited)
        if work:
            await read_ahead(inputs.with_changes(work.changes), work.changes)

    async def _draw_ahead(self, job: Job) -> None:
        await draw_scans_ahead(self.environment.inputs_of(job), [*job.shared, *job.lot.materials, *job.handed])


def _emptiness(work: Work, job: Job, inputs: Workspace) -> str:
    """Why the work is no deliverable at all, if it is none."""
    if work.table:  # what is missing there is disputed, cell by cell
        return ""
    if job.piece and is_blank_file(job.piece.file, inputs) and any(work.changes.values()):
        return ""  # the piece itself shows nothing, as a comment above the first heading does
    lot = job.lot
    files = inputs.with_changes(work.changes)
    if lot.reply_file:
        if work.changes.get(lot.reply_file) and not is_blank_file(lot.reply_file, files):
            return ""
        return f"The deliverable {lot.reply_file} is empty."
    changed = [path for path, entry in work.changes.items() if inputs.entry(path) != entry]
    if not changed:
        return "The deliverable is empty: no file that the lot may write was changed."
    if all(_only_seems_written(path, files) for path in changed):
        return "The deliverable is empty: its files hold only white space or invisible characters."
    return ""


def _only_seems_written(path: str, files: Workspace) -> bool:
    """To delete a file, or to make one of no bytes, can be the very job."""
    entry = files.entry(path)
    return entry is not None and entry.size > 0 and is_blank_file(path, files)
