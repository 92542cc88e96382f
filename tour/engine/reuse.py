"""Keeps what an earlier run verified, where nothing that it depended on has changed."""

from contextlib import AbstractContextManager, nullcontext
from pathlib import Path

from tour.engine.jobs import Jobs
from tour.engine.state import AttemptRecord, State
from tour.files.workspace import Library, Workspace
from tour.journal.sqlite import Journal
from tour.schema.attempt import Job
from tour.schema.events import Plan
from tour.schema.task import DONE, Task

_BINDING = {"goal", "constraints", "design", "protect", "mount"}


class EarlierRun(Journal):
    def __init__(self, folder: Path) -> None:
        super().__init__(folder)
        self.state, self.library = State.of(self.events()), Library(self)
        self._snapshot = self.library.snapshot(self.state.started.snapshot)
        self._jobs = Jobs(self.state, self._snapshot)

    def plan_for(self, task: Task, files: Workspace) -> Plan | None:
        """The planner's plan stands while the task and the names of its files do."""
        old, keys = self.state.started.task, {*_BINDING, "done", "verify"}
        same = not old.lots and old.model_dump(include=keys) == task.model_dump(include=keys)
        return (
            self.state.planned.plan if self.state.planned and same and set(self._snapshot) == set(files.all()) else None
        )

    def verified(self, job: Job, library: Library) -> AttemptRecord | None:
        """The attempt that would serve for `job`, with its files copied into `library`."""
        old = self.state.lot(job.lot.id)
        if not old or old.status != "verified" or not (outcome := old.outcome) or outcome.status != "verified":
            return None
        if job.lot.id == DONE:
            before = job.model_copy(update={"task": self.state.started.task, "snapshot": self.state.started.snapshot})
            if not job.work or job.work.changes != outcome.work.changes:
                return None
        else:
            before = self._jobs.first(old.lot)
        if _definition(before.model_copy(update={"lot": old.lot})) != _definition(job):
            return None
        then, now = (
            Workspace(self.library, before.snapshot, before.inherited),
            Workspace(library, job.snapshot, job.inherited),
        )
        if then.hashes(*outcome.work.looked_at) != now.hashes(*outcome.work.looked_at):
            return None
        for hash in outcome.hashes:
            library.record.put(self.get(hash))
        return old.attempts[-1]


def earlier_run(folder: str) -> AbstractContextManager[EarlierRun | None]:
    """None without --reuse, or if that run has since been deleted."""
    return EarlierRun(Path(folder)) if folder and Path(folder).exists() else nullcontext()


def _definition(job: Job) -> object:
    lot = job.lot.model_dump(exclude={"why"})
    return lot, job.task.model_dump(include=_BINDING), job.task.needs_verifier(job.lot), job.handed, job.gaps
