"""Checks a labelled case and has it ruled on, just as a run would a lot. No model ever sees a label."""

from dataclasses import dataclass
from enum import Enum
from typing import NamedTuple

from tour.checks.criteria import Checker
from tour.engine.run import Run
from tour.llm.faults import Unfinished
from tour.measure.calibration_cells import as_table
from tour.schema.attempt import Attempt, Changes, CheckResult, Entry, Work
from tour.schema.cases import Case
from tour.schema.excerpts import Excerpt
from tour.schema.job import Job, ScoutStep, VerifyStep
from tour.schema.task import Lot, Task
from tour.schema.text import fingerprint
from tour.schema.variants import Variant
from tour.tables.items import QuoteNotFound
from tour.verify.cell_notes import source_of
from tour.verify.excerpts import SourceText
from tour.verify.scout import scout
from tour.verify.table_verifier import TableVerifier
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
        if case.cell:
            return await self._judge_cell(case, job)
        work = Work(changes={case.file: self._store(case.deliverable)})
        inputs = self.run.environment.inputs_of(job)
        checks = await Checker(job, inputs, self.run.environment.commands).run(work)
        if any(check.status != "passed" for check in checks):
            return JudgedCase(case, CaseResult.SKIPPED)

        has_long_source = any(SourceText(path, inputs.document(path)).is_long for path in case.sources)
        scout_key, excerpts = await self._scout(job, work, (), has_long_source)
        key = self._verdict_key(job, scout_key)
        result = await self._rule(job, key, work, checks, excerpts)
        return JudgedCase(case, result, key, scout_key, in_excerpts=bool(excerpts))

    async def _judge_cell(self, case: Case, job: Job) -> JudgedCase:
        environment = self.run.environment
        try:
            job, item, work = as_table(case, job, environment.inputs_of(job))
        except QuoteNotFound:
            return JudgedCase(case, CaseResult.SKIPPED)
        items = (item.name,)
        scout_key, excerpts = await self._scout(job, work, items, source_of(item).is_long)
        key = self._verdict_key(job, scout_key)
        step = VerifyStep(job, key, work, (), self.variant.role, excerpts, items)
        verdict = await TableVerifier(step, self.run.client, environment, self.variant.route).judge()
        result = CaseResult.FAILED if verdict.disputes else CaseResult.PASSED
        if not verdict.ruled:
            result = CaseResult.UNVERIFIED
        return JudgedCase(case, result, key, scout_key, in_excerpts=bool(excerpts))

    async def _scout(
        self, job: Job, work: Work, items: tuple[str, ...], has_long_source: bool
    ) -> tuple[str, tuple[Excerpt, ...] | None]:
        """The scout's key and its excerpts, if one is needed."""
        if self.variant.reading != "excerpts" or not has_long_source:
            return "", None
        key = _step_key(job, "scout", self.run.grid.scout_route.name_and_effort)
        scouting = await scout(ScoutStep(job, key, work, items), self.run.environment.inputs_of(job), self.run.client)
        return key, scouting.excerpts

    def _verdict_key(self, job: Job, scout_key: str) -> str:
        if self.is_alone:
            return job.key
        return _step_key(job, self.variant.role, self.variant.route.name_and_effort, scout_key)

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
        lot = Lot(
            id=case.id,
            mission=case.mission,
            materials=list(sources),
            output=None if case.cell else case.file,
            columns=case.cell.columns if case.cell else {},
            criteria=case.criteria,
        )
        return Job(
            key=f"case/{case.id}",
            task=Task(goal=case.goal or case.mission, constraints=case.constraints),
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
