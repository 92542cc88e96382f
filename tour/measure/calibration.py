"""Runs the grid's verifier over labelled cases, and counts its errors. The verifier never sees a label."""

import json
from dataclasses import dataclass
from enum import Enum
from pathlib import Path
from typing import Any, NamedTuple

from tour.checks.criteria import Checker
from tour.concurrency import gather_limited
from tour.engine.run import Run
from tour.files.apply import replace_file
from tour.journal.past import CALIBRATION_FILE
from tour.journal.record import Record
from tour.llm.client import Client
from tour.llm.conversation import Unfinished
from tour.measure.rates import interval, worded
from tour.schema.arguments import CalibrateArguments
from tour.schema.attempt import Attempt, Changes, Entry, Work
from tour.schema.cases import Case
from tour.schema.errors import Failed
from tour.schema.events import Concluded
from tour.schema.job import Job
from tour.schema.task import Lot, Task
from tour.schema.text import count
from tour.tools.environment import Environment
from tour.verify.verifier import Verifier, prompt_version

SHIPPED = Path(__file__).with_name("cases.jsonl")


class CaseResult(Enum):
    """What became of a case. The values are the words of calibration.json."""

    PASSED = "pass"
    FAILED = "fail"
    UNVERIFIED = "unverified"  # the verifier gave no valid verdict
    SKIPPED = "skipped"  # a mechanical check stopped it before the verifier


class JudgedCase(NamedTuple):
    case: Case
    result: CaseResult

    @property
    def expected(self) -> CaseResult:
        return CaseResult(self.case.verdict)

    @property
    def has_verdict(self) -> bool:
        return self.result in (CaseResult.PASSED, CaseResult.FAILED)

    @property
    def is_misjudged(self) -> bool:
        return self.has_verdict and self.result is not self.expected


class ErrorRate(NamedTuple):
    key: str  # in calibration.json
    errors: int
    cases: int

    def __str__(self) -> str:
        return f"{self.key.replace('_', ' ')} {worded(self.errors, self.cases)}"

    def as_json(self) -> dict[str, Any]:
        return {"count": self.errors, "of": self.cases, "interval": interval(self.errors, self.cases)}


async def calibrate(run: Run, arguments: CalibrateArguments) -> bool:
    started = run.state.started
    judge = _CaseJudge(run.journal, started.snapshot, run.client, run.environment)
    cases = await gather_limited(map(judge.judge, arguments.cases), run.state.settings.parallel)
    reached = [judged for judged in cases if judged.result is not CaseResult.SKIPPED]
    if not reached:
        raise Failed("no case reached the verifier", "each fails a mechanical check, which a case must pass")

    model = run.grid.verifier.model
    rates = _error_rates(reached)
    calibration = _calibration_json(cases, rates, run_id=started.run_id, model=model, cost=run.state.cost)
    file = run.folder / CALIBRATION_FILE
    replace_file(file, json.dumps(calibration, indent=1).encode())

    headline = f"Calibrated {model} on {count(len(reached), 'case')}"
    run.journal.emit(Concluded(headline=headline, lines=_lines(cases, rates), files=[str(file)], data=calibration))
    return True


@dataclass
class _CaseJudge:
    """Checks and verifies a case just as a run would a lot."""

    record: Record
    snapshot: str
    client: Client
    environment: Environment

    async def judge(self, case: Case) -> JudgedCase:
        return JudgedCase(case, await self._result_of(case))

    async def _result_of(self, case: Case) -> CaseResult:
        job = self._job_of(case)
        work = Work(changes={case.file: self._store(case.deliverable)})
        inputs = self.environment.inputs_of(job)
        checks = await Checker(job, inputs, self.environment.commands).run(work)
        if any(check.status != "passed" for check in checks):
            return CaseResult.SKIPPED
        verifier = Verifier(job, inputs, self.client, self.environment)
        try:
            verdict = await verifier.judge(job.key, work, checks)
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
            snapshot=self.snapshot,
            inherited=sources,
        )

    def _store(self, text: str) -> Entry:
        return self.record.put_file(text.encode(errors="replace"))


def _error_rates(reached: list[JudgedCase]) -> list[ErrorRate]:
    """A case with no verdict is neither a false accept nor a false reject, so it has a rate of its own."""
    with_verdict = [judged for judged in reached if judged.has_verdict]
    faulty = [judged.result for judged in with_verdict if judged.expected is CaseResult.FAILED]
    sound = [judged.result for judged in with_verdict if judged.expected is CaseResult.PASSED]
    return [
        ErrorRate("false_accepts", faulty.count(CaseResult.PASSED), len(faulty)),
        ErrorRate("false_rejects", sound.count(CaseResult.FAILED), len(sound)),
        ErrorRate("unverified", len(reached) - len(with_verdict), len(reached)),
    ]


def _calibration_json(
    cases: list[JudgedCase], rates: list[ErrorRate], *, run_id: str, model: str, cost: float
) -> dict[str, Any]:
    by_key = {rate.key: rate.as_json() for rate in rates}
    return {
        **by_key,
        "run_id": run_id,
        "model": model,
        "prompt": prompt_version(),
        "summary": ", ".join(map(str, rates)),
        "cost_usd": cost,
        "cases": [_case_json(judged) for judged in cases],
    }


def _case_json(judged: JudgedCase) -> dict[str, str]:
    case = judged.case
    return {"id": case.id, "right": case.verdict, "said": judged.result.value, "fault": case.fault}


def _lines(cases: list[JudgedCase], rates: list[ErrorRate]) -> list[str]:
    lines = [str(rate).capitalize() for rate in rates]
    skipped = [judged for judged in cases if judged.result is CaseResult.SKIPPED]
    if skipped:
        lines.append(f"{count(len(skipped), 'case')} left out: a mechanical check stops them before the verifier")
    for judged in cases:
        if judged.is_misjudged:
            fault = judged.case.fault or "sound"
            lines.append(f"{judged.case.id}: said {judged.result.value} ({fault})")
    return lines
