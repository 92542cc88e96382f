"""Finds the user's own version of a lot's files: one that they name, or one that they edited in the run's folder.

Where it is unclear which file is meant, the decision is refused.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from tour.decide.run_at_hand import RunAtHand
from tour.engine.lots import LotState
from tour.engine.state import State
from tour.files.snapshot import MAX_FILE_BYTES, is_stray
from tour.journal.record import Record
from tour.report.folder import DELIVERABLES, DRAFTS
from tour.schema.attempt import Changes
from tour.schema.encoding import decode
from tour.schema.errors import InputError
from tour.schema.paths import AnyPath, from_disk, matches_any, on_disk
from tour.schema.text import some


@dataclass(frozen=True)
class OwnFile:
    path: str  # as the lot delivers it
    content: bytes
    name: str  # as the user knows it
    place: str = ""  # its path in the run's folder, if it is there


def own_files(lot: LotState, given: AnyPath | None, run: RunAtHand) -> list[OwnFile]:
    edits = edits_of(lot, run)
    if given is None:
        return edits
    file = Path(given)
    named = OwnFile(_path_meant_by(file, lot, run), _content_of(file), str(file))
    if not lot.lot.columns:
        _check_its_kind(named)
    others = [edit for edit in edits if (edit.path, edit.content) != (named.path, named.content)]
    if others:
        message = f"it is unclear whether you mean {file} or your edit of {others[0].name}"
        raise InputError(message, "move that edit away, or accept without giving a file, which takes the edit")
    return edits or [named]


def edits_of(lot: LotState, run: RunAtHand) -> list[OwnFile]:
    folder = run.folder
    state = run.state
    edits: dict[str, OwnFile] = {}
    for name, path in _changed_places(lot, run):
        file = folder.file(name, path)
        edit = OwnFile(path, _content_of(file), str(file), f"{name}/{path}")
        if edits.setdefault(path, edit).content != edit.content:
            raise InputError(f"you have edited both {edits[path].name} and {file}", "move one of them away")
        if name == DELIVERABLES:
            _check_is_its_version(path, lot, state)
    return list(edits.values())


def removed_files(lot: LotState, run: RunAtHand) -> list[str]:
    """Those of the lot's files that the user has taken out of the run's folder, while others are still there."""
    if not lot.last_work or not run.folder.was_written():
        return []
    name = _drafts_of(lot)
    paths = [path for path, entry in lot.last_work.changes.items() if entry]
    if lot.delivers:
        name = DELIVERABLES
        paths = [path for path in paths if run.deliverables.get(path)]
    removed = [path for path in paths if not run.folder.file(name, path).exists()]
    return removed if len(removed) < len(paths) else []


def refuse_over_edits(lots: list[LotState], run: RunAtHand) -> None:
    """A new version could not be written over the user's edit, and would be lost behind it."""
    for lot in lots:
        for edit in edits_of(lot, run):
            hint = f"accept it first, with `tour accept RUN {lot.id}`, or move it away"
            raise InputError(f"{edit.name} holds an edit of yours that this run has not taken in", hint)


def stored_edits(own: list[OwnFile], record: Record) -> Changes:
    """Those that lie in the run's folder, by their paths there. From now on the run may replace them."""
    return {file.place: record.put_file(file.content) for file in own if file.place}


def _changed_places(lot: LotState, run: RunAtHand) -> Iterator[tuple[str, str]]:
    """Each is a folder of the run and a path in it."""
    folder = run.folder
    drafts = _drafts_of(lot)
    own_paths = _paths_of(lot)
    drafted = lot.last_work.changes if lot.last_work else {}
    for path, file in folder.files_in(drafts):
        if not run.state.task.lets_write(lot.lot, path) or (is_stray(path) and path not in own_paths):
            continue
        # No attempt holds the draft that code built for a family.
        is_users = folder.is_edited(file) if lot.joins else folder.has_users_version(drafts, path, drafted)
        if is_users:
            yield drafts, path
    for path in own_paths:
        if folder.has_users_version(DELIVERABLES, path, run.deliverables):
            yield DELIVERABLES, path


def _drafts_of(lot: LotState) -> str:
    return f"{DRAFTS}/{lot.id}"


def _paths_of(lot: LotState) -> list[str]:
    work = lot.last_work
    written = [path for path, entry in work.changes.items() if entry] if work else []
    if lot.lot.reply_file and lot.lot.reply_file not in written:
        written.append(lot.lot.reply_file)
    return written


def _check_is_its_version(path: str, lot: LotState, state: State) -> None:
    writers = [other.id for other in state.graph.deliverers() if path in other.accepted]
    if writers and state.graph.is_ancestor(lot.id, of=writers[-1]):
        message = f'you have edited {DELIVERABLES}/{path}, which is the version of the later lot "{writers[-1]}"'
        raise InputError(message, "name that lot, or move the edit away")


def _path_meant_by(file: Path, lot: LotState, run: RunAtHand) -> str:
    own_place = _place_among_inputs(file, lot, run)
    if own_place:
        return own_place
    paths = _paths_of(lot) or [path for path in [lot.lot.checked_file] if path]
    if len(paths) == 1:
        return paths[0]
    same_name = [path for path in paths if Path(on_disk(path)).name == file.name]
    same_end = [path for path in same_name if from_disk(file.absolute()).endswith(f"/{path}")]
    for candidates in (same_name, same_end):
        if len(candidates) == 1:
            return candidates[0]
    hint = f"give your file the name of one of them, or edit them in {DRAFTS}/{lot.id}/ or {DELIVERABLES}/"
    raise InputError(f'it is unclear which file of "{lot.id}" {file} stands for: {some(paths) or "it has none"}', hint)


def _place_among_inputs(file: Path, lot: LotState, run: RunAtHand) -> str | None:
    """A file of the project that the lot may change stands for itself, even if the draft left it alone."""
    root = run.state.root.resolve()
    if not file.resolve().is_relative_to(root):
        return None
    path = from_disk(file.resolve().relative_to(root))
    if not matches_any(lot.lot.writes, path) or not run.state.task.lets_write(lot.lot, path):
        return None
    return path if run.inputs_of(lot).entry(path) else None


def _check_its_kind(named: OwnFile) -> None:
    """A workbook under the name of a CSV would open nowhere."""
    has_same_suffix = Path(named.name).suffix.lower() == Path(named.path).suffix.lower()
    if not has_same_suffix and decode(named.content) is None:
        message = f"{named.name} is not text, and is another kind of file than {named.path}"
        raise InputError(message, f"save it in the format of {named.path}")


def _content_of(file: Path) -> bytes:
    if not file.is_file():
        raise InputError(f"{file} is not a file")
    if file.stat().st_size > MAX_FILE_BYTES:
        raise InputError(f"{file} is larger than the limit of {MAX_FILE_BYTES // 10**6} MB for a file")
    try:
        return file.read_bytes()
    except OSError as error:
        raise InputError(f"cannot read {file}: {error.strerror}") from None
