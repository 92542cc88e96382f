"""Turns a lot of the state into a job: plain data that holds all that its steps need."""

from collections import Counter
from dataclasses import replace

from tour.engine.batching import is_batched
from tour.engine.inputs import Inputs
from tour.engine.lots import LotState
from tour.engine.state import State
from tour.files.workspace import Files
from tour.schema.attempt import Attempt
from tour.schema.job import EarlierLot, Job
from tour.schema.status import LotKind
from tour.schema.task import Lot, Task

SMALL_SNAPSHOT_FILES = 20
SMALL_SNAPSHOT_BYTES = 40_000
SHARED_SNAPSHOT_BYTES = 150_000  # if several lots work from it, the cache makes it cheaper shown than read


class JobBuilder:
    """It counts the readers of each material once, so build another when the graph has grown."""

    def __init__(self, state: State, snapshot: Files) -> None:
        self._state = state
        self._snapshot = snapshot
        lots = [node.lot for node in state.lots.values()]
        self._readers = Counter(material for lot in lots for material in lot.materials)
        self._workers = Counter((_sort_of(lot), lot.tier) for lot in lots if not lot.script)
        self._verifiers = Counter(self._verifier_of(lot) for lot in lots if state.task.needs_verifier(lot))
        self._needed_by = Counter(need for lot in lots for need in lot.needs)
        without_materials = [lot for lot in lots if not lot.materials and not lot.needs]
        self._small_snapshot = _if_small(snapshot, is_shared=len(without_materials) > 1)

    def job(self, lot: LotState, key: str, attempt: Attempt) -> Job:
        state = self._state
        basis = state.basis_of(lot)
        if lot.kind is LotKind.MERGE:  # it is judged as one change to the snapshot, so it inherits nothing
            basis = replace(basis, needs=())
        inputs = basis.inputs
        inherited = inputs.inherited
        unsplit = None
        if lot.piece and lot.piece.entry:
            unsplit = inherited.get(lot.piece.file) or self._snapshot[lot.piece.file]
            inherited = inherited | lot.piece.overlay
        handed = basis.handed
        owner = state.graph[lot.owner] if lot.owner else None
        joined_into = owner.lot.reply_file if owner and owner.joins and not lot.lot.columns else None
        return Job(
            key=key,
            task=self._task_for(lot),
            lot=lot.lot,
            kind=lot.kind,
            attempt=attempt,
            snapshot=state.started.snapshot,
            inherited=inherited,
            handed=tuple(handed),
            gaps=inputs.gaps,
            shared=self._shared(lot, handed),
            earlier_lots=self._earlier_lots(lot.lot, inputs),
            piece=lot.piece,
            family=state.graph[lot.owner].lot if lot.lot.columns and lot.owner else None,
            unsplit=unsplit,
            has_peers=self._workers[_sort_of(lot.lot), attempt.tier] > 1,
            has_verified_peers=self._has_verified_peers(lot),
            is_joined=bool(lot.owner) and state.graph[lot.owner].joins,
            joined_into=joined_into or "",
            batched=is_batched(lot, state),
        )

    def last_job(self, lot: LotState) -> Job:
        return self.job(lot, lot.attempts[-1].key, lot.attempts[-1].attempt)

    def _has_verified_peers(self, lot: LotState) -> bool:
        if lot.owner and self._state.graph[lot.owner].fits_one_call:
            return False
        return self._verifiers[self._verifier_of(lot.lot)] > 1

    def _task_for(self, lot: LotState) -> Task:
        task = self._state.task
        kept = self._state.kept_from(lot)
        return task.model_copy(update={"protect": [*task.protect, *kept]}) if kept else task

    def _verifier_of(self, lot: Lot) -> object:
        return _sort_of(lot), self._state.grid.verifier_of(lot.tier).name_and_effort

    def _earlier_lots(self, lot: Lot, inputs: Inputs) -> tuple[EarlierLot, ...]:
        earlier_lots = inputs.earlier_lots(lot)
        only_adds_a_file = (
            not lot.writes and lot.reply_file not in inputs.inherited and lot.reply_file not in self._snapshot
        )
        if only_adds_a_file:
            return earlier_lots
        known = {earlier.lot.id for earlier in earlier_lots}
        return earlier_lots + tuple(linking for linking in inputs.linking_lots if linking.lot.id not in known)

    def _shared(self, lot: LotState, handed: dict[str, str]) -> tuple[str, ...]:
        if not lot.lot.materials and not lot.lot.needs:  # it works from the task's materials
            return self._small_snapshot
        shared = [material for material in lot.lot.materials if self._readers[material] > 1]
        shared += [path for path, need in handed.items() if self._needed_by[need] > 1]
        own_file = lot.piece.file if lot.piece else None
        return tuple(sorted(path for path in shared if path != own_file))


def _sort_of(lot: Lot) -> object:
    """Lots of one sort have the same system prompt and the same tools."""
    return bool(lot.columns), bool(lot.writes), lot.web, tuple(lot.tools)


def _if_small(snapshot: Files, *, is_shared: bool) -> tuple[str, ...]:
    most_bytes = SHARED_SNAPSHOT_BYTES if is_shared else SMALL_SNAPSHOT_BYTES
    if len(snapshot) > SMALL_SNAPSHOT_FILES or sum(entry.size for entry in snapshot.values()) > most_bytes:
        return ()
    return tuple(snapshot)
