"""Which of a run's files `apply` and `diff` take."""

import shlex
from collections.abc import Iterator
from pathlib import Path

from tour.api.merging import Merger, Transition, Versions
from tour.api.whereabouts import Whereabouts
from tour.engine.pilot import is_pilot
from tour.engine.state import State
from tour.files.apply import apply, hash_of
from tour.files.workspace import Files
from tour.journal.sqlite import Journal
from tour.report.folder import DELIVERABLES, RunFolder
from tour.schema.attempt import Changes, Entry
from tour.schema.errors import GOOD_ENDS, Failed
from tour.schema.events import Applying
from tour.schema.paths import AnyPath, on_disk
from tour.schema.text import some


def before_and_after(journal: Journal, state: State) -> tuple[Changes, Changes]:
    """The files that the run changed: as the snapshot has them, and as they are delivered."""
    snapshot = journal.load(Files, state.started.snapshot)
    after = {path: entry for path, entry in state.deliverables.items() if entry != snapshot.get(path)}
    before = {path: snapshot.get(path) for path in after}
    return before, after


def apply_run(
    folder: Path,
    journal: Journal,
    state: State,
    *,
    root: AnyPath | None = None,
    partial: bool = False,
    merge: bool = False,
) -> list[str]:
    whereabouts = Whereabouts(folder, journal, state)
    place = root_to_use(whereabouts, root)
    repeated_merge = _last_merge_if_it_stands(place, journal, state)
    transition = repeated_merge or Transition(*_from_the_root_as_it_is(place, whereabouts, journal, state))
    last = state.applying
    finishes_an_earlier_apply = last is not None and not last.finished and last.after == transition.after
    if not finishes_an_earlier_apply:
        require_fit_to_apply(folder, journal, state, partial=partial)
    if merge and not repeated_merge and place.is_dir():
        snapshot = journal.load(Files, state.started.snapshot)
        transition = Merger(place, journal, snapshot, applied_versions(place, whereabouts)).over_edits(transition)
    return apply(journal, place, transition.before, transition.after, merged=transition.merged)


def root_to_use(whereabouts: Whereabouts, given: AnyPath | None) -> Path:
    return Path(given or whereabouts.root_of(whereabouts.state.started).certain()).resolve()


def require_fit_to_apply(folder: Path, journal: Journal, state: State, *, partial: bool) -> None:
    if not partial:
        _require_whole_result(state)
    _refuse_over_edits(RunFolder(folder, journal, state), state)


def _last_merge_if_it_stands(root: Path, journal: Journal, state: State) -> Transition | None:
    """Done again as it was, it finishes after a kill, and an undo still finds the user's own versions."""
    last = state.applying
    if last is None or not last.merged:
        return None
    snapshot = journal.load(Files, state.started.snapshot)
    own_versions = last.after | last.merged
    changed_then = {path: entry for path, entry in own_versions.items() if entry != snapshot.get(path)}
    _, changed_now = before_and_after(journal, state)
    if changed_then != changed_now:
        return None
    for path, entry in last.after.items():
        if not _holds(root, path, entry) and not _holds(root, path, last.before[path]):
            return None
    return Transition(last.before, last.after, last.merged)


def applied_versions(root: Path, whereabouts: Whereabouts) -> Versions:
    versions: Versions = {}
    latest: Changes = {}
    for earlier in _applies_to(root, whereabouts):
        if not earlier.undoing:
            latest = earlier.after | earlier.merged
        for path, entry in latest.items():
            others = [version for version in versions.get(path, []) if version != entry]
            versions[path] = others if earlier.undoing else [entry, *others]
    return versions


def _applies_to(root: Path, whereabouts: Whereabouts) -> Iterator[Applying]:
    for earlier in whereabouts.state.applies:
        found = whereabouts.root_of(earlier)
        if root in (found.recorded, found.likeliest):
            yield earlier


def _from_the_root_as_it_is(
    root: Path, whereabouts: Whereabouts, journal: Journal, state: State
) -> tuple[Changes, Changes]:
    """A file that an earlier `apply` wrote is this run's to replace, or to take back if it is no longer delivered."""
    before, after = before_and_after(journal, state)
    snapshot = journal.load(Files, state.started.snapshot)
    applied: Changes = {}
    for earlier in _applies_to(root, whereabouts):
        if earlier.undoing:
            continue
        for path, entry in earlier.after.items():
            has_the_users_edits = path in earlier.merged
            if not has_the_users_edits and _holds(root, path, entry):
                applied[path] = entry
    for path, entry in applied.items():
        after.setdefault(path, snapshot.get(path))
        before[path] = entry

    last = state.applying
    is_repeated = last is not None and not last.undoing and last.after == after
    if last and is_repeated:  # an undo must still find what the first of them replaced
        before |= {path: entry for path, entry in last.before.items() if applied.get(path) == after[path]}
    return before, after


def _holds(root: Path, path: str, entry: Entry | None) -> bool:
    return hash_of(root / on_disk(path)) == (entry.hash if entry else "")


def _refuse_over_edits(folder: RunFolder, state: State) -> None:
    edited = folder.edited_deliverables()
    if not edited:
        return
    writers = {path: lot.id for lot in state.graph.deliverers() for path in lot.accepted}
    message = f"you have edited {some(edited)} in {folder.path / DELIVERABLES}, so nothing was written"
    hint = "move your edit away to apply the run's own version"
    if edited[0] in writers:
        hint = f"`tour accept {shlex.quote(str(folder.path))} {writers[edited[0]]}` takes your edit; or {hint}"
    raise Failed(message, hint)


def _require_whole_result(state: State) -> None:
    status = state.ended.status if state.ended else "interrupted"
    hint = "--partial applies the lots that passed"
    if status not in GOOD_ENDS:
        raise Failed(f"this run is {status}, not verified or accepted, so nothing was written", hint)
    if is_pilot(state):
        raise Failed("this run is only a pilot, so nothing was written", hint)


def undo(folder: Path, journal: Journal, state: State, *, root: AnyPath | None = None) -> list[str]:
    """Put back what the last apply replaced, whether or not it finished."""
    last = state.applying
    if last is None:
        raise Failed("this run has applied nothing")
    place = Path(root or Whereabouts(folder, journal, state).root_of(last).certain()).resolve()
    if last.undoing:
        return apply(journal, place, last.before, last.after, undoing=True)
    return apply(journal, place, last.after, last.before, undoing=True)
