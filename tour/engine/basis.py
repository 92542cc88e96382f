"""Whether a finished step still holds.

Each step remembers its basis: the task, the lot and the files as they were when it was taken. Work, checks and
a verdict rest on different parts of that, so a change makes exactly the steps that rest on it stale.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from types import MappingProxyType

from tour.engine.inputs import Delivery, Inputs, inputs_from
from tour.files.workspace import EVERYTHING
from tour.schema import paths
from tour.schema.attempt import MISSION, Entry, Verdict, Work
from tour.schema.members import Piece
from tour.schema.task import Lot, Task

# The files that differ between two sets, each as it was and as it is.
Differences = Mapping[str, tuple[Entry | None, Entry | None]]
SAME_MATERIALS: Differences = MappingProxyType({})

_TOLD_OF_THE_TASK = {"goal", "constraints", "answers", "assumptions", "design", "protect"}
_NOT_PART_OF_THE_WORK = {"criteria", "why", "needs", "allow_missing", "tolerate", "verify", "reading"}
_PART_OF_EVERY_CELL = {"mission", "materials", "tier", "web", "tools"}


@dataclass(frozen=True, slots=True)
class Basis:
    task: Task
    lot: Lot
    snapshot: str
    needs: tuple[Delivery, ...]
    piece: Piece | None
    mounts: str | None  # None for a lot that runs no command, and in a run that did not record them

    @property
    def inputs(self) -> Inputs:
        return inputs_from(self.needs)

    @property
    def handed(self) -> dict[str, str]:
        """The files of its needs that are put before it. A member is spared those that its siblings are about."""
        if self.piece is None:
            return self.inputs.handed
        return {path: need for path, need in self.inputs.handed.items() if not self.piece.is_sibling(path)}


def has_same_files(then: Basis, now: Basis) -> bool:
    """Whether a lot of one run starts from the very same files, with the same gaps."""
    if then.piece != now.piece:
        return False
    if then.needs == now.needs:
        return True
    return then.inputs.inherited == now.inputs.inherited and then.inputs.gaps == now.inputs.gaps


def is_unchanged(then: Basis, now: Basis) -> bool:
    """Whether a step that was begun would be begun in just the same way."""
    return then.lot == now.lot and then.mounts == now.mounts and has_same_files(then, now)


def work_holds(work: Work, then: Basis, now: Basis, materials: Differences = SAME_MATERIALS) -> bool:
    """Work holds for its mission and for the content of the files that it looked at. Criteria only judge it."""
    if then == now:
        return True
    if _assignment(then) != _assignment(now):
        return False
    changed = _changed_files(then, now, materials)
    if now.lot.script:
        return not changed and _has_same_mounts(then, now)
    # A model cannot see a mode, but a file that it rewrites keeps the mode that it had.
    noticeable = [path for path, (old, new) in changed.items() if path in work.changes or _hash(old) != _hash(new)]
    return not _includes_any(work.looked_at, noticeable)


def verdict_holds(verdict: Verdict, then: Basis, now: Basis, materials: Differences = SAME_MATERIALS) -> bool:
    """A verdict on given bytes holds for the criteria that it ruled on, and for the inputs exactly as they were."""
    if then == now:
        return True
    if _judged_criteria(then) != _judged_criteria(now) or not _has_same_mounts(then, now):
        return False
    if _rests_on_a_dropped_check(verdict, now.lot):
        return False
    if reads_more(then.lot, now.lot):
        return False
    if then.lot.mission != now.lot.mission or _told_of(then.task) != _told_of(now.task):
        return False
    return not _includes_any(verdict.looked_at, list(_changed_files(then, now, materials)))


def reads_more(then: Lot, now: Lot) -> bool:
    """A verdict on excerpts does not serve a lot that is now to be read whole."""
    return then.reading == "excerpts" and now.reading != "excerpts"


def cells_hold(looked_at: set[str], then: Basis, now: Basis, materials: Differences) -> bool:
    """Whether cells that one lot filled in would serve another, for an item of the same content and the same column."""
    assert then.piece
    if then.lot.model_dump(include=_PART_OF_EVERY_CELL) != now.lot.model_dump(include=_PART_OF_EVERY_CELL):
        return False
    if _surroundings(then) != _surroundings(now):
        return False
    # A search of all files does not make the cells depend on an item that has only been added since.
    changed = [
        path for path in _changed_files(then, now, materials) if path in looked_at or not then.piece.is_sibling(path)
    ]
    return not _includes_any(tuple(looked_at), [path for path in changed if path != then.piece.file])


def changed_inputs(work: Work, then: Basis, now: Basis, materials: Differences) -> list[str]:
    """The files with other content, among those that the lot is given or that its worker read."""
    if then == now:
        return []
    given = (*work.looked_at, *then.handed, *now.handed, *now.lot.materials)
    changed = [path for path, (old, new) in _changed_files(then, now, materials).items() if _hash(old) != _hash(new)]
    inputs = [path for path in changed if _includes_any(given, [path])]
    if then.piece and now.piece and not now.piece.rows and then.piece.entry != now.piece.entry:
        inputs.append(now.piece.file)  # a row that changed is another item
    return inputs


def differences(old: Mapping[str, Entry | None], new: Mapping[str, Entry | None]) -> Differences:
    pairs = {path: (old.get(path), new.get(path)) for path in old.keys() | new.keys()}
    return {path: pair for path, pair in pairs.items() if pair[0] != pair[1]}


def _assignment(basis: Basis) -> object:
    piece = None
    if basis.piece and basis.piece.entry:
        piece = basis.piece.entry, basis.piece.rows  # the rows hold the names of a table's items
    return basis.lot.model_dump(exclude=_NOT_PART_OF_THE_WORK), piece, _surroundings(basis)


def _surroundings(basis: Basis) -> object:
    return _told_of(basis.task), basis.handed.keys(), set(basis.inputs.gaps)


def _told_of(task: Task) -> object:
    return task.model_dump(include=_TOLD_OF_THE_TASK)


def _judged_criteria(basis: Basis) -> tuple[list[str], list[str]]:
    """The lot's own, which get a ruling each, and those of the earlier lots whose files it may change."""
    earlier_lots = basis.inputs.earlier_lots(basis.lot)
    of_earlier_lots = [criterion for earlier in earlier_lots for criterion in earlier.lot.judged]
    return sorted(map(str, basis.lot.judged)), sorted(map(str, of_earlier_lots))


