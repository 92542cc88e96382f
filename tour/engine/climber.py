"""Takes one lot up the ladder. All that it decides on is in the state, so a resume needs no other code."""

import unicodedata

from tour.engine.jobs import Jobs
from tour.engine.ladder import next_attempt
from tour.engine.reuse import EarlierRun
from tour.engine.run import Run
from tour.engine.state import AttemptRecord, LotState
from tour.journal.tracing import set_status, span
from tour.schema import paths
from tour.schema.attempt import Job, Outcome
from tour.schema.events import AttemptEnded, AttemptStarted, LotEnded, LotStatus
from tour.schema.task import DONE
from tour.schema.text import fingerprint, one_line


class Climber:
    def __init__(self, run: Run, earlier: EarlierRun | None) -> None:
        self.run, self.earlier = run, earlier
        self.jobs = Jobs(run.state, run.files.all())
        self._writers: dict[str, dict[str, str]] = {}  # by folded path; a folder's ends in a slash
        for each in run.state.lots.values():
            self._claim(each)

    async def climb(self, lot: LotState, first: Job) -> bool:
        """Whether the lot ends verified."""
        inputs = fingerprint(first.inherited, first.gaps, first.work and first.work.changes)[:16]
        history = [tried for tried in lot.attempts if tried.inputs == inputs]
        with span("lot", lot=lot.lot.id):
            if not history and (source := self._reuse(lot, first, inputs)):
                return self._conclude(lot, lot.attempts[-1], source)
            job = self._resumed(lot, first, history)
            while job:
                history = [*(tried for tried in history if tried.job != job.key), await self._attempt(lot, job, inputs)]
                job = self._retry(lot, first, history[-1])
            verified = self._conclude(lot, history[-1], lot.reused_from)
            set_status(lot.status)
            return verified

    def end(self, lot: LotState, status: LotStatus, reason: str = "", reused_from: str = "") -> None:
        if (lot.status, lot.reason) != (status, reason):
            self.run.journal.emit(LotEnded(lot=lot.lot.id, status=status, reason=reason, reused_from=reused_from))

    def _resumed(self, lot: LotState, first: Job, history: list[AttemptRecord]) -> Job | None:
        if not history:
            return _with(first, key=_next_key(lot))
        last = history[-1]
        if last.outcome and last.outcome.status != "unverified":
            return self._retry(lot, first, last)
        previous = history[-2].outcome if last.attempt.number > 1 else None
        again = _with(first, key=last.job, attempt=last.attempt, previous=previous)
        return _with(again, work=last.outcome.work, verification=last.verifications + 1) if last.outcome else again

    def _retry(self, lot: LotState, first: Job, last: AttemptRecord) -> Job | None:
        if not last.outcome or last.outcome.status != "rejected" or lot.lot.id == DONE:
            return None
        takeover = self.run.task.on_exhausted == "takeover"
        if not lot.lot.script and (attempt := next_attempt(last.attempt, self.run.grid, takeover=takeover)):
            return _with(first, key=_next_key(lot), attempt=attempt, previous=last.outcome)
        return _with(first, key=_next_key(lot)) if last.round < self.run.state.settings.round else None

    async def _attempt(self, lot: LotState, job: Job, inputs: str) -> AttemptRecord:
        model = "" if job.lot.script or job.lot.id == DONE else self.run.grid.worker_of(job.attempt.tier).model
        self.run.journal.emit(
            AttemptStarted(lot=job.lot.id, job=job.key, attempt=job.attempt, model=model, inputs=inputs)
        )
        with span("attempt", lot=job.lot.id, attempt=job.attempt.number, tier=job.attempt.tier):
            outcome = await self.run.perform(job)
            self.run.journal.emit(AttemptEnded(lot=job.lot.id, outcome=outcome))
            set_status(outcome.status)
        return lot.attempts[-1]

    def _reuse(self, lot: LotState, job: Job, inputs: str) -> str:
        """The id of the run that the lot is taken from, if it can be."""
        if not self.earlier or not (old := self.earlier.verified(job, self.run.environment.library)) or not old.outcome:
            return ""
        outcome = old.outcome.model_copy(update={"work": old.outcome.work.model_copy(update={"transcript": ()})})
        attempt, id = old.attempt._replace(number=1), job.lot.id
        with self.run.journal.together():
            self.run.journal.emit(
                AttemptStarted(lot=id, job=_next_key(lot), attempt=attempt, model=old.model, inputs=inputs)
            )
            self.run.journal.emit(AttemptEnded(lot=id, outcome=outcome))
        return self.earlier.state.started.run_id

    def _conclude(self, lot: LotState, last: AttemptRecord, reused_from: str) -> bool:
        outcome = last.outcome
        assert outcome
        if outcome.status != "verified":
            status: LotStatus = "failed" if outcome.status == "rejected" else "unverified"
            first, *others = outcome.complaints
            self.end(lot, status, one_line(first, 400) + (f" (and {len(others)} more)" if others else ""))
            return False
        conflict = "" if lot.status == "verified" or lot.lot.id == DONE else self._conflict(lot, outcome)
        self.end(lot, "failed" if conflict else "verified", conflict, reused_from)
        self._claim(lot)
        return not conflict

    def _claim(self, lot: LotState) -> None:
        if lot.lot.id == DONE:
            return
        for path, entry in lot.accepted.items():
            for name in (path, *(f"{parent}/" for parent in paths.parents(path) if entry)):
                self._writers.setdefault(_folded(name), {})[lot.lot.id] = path

    def _conflict(self, lot: LotState, outcome: Outcome) -> str:
        """Another lot, not ordered with this one, has written the same path, letter case aside."""
        rivals = [
            (path, other, theirs)
            for path in outcome.work.changes
            for name in (path, f"{path}/", *paths.parents(path))
            for other, theirs in self._writers.get(_folded(name), {}).items()
            if other != lot.lot.id
        ]
        before = set(self.jobs.ancestors(lot.lot)) if rivals else set()
        for path, other, theirs in rivals:
            if other not in before and lot.lot.id not in self.jobs.ancestors(self.run.state.lots[other].lot):
                return f'it wrote "{path}", and lot "{other}" wrote "{theirs}"; order them with `needs`'
        return ""


def _with(job: Job, **fields: object) -> Job:
    return job.model_copy(update=fields)


def _next_key(lot: LotState) -> str:
    return f"lot/{lot.lot.id}/{len(lot.attempts) + 1}"


def _folded(path: str) -> str:
    return unicodedata.normalize("NFC", path).casefold()
