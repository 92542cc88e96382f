"""Tests the verifier on this very run: code plants a wrong figure in a copy, and asks again."""

import random
import re
from collections.abc import Coroutine, Iterator
from typing import Any

from tour.checks.figures import Sources
from tour.checks.formats import cells_apart
from tour.engine.jobs import Jobs
from tour.engine.run import Run
from tour.llm.conversation import Unfinished
from tour.schema.attempt import Job, Outcome, Work
from tour.schema.encoding import decode
from tour.schema.events import CanaryEnded
from tour.schema.text import count
from tour.verify.verifier import Verifier

_NUMBER = re.compile(r"(?<![\w.,/:-])\d+(?:[.,\u202f\xa0]\d+)*(?![\w/:-])")


async def release_canaries(run: Run, jobs: Jobs) -> None:
    wanted = run.state.settings.canaries
    lots = [each for each in run.state.lots.values() if each.status == "verified"]
    random.Random(run.state.started.snapshot).shuffle(lots)
    flights: list[Coroutine[Any, Any, None]] = []
    for each in lots:
        if len(flights) < wanted and each.outcome and each.outcome.rulings:
            job = jobs.first(each.lot).model_copy(update={"attempt": each.attempts[-1].attempt})
            if planted := next(_plants(run, job, each.outcome.work), None):
                flights.append(_fly(run, job, each.outcome, *planted))
    if len(flights) < wanted:
        found = count(len(flights), "verified lot")
        run.journal.note(f"{wanted} canaries were asked for, but only {found} had a figure from a source to alter")
    await run.side_by_side(flights)


def _plants(run: Run, job: Job, work: Work) -> Iterator[tuple[Work, str]]:
    """Copies of the work in which one figure that the sources hold is changed to one that they do not."""
    inputs = run.environment.inputs_of(job)
    names = [*inputs.select(*job.lot.materials, *job.shared), *job.handed] or list(inputs.all())[:100]
    sources = Sources(cells_apart(name, inputs.document(name).plain) for name in names)
    files = inputs.with_changes(work.changes)
    for path, entry in work.changes.items():
        if not entry or files.document(path).kind != "text" or not (saved := decode(files.read(path))):
            continue
        numbers = sorted(_NUMBER.finditer(saved.raw), key=lambda match: (_is_year(match[0]), -len(match[0])))
        for match in numbers[:50]:
            right = match[0]
            wrong = str((int(right[0]) + 1) % 9 + 1) + right[1:]
            if sources.missing_from(right) == ([], 1) and sources.missing_from(wrong)[0]:
                altered = run.journal.put_file((saved.raw[: match.start()] + wrong + saved.raw[match.end() :]).encode())
                yield (
                    work.model_copy(update={"changes": work.changes | {path: altered}}),
                    f"{right} → {wrong} in {path}",
                )


def _is_year(number: str) -> bool:
    return bool(re.fullmatch(r"(19|20)\d\d", number))


async def _fly(run: Run, job: Job, outcome: Outcome, work: Work, fault: str) -> None:
    # A check that would have caught the figure must not vouch for it.
    vouching = {id for id, each in job.lot.numbered.items() if each.figures_from or each.command}
    checks = tuple(check for check in outcome.checks if check.id not in vouching)
    key = f"canary/{job.lot.id}"
    try:
        verdict = await Verifier(job, run.environment.inputs_of(job), run.client, run.environment, "canary").judge(
            key, work, checks
        )
        ended = CanaryEnded(key=key, lot=job.lot.id, fault=fault, result="missed" if verdict.passed else "caught")
    except Unfinished:
        ended = CanaryEnded(key=key, lot=job.lot.id, fault=fault, result="unverified")
    run.journal.emit(ended)