def _rests_on_a_dropped_check(verdict: Verdict, lot: Lot) -> bool:
    """A verifier may fail a check as gamed. With that check changed, the verdict is neither a pass nor a fail."""
    criteria = {str(criterion) for criterion in lot.criteria}
    failed = [ruling for ruling in verdict.rulings if not ruling.passed and ruling.id != MISSION]
    return any(ruling.criterion not in criteria for ruling in failed)


def _has_same_mounts(then: Basis, now: Basis) -> bool:
    return then.mounts is None or now.mounts is None or then.mounts == now.mounts


def _changed_files(then: Basis, now: Basis, materials: Differences) -> Differences:
    """A material that an ancestor replaced, both then and now, was never among the lot's inputs."""
    old = then.inputs.inherited
    new = now.inputs.inherited
    changed = {path: pair for path, pair in materials.items() if path not in old or path not in new}
    changed.update(differences(old, new))
    # An ancestor's deletion leaves None, which is not the same as leaving the material alone.
    changed.update({path: (old.get(path), new.get(path)) for path in old.keys() ^ new.keys()})
    if now.piece and now.piece.entry:  # it sees only its piece, which is part of its assignment
        changed.pop(now.piece.file, None)
    return changed


def _hash(entry: Entry | None) -> object:
    return entry.hash if entry else object()  # a file that comes or goes equals nothing


def _includes_any(looked_at: tuple[str, ...], changed: list[str]) -> bool:
    if not changed:
        return False
    if EVERYTHING in looked_at or not set(looked_at).isdisjoint(changed):
        return True
    return any(paths.matches_any(looked_at, path) for path in changed)
