"""One attempt, from data to data: the work, the checks, the verdict and perhaps a micro-fix."""

from dataclasses import dataclass

from tour.checks.criteria import Checker
from tour.delegate.script import run_script
from tour.delegate.worker import work as delegate
from tour.files.workspace import Workspace
from tour.llm.client import Client
from tour.llm.conversation import Unfinished
from tour.schema.attempt import Job, MicroFix, Outcome, Work
from tour.schema.task import DONE
from tour.tools.environment import Environment
from tour.verify.micro_fix import with_micro_fix
from tour.verify.verifier import Verifier


async def perform(job: Job, client: Client, environment: Environment) -> Outcome:
    inputs = environment.inputs_of(job)
    examiner = _Examiner(
        job, inputs, Checker(job, inputs, environment.commands), Verifier(job, inputs, client, environment)
    )
    examiner.checker.start_baselines()
    work = job.work or await (
        run_script(job, inputs, environment) if job.lot.script else delegate(job, inputs, client, environment)
    )
    outcome = await examiner.examine_and_fix(work)
    earlier = job.previous.work.looked_at if job.previous else ()
    looked_at = tuple(sorted({*inputs.looked_at, *work.looked_at, *earlier}))
    return outcome.model_copy(update={"work": outcome.work.model_copy(update={"looked_at": looked_at})})


@dataclass
class _Examiner:
    job: Job
    inputs: Workspace
    checker: Checker
    verifier: Verifier

    async def examine_and_fix(self, work: Work) -> Outcome:
        key = f"{self.job.key}/verify{self.job.verification}"
        first, fix = await self._examine(key, work)
        fixed = with_micro_fix(fix, work, self.inputs) if fix and self.job.lot.id != DONE else None
        if not fixed:
            return first
        second, _ = await self._examine(f"{key}/fixed", fixed)
        if second.status != "verified":
            return first.model_copy(update={"micro_fix": fix})
        answered = tuple(ruling for ruling in first.rulings if not ruling.passed)
        return second.model_copy(update={"micro_fix": fix, "fixed_rulings": answered})

    async def _examine(self, key: str, work: Work) -> tuple[Outcome, MicroFix | None]:
        if reason := work.fault or self._emptiness(work):
            return Outcome(status="rejected", work=work, reason=reason), None
        checks = await self.checker.run(work)
        if any(check.status == "failed" for check in checks):
            return Outcome(status="rejected", work=work, checks=checks), None
        if not_run := [f"{check.id} could not run: {check.detail}" for check in checks if check.status == "not_run"]:
            return Outcome(status="unverified", work=work, checks=checks, reason="; ".join(not_run)), None
        if not self.job.task.needs_verifier(self.job.lot):
            return Outcome(status="verified", work=work, checks=checks), None
        try:
            verdict = await self.verifier.judge(key, work, checks)
        except Unfinished as cause:
            return Outcome(status="unverified", work=work, checks=checks, reason=f"No valid verdict: {cause}."), None
        if verdict.passed:
            return Outcome(status="verified", work=work, checks=checks, rulings=verdict.rulings), None
        return Outcome(status="rejected", work=work, checks=checks, rulings=verdict.rulings), verdict.micro_fix

    def _emptiness(self, work: Work) -> str:
        lot, files = self.job.lot, self.inputs.with_changes(work.changes)
        if lot.id == DONE:
            return ""
        if (path := lot.reply_file) and not (work.changes.get(path) and _has_content(files, path)):
            return f"The deliverable {path} is empty."
        changed = any(self.inputs.entry(path) != entry for path, entry in work.changes.items())
        return "" if path or changed else "The deliverable is empty: no file that the lot may write was changed."


def _has_content(files: Workspace, path: str) -> bool:
    document = files.document(path)
    return document.kind != "text" or bool(document.text.strip())
