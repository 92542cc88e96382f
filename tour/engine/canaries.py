"""Tests the verifier on this very run: code plants a wrong figure in a copy of a deliverable, and asks again."""

import random
import re
from collections.abc import Iterator
from dataclasses import dataclass

from tour.checks.figures.comparison import compare
from tour.checks.figures.index import FigureIndex
from tour.checks.figures.sources import indexed
from tour.concurrency import gather_limited
from tour.documents.word.markup import without_margins
from tour.engine.jobs import JobBuilder
from tour.engine.state import State
from tour.files.converting import editable_text, with_text
from tour.files.workspace import Workspace
from tour.llm.client import Client
from tour.llm.faults import Unfinished
from tour.schema.attempt import CheckResult, Outcome, Work
from tour.schema.events import CanaryEnded, CanaryResult
from tour.schema.job import Job
from tour.schema.text import count
from tour.tools.environment import Environment
from tour.verify.verifier import Verifier

MAX_SOURCES = 100  # for a lot that names none
MAX_FIGURES_TRIED = 50  # in one file
_NUMBER = re.compile(r"(?<![\w.,/:-])\d+(?:[.,\u202f\xa0]\d+)*(?![\w/:-])")
_YEAR = re.compile(r"(19|20)\d\d")


@dataclass(frozen=True)
class _Canary:
    job: Job
    work: Work  # with the fault
    checks: tuple[CheckResult, ...]
    fault: str


@dataclass
class Canaries:
    state: State
    client: Client
    environment: Environment

    async def release(self) -> None:
        wanted = self.state.settings.canaries
        canaries = await self._choose(wanted)
        if len(canaries) < wanted:
            lots = count(len(canaries), "verified lot")
            note = f"{wanted} canaries were asked for, but only {lots} had a figure from a source to alter"
            self.client.record.note(note)
        await gather_limited(map(self._ask_verifier, canaries), self.state.settings.parallel)

    async def _choose(self, wanted: int) -> list[_Canary]:
        """At random, and the same ones after a resume."""
        snapshot = self.state.started.snapshot
        jobs = JobBuilder(self.state, self.environment.library.snapshot(snapshot))
        lots = [lot for lot in self.state.lots.values() if lot.status == "verified"]
        random.Random(snapshot).shuffle(lots)
        canaries: list[_Canary] = []
        for lot in lots:
            if len(canaries) < wanted and lot.outcome and lot.outcome.rulings:
                job = jobs.last_job(lot)
                sources = await _sources_of(job, self.environment.inputs_of(job))
                canary = next(self._possible_canaries(job, lot.outcome, sources), None)
                if canary:
                    canaries.append(canary)
        return canaries

    def _possible_canaries(self, job: Job, outcome: Outcome, sources: list[FigureIndex]) -> Iterator[_Canary]:
        """Copies of the work in which one figure that the sources hold is changed to one that they do not."""
        inputs = self.environment.inputs_of(job)
        files = inputs.with_changes(outcome.work.changes)
        for path, entry in outcome.work.changes.items():
            for altered, change in _altered_files(path, files, sources) if entry else ():
                changes = outcome.work.changes | {path: self.client.record.put_file(altered)}
                work = outcome.work.model_copy(update={"changes": changes})
                yield _Canary(job, work, _harmless_checks(job, outcome), f"{change} in {path}")

    async def _ask_verifier(self, canary: _Canary) -> None:
        job = canary.job
        key = f"canary/{job.lot.id}"
        verifier = Verifier(job, self.environment.inputs_of(job), self.client, self.environment, charged_to="canary")
        result: CanaryResult
        try:
            verdict = await verifier.judge(key, canary.work, canary.checks)
        except Unfinished:
            result = "unverified"
        else:
            result = "missed" if verdict.passed else "caught"
        self.client.record.emit(CanaryEnded(key=key, lot=job.lot.id, fault=canary.fault, result=result))


async def _sources_of(job: Job, inputs: Workspace) -> list[FigureIndex]:
    names = [*inputs.select(*job.lot.materials, *job.shared), *job.handed]
    if not names:
        names = list(inputs.all())[:MAX_SOURCES]
    sources = [await indexed(name, inputs) for name in names]
    return [source.figures for source in sources]


def _altered_files(path: str, files: Workspace, sources: list[FigureIndex]) -> Iterator[tuple[bytes, str]]:
    if files.document(path).kind == "text":
        decoded = files.decoded(path)
        for altered, change in _alterations(decoded.raw if decoded else "", sources):
            yield altered.encode(), change
    elif editable_text(path, files):
        for altered, change in _alterations(without_margins(files.document(path).plain), sources):
            yield with_text(altered, path, files), change


def _alterations(text: str, sources: list[FigureIndex]) -> Iterator[tuple[str, str]]:
    """The text with one figure made wrong, and that change in words. Long figures come first, and years last."""
    numbers = sorted(_NUMBER.finditer(text), key=lambda number: (bool(_YEAR.fullmatch(number[0])), -len(number[0])))
    for number in numbers[:MAX_FIGURES_TRIED]:
        right = number[0]
        other_digit = (int(right[0]) + 1) % 9 + 1
        wrong = f"{other_digit}{right[1:]}"
        right_missing, figures = compare(right, sources)
        wrong_missing, _ = compare(wrong, sources)
        if figures == 1 and wrong_missing and not right_missing:
            yield text[: number.start()] + wrong + text[number.end() :], f"{right} → {wrong}"


def _harmless_checks(job: Job, outcome: Outcome) -> tuple[CheckResult, ...]:
    """A check that would have caught the figure must not vouch for it."""
    harmless = {id for id, criterion in job.lot.numbered.items() if criterion.check not in ("figures_from", "command")}
    return tuple(check for check in outcome.checks if check.id in harmless)
