"""Takes things out of a finished run: its changes, its patch, its recording."""

from collections.abc import Iterator
from pathlib import Path

from tour.api import applying, recording
from tour.api.branching import NewBranch, commit_run
from tour.api.whereabouts import Whereabouts
from tour.decide.naming import find_lot
from tour.engine.lots import LotState
from tour.engine.state import State
from tour.files.apply import replace_file
from tour.files.git import nearest_checkout
from tour.files.patch import FilePatch, patch
from tour.files.workspace import Files
from tour.journal.folders import find_run
from tour.journal.sqlite import Journal
from tour.report.files import write_reports
from tour.schema.attempt import Changes
from tour.schema.errors import InputError
from tour.schema.paths import AnyPath, from_disk
from tour.schema.status import LotKind


def apply_files(
    run: AnyPath,
    *,
    root: AnyPath | None = None,
    partial: bool = False,
    undo: bool = False,
    merge: bool = False,
    branch: str | None = None,
) -> list[str]:
    """Copy a run's accepted changes into its root, and give the paths written. Raises TourError if it refuses.

    With `merge`, edits made since the run began are kept. With `branch`, the changes are committed to a new branch of
    that name, the root is left as it is, and the paths are those that the commits change.
    """
    if undo and (merge or branch is not None):
        raise InputError("--undo goes with neither --merge nor --branch", "`git branch -D NAME` removes a branch")
    if branch is not None:
        return commit_to_branch(run, branch, root=root, partial=partial).paths
    folder = find_run(run)
    with Journal(folder, write=True) as journal:
        state = State.of(journal.events())
        journal.listeners.append(state.apply)
        if undo:
            written = applying.undo(folder, journal, state, root=root)
        else:
            root = root or _root_meant(folder, journal, state)
            written = applying.apply_run(folder, journal, state, root=root, partial=partial, merge=merge)
        write_reports(folder, journal, state)
        return written


apply = apply_files  # its name in the Python API


def commit_to_branch(run: AnyPath, name: str, *, root: AnyPath | None = None, partial: bool = False) -> NewBranch:
    """It only reads the run, whose folder may be in the working tree."""
    folder = find_run(run)
    with Journal(folder) as journal:
        state = State.of(journal.events())
        root = root or _root_meant(folder, journal, state)
        return commit_run(folder, journal, state, name, root=root, partial=partial)


def _root_meant(folder: Path, journal: Journal, state: State) -> Path:
    return Whereabouts(folder, journal, state).root_from(Path.cwd()).certain()


def merged_files(run: AnyPath) -> list[str]:
    """Those in which the last `apply` kept the user's edits."""
    with Journal(find_run(run)) as journal:
        last = State.of(journal.events()).applying
    return list(last.merged) if last else []


def has_changes(run: AnyPath) -> bool:
    with Journal(find_run(run)) as journal:
        _, after = applying.before_and_after(journal, State.of(journal.events()))
    return bool(after)


def patch_of(run: AnyPath, lot: str = "") -> Iterator[FilePatch]:
    """Of the whole run, or of one lot's last attempt.

    Inside a git repository the paths start at its top, since `git apply` silently skips any others.
    """
    folder = find_run(run)
    with Journal(folder) as journal:
        state = State.of(journal.events())
        root = Whereabouts(folder, journal, state).root_of(state.started).likeliest
        prefix = _place_in_repository(root)
        if lot:
            sides = _last_attempts(find_lot(lot, state), journal, state)
        else:
            sides = [applying.before_and_after(journal, state)]
        for before, after in sides:
            yield from patch(journal, _prefixed(prefix, before), _prefixed(prefix, after))


def _last_attempts(named: LotState, journal: Journal, state: State) -> list[tuple[Changes, Changes]]:
    """The files of each as it was given them, and as it left them. A family that joined none stands for its lots."""
    if named.lot.columns and not (named.joins and named.delivers):
        family = state.graph.families.get(named.owner, named)
        raise InputError(
            f'"{named.id}" has only cells of a table', f"see the table in drafts/{family.id}/, or in the report"
        )
    lots = [named] if named.joins and named.delivers else list(state.graph.lots_of([named.id]))
    snapshot = journal.load(Files, state.started.snapshot)
    sides = []
    for lot in lots:
        attempt = next((attempt for attempt in reversed(lot.attempts) if attempt.final_version), None)
        if attempt and attempt.final_version:
            inputs = snapshot if lot.kind is LotKind.MERGE else snapshot | attempt.basis.inputs.inherited
            after = {
                path: entry for path, entry in attempt.final_version.work.changes.items() if entry != inputs.get(path)
            }
            sides.append(({path: inputs.get(path) for path in after}, after))
    if not sides:
        raise InputError(f'"{named.id}" is {named.status}, and has no draft')
    return sides


def _place_in_repository(root: Path) -> str:
    top = nearest_checkout(root)
    if top is None or top == root:
        return ""
    return f"{from_disk(root.relative_to(top))}/"


def _prefixed(prefix: str, changes: Changes) -> Changes:
    return {prefix + path: entry for path, entry in changes.items()}


def export_recording(run: AnyPath, file: Path, note: str = "") -> int:
    """Gives the number of calls recorded."""
    with Journal(find_run(run)) as journal:
        recorded = recording.export(journal, note)
    replace_file(file, recorded.model_dump_json(indent=1).encode() + b"\n")
    return len(recorded.replies)
