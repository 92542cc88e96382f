"""Which steps stay on the coordinator: those that a worker could not take, or only by paying for a call again."""

import itertools
from dataclasses import dataclass

from tour.journal.record import Record
from tour.remote.protocol import AnyStep, needs_sandbox
from tour.remote.store import SharedStore
from tour.schema.job import CheckStep, ScoutStep, VerifyStep, WorkStep
from tour.threads import in_thread


@dataclass
class Placement:
    run_id: str
    journal: Record
    store: SharedStore
    keeps_commands: bool = False  # their mounts, caches or `setup` are on this machine alone

    async def stays_at_home(self, step: AnyStep) -> bool:
        if step.job.lot.tools:  # Only the coordinator is connected to the MCP servers.
            return True
        if self.keeps_commands and _may_run_commands(step):
            return True
        if isinstance(step, CheckStep):
            return not needs_sandbox(step)  # Checks without a command are quicker than the journey.
        return await self._has_calls_unknown_to_workers(step)

    async def _has_calls_unknown_to_workers(self, step: WorkStep | ScoutStep | VerifyStep) -> bool:
        """A worker recalls only what is in the attempt's log, and a call that was made here is not."""
        keys = self._recorded_calls(step)
        if not keys:
            return False
        log = await in_thread(lambda: self.store.read_log(self.run_id, step.job.key))
        logged_keys = {entry.event.key for entry in log.values()}
        return not logged_keys.issuperset(keys)

    def _recorded_calls(self, step: WorkStep | ScoutStep | VerifyStep) -> list[str]:
        """The keys of the step's calls that the journal holds. A conversation numbers its calls from 1."""
        conversation = f"{step.job.key}/worker" if isinstance(step, WorkStep) else step.key
        keys = (f"{conversation}/{number}" for number in itertools.count(1))
        return list(itertools.takewhile(self.journal.recall, keys))


def _may_run_commands(step: AnyStep) -> bool:
    """A lot that writes files may run any command as it works."""
    return bool(step.job.lot.writes) or needs_sandbox(step)
