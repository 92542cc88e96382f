"""Checks a labelled case and has it ruled on, just as a run would a lot. No model ever sees a label."""

from dataclasses import dataclass
from enum import Enum
from typing import NamedTuple

from tour.checks.criteria import Checker
from tour.engine.run import Run
from tour.llm.conversation import Unfinished
from tour.schema.attempt import Attempt, Changes, CheckResult, Entry, Work
from tour.schema.cases import Case
from tour.schema.excerpts import Excerpt
from tour.schema.job import Job, ScoutStep
from tour.schema.task import Lot, Task
from tour.schema.text import fingerprint
from tour.schema.variants import Variant
from tour.verify.excerpts import SourceText
from tour.verify.scout import scout
from tour.verify.verifier import Verifier


class CaseResult(Enum):
    """What became of a case. The values are the words of calibration.json."""

    PASSED = "pass"
    FAILED = "fail"
    UNVERIFIED = "unverified"  # the verifier gave no valid verdict
    SKIPPED = "skipped"  # a mechanical check stopped it before the verifier


class JudgedCase(NamedTuple):
    case: Case
    result: CaseResult
    verdict_key: str = ""  # the keys of its calls begin with these
    scout_key: str = ""
    in_excerpts: bool = False

    @property
    def expected(self) -> CaseResult:
        return CaseResult(self.case.verdict)

    @property
    def has_verdict(self) -> bool:
        return self.result in (CaseResult.PASSED, CaseResult.FAILED)

    @property
    def is_misjudged(self) -> bool:
        return self.has_verdict and self.result is not self.expected


@dataclass
class CaseJudge:
    """Variants that would send the same request have the same key, so the later one recalls the reply."""

    run: Run
    variant: Variant
    is_alone: bool  # no other variant needs keys, so the case's own is used
    has_peers: bool  # later cases can read its system prompt from the cache

    async def judge(self, case: Case) -> JudgedCase:
        job = self._job_of(case)
        work = Work(changes={case.file: self._store(case.deliverable)})
        inputs = self.run.environment.inputs_of(job)
        checks = await Checker(job, inputs, self.run.environment.commands).run(work)
        if any(check.status != "passed" for check in checks):
            return JudgedCase(case, CaseResult.SKIPPED)

        scout_key = ""
        excerpts = None
        has_long_source = any(SourceText(path, inputs.document(path)).is_long for path in case.sources)
        if self.variant.reading == "excerpts" and has_long_source:
            scout_key = _step_key(job, "scout", self.run.grid.scout_route.name_and_effort)
            scouting = await scout(ScoutStep(job, scout_key, work), inputs, self.run.client)
            excerpts = scouting.excerpts

        key = job.key
        if not self.is_alone:
            key = _step_key(job, self.variant.role, self.variant.route.name_and_effort, scout_key)
        result = await self._rule(job, key, work, checks, excerpts)
        return JudgedCase(case, result, key, scout_key, in_excerpts=bool(excerpts))

    async def _rule(
        self, job: Job, key: str, work: Work, checks: tuple[CheckResult, ...], excerpts: tuple[Excerpt, ...] | None
    ) -> CaseResult:
        environment = self.run.environment
        verifier = Verifier(
            job,
            environment.inputs_of(job),
            self.run.client,
            environment,
            self.variant.role,
            route=self.variant.route,
            shares_system=self.has_peers,
        )
        try:
            verdict = await verifier.judge(key, work, checks, excerpts)
        except Unfinished:
            return CaseResult.UNVERIFIED
        return CaseResult.PASSED if verdict.passed else CaseResult.FAILED

    def _job_of(self, case: Case) -> Job:
        sources: Changes = {path: self._store(text) for path, text in case.sources.items()}
        lot = Lot(id=case.id, mission=case.mission, materials=list(sources), output=case.file, criteria=case.criteria)
        return Job(
            key=f"case/{case.id}",
            task=Task(goal=case.mission),
            lot=lot,
            attempt=Attempt(number=1, tier=""),
            snapshot=self.run.state.started.snapshot,
            inherited=sources,
        )

    def _store(self, text: str) -> Entry:
        return self.run.journal.put_file(text.encode(errors="replace"))


def _step_key(job: Job, role: str, *settings: str) -> str:
    """A resume with another grid must not take one model's replies for another's."""
    return f"{job.key}/{role}-{fingerprint(*settings)[:12]}"


def step_key_of(call_key: str) -> str:
    """The `verdict_key` or `scout_key` under which a variant made this call."""
    return "/".join(call_key.split("/")[:3])
