"""Turns a lot of the state into a job: plain data that holds all that its steps need."""

from collections import Counter

from tour.engine.inputs import Inputs
from tour.engine.lots import LotState
from tour.engine.state import State
from tour.files.workspace import Files
from tour.schema.attempt import Attempt
from tour.schema.job import Job
from tour.schema.status import LotKind

SMALL_SNAPSHOT_FILES = 20
SMALL_SNAPSHOT_BYTES = 40_000
SHARED_SNAPSHOT_BYTES = 150_000  # if several lots work from it, the cache makes it cheaper shown than read


class JobBuilder:
    """It counts the readers of each material once, so build another when the graph has grown."""

    def __init__(self, state: State, snapshot: Files) -> None:
        self._state = state
        lots = [node.lot for node in state.lots.values()]
        self._readers = Counter(material for lot in lots for material in lot.materials)
        self._needed_by = Counter(need for lot in lots for need in lot.needs)
        without_materials = [lot for lot in lots if not lot.materials and not lot.needs]
        self._small_snapshot = _if_small(snapshot, is_shared=len(without_materials) > 1)

    def job(self, lot: LotState, key: str, attempt: Attempt) -> Job:
        state = self._state
        # The merged result is judged as one change to the snapshot, so it inherits nothing.
        inputs = Inputs(()) if lot.kind is LotKind.MERGE else state.basis_of(lot).inputs
        return Job(
            key=key,
            task=state.task,
            lot=lot.lot,
            kind=lot.kind,
            attempt=attempt,
            snapshot=state.started.snapshot,
            inherited=inputs.inherited,
            handed=tuple(inputs.handed),
            gaps=inputs.gaps,
            shared=self._shared(lot, inputs),
            earlier_lots=inputs.earlier_lots(lot.lot),
        )

    def last_job(self, lot: LotState) -> Job:
        return self.job(lot, lot.attempts[-1].key, lot.attempts[-1].attempt)

    def _shared(self, lot: LotState, inputs: Inputs) -> tuple[str, ...]:
        if not lot.lot.materials and not lot.lot.needs:  # it works from the task's materials
            return self._small_snapshot
        materials = [material for material in lot.lot.materials if self._readers[material] > 1]
        handed = [path for path, need in inputs.handed.items() if self._needed_by[need] > 1]
        return tuple(sorted(materials + handed))


def _if_small(snapshot: Files, *, is_shared: bool) -> tuple[str, ...]:
    most_bytes = SHARED_SNAPSHOT_BYTES if is_shared else SMALL_SNAPSHOT_BYTES
    if len(snapshot) > SMALL_SNAPSHOT_FILES or sum(entry.size for entry in snapshot.values()) > most_bytes:
        return ()
    return tuple(snapshot)
