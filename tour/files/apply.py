"""The one writer of the user's files.

It writes nothing if any file holds an edit of the user's, and nothing into .git or through a link. Each file is
replaced in one step, and the journal learns of the whole change first, so that a kill loses nothing.
"""

import hashlib
import os
import shutil
import stat
from contextlib import suppress
from pathlib import Path

from tour.files.tree_lock import tree_lock
from tour.journal.sqlite import Journal
from tour.schema import paths
from tour.schema.attempt import Changes, Entry
from tour.schema.errors import Failed, Problem, TourError
from tour.schema.events import Applying
from tour.schema.text import digest


class _CannotWrite(Exception):
    """Why one path must be left alone, in words that read on from the path."""


def apply(
    journal: Journal,
    root: Path,
    before: Changes,
    after: Changes,
    *,
    undoing: bool = False,
    merged: Changes | None = None,
) -> list[str]:
    """Take files from `before` to `after`, all or none; return the paths written.

    A file that is already as it should be is passed over. So after a kill, the same call finishes the job,
    and the call with its sides swapped undoes it. `merged` is only recorded.
    """
    if not root.is_dir():
        raise Failed(f"the root {root} is not there any more", "name its new place with --root")
    with tree_lock(root):
        return _apply_alone(journal, root, before, after, merged or {}, undoing)


def _apply_alone(
    journal: Journal, root: Path, before: Changes, after: Changes, merged: Changes, undoing: bool
) -> list[str]:
    _check_all(root, before, after, undoing)
    pending: Changes = {}
    for path, new in after.items():
        if not _is_done(_place(root, path), before.get(path), new):
            pending[path] = new
    _check_stored(journal, pending)
    if not undoing:  # what is replaced can come back only from the store
        _check_stored(journal, {path: before.get(path) for path in pending})

    backups = {path: before.get(path) for path in after}
    intent = Applying(
        root=paths.from_disk(root), folder=journal.place, before=backups, after=after, merged=merged, undoing=undoing
    )
    journal.emit(intent)
    journal.flush()
    try:
        _remove_drafts(root, after)
        _write_all(journal, root, before, pending)
    except OSError as error:
        hint = "mend the cause, then run `tour apply` to finish or `tour apply --undo` to roll back"
        raise TourError(f"cannot write {error.filename}: {error.strerror}", hint) from error
    journal.emit(intent.model_copy(update={"finished": True}))
    return list(pending)


def replace_file(place: Path, data: bytes, mode: int = 0o644, *, durable: bool = False) -> None:
    """Whatever happens, `place` holds either its old content or the new.

    A `durable` file also keeps its owner, and is on the disk before it takes the place of the old one.
    """
    place.parent.mkdir(parents=True, exist_ok=True)
    draft = _draft_of(place)
    draft.unlink(missing_ok=True)
    try:
        descriptor = os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600)
        with open(descriptor, "wb") as file:
            file.write(data)
            os.fchmod(descriptor, mode)
            if durable:
                _copy_owner(place, descriptor)
                file.flush()
                os.fsync(descriptor)
        os.replace(draft, place)
    except OSError as error:
        draft.unlink(missing_ok=True)
        error.filename = str(place)  # the name of the draft would mean nothing to the user
        raise


def hash_of(place: Path) -> str:
    """Empty if there is no such file."""
    if not place.is_file():
        return ""
    with place.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _place(root: Path, path: str) -> Path:
    return root / paths.on_disk(path)


def _check_all(root: Path, before: Changes, after: Changes, undoing: bool) -> None:
    """Raise one error that names every path that cannot be written."""
    deleted = {_place(root, path) for path, new in after.items() if new is None}
    problems = []
    for path, new in after.items():
        try:
            _check_route(root, path, new, deleted)
            _check_content(_place(root, path), before.get(path), new, deleted)
        except _CannotWrite as reason:
            problems.append(Problem(f"{path} {reason}"))
    if problems:
        hint = "undo your own edits, or merge by hand from `tour diff`"
        if not undoing:
            hint += "; `tour apply --merge` keeps edits that do not touch the run's"
        error = Failed("nothing was written", hint)
        error.problems = problems + error.problems
        raise error


def _check_stored(journal: Journal, changes: Changes) -> None:
    """Reading a file checks it against its hash."""
    for path, entry in changes.items():
        if entry is None:
            continue
        try:
            journal.get(entry.hash)
        except TourError as error:
            cause = error.problems[0].message
            raise TourError(f"{path} cannot be read from the run, so nothing was written: {cause}") from error


def _check_route(root: Path, path: str, new: Entry | None, deleted: set[Path]) -> None:
    """The way from the root to the file must lead through real folders, or through names that are free."""
    if paths.in_git(path) or ".." in path.split("/") or path.startswith("/"):
        raise _CannotWrite("is in .git or outside the root, where nothing is ever written")
    place = _place(root, path)
    folders = [_place(root, parent) for parent in paths.parents(path)]
    for step in [*folders, place]:
        if step.is_symlink():
            raise _CannotWrite(f"would be written through the link {step.relative_to(root)}")
        must_be_folder = new is not None and step != place
        if must_be_folder and step.exists() and not step.is_dir() and step not in deleted:
            raise _CannotWrite(f"needs a folder where the file {step.relative_to(root)} is")


def _check_content(place: Path, old: Entry | None, new: Entry | None, deleted: set[Path]) -> None:
    """The file must be as the run found it, or already as the run leaves it."""
    if new is not None and place.exists() and not place.is_file():
        if not _will_be_empty_folder(place, deleted):
            raise _CannotWrite("exists, and is not a file")
        return
    if hash_of(place) in (_expected_hash(old), _expected_hash(new)):
        return
    if old is None:
        raise _CannotWrite("exists, and was not among the run's materials")
    if place.exists():
        raise _CannotWrite("has changed since the run began")
    raise _CannotWrite("was deleted since the run began")


def _will_be_empty_folder(place: Path, deleted: set[Path]) -> bool:
    if not place.is_dir():
        return False
    return all(child.is_dir() or child in deleted for child in place.rglob("*"))


def _expected_hash(entry: Entry | None) -> str:
    """What `hash_of` gives for a file that matches the entry."""
    return entry.hash if entry else ""


def _is_done(place: Path, old: Entry | None, new: Entry | None) -> bool:
    if new is None:
        return not place.is_file()
    return hash_of(place) == new.hash and _mode_of(place) == _wanted_mode(place, old, new)


def _mode_of(place: Path) -> int:
    return stat.S_IMODE(place.stat().st_mode)


def _wanted_mode(place: Path, old: Entry | None, new: Entry) -> int:
    """The user's own chmod stands, unless the run changed the mode too."""
    run_kept_mode = old is not None and old.mode == new.mode
    if run_kept_mode and place.is_file():
        return _mode_of(place)
    return new.mode


def _remove_drafts(root: Path, changes: Changes) -> None:
    """A call that was killed may have left one."""
    for path in changes:
        with suppress(FileNotFoundError, NotADirectoryError):
            _draft_of(_place(root, path)).unlink()


def _write_all(journal: Journal, root: Path, before: Changes, pending: Changes) -> None:
    # Deletions come first, since a file may give its name to a folder, or a folder to a file.
    for path, new in pending.items():
        if new is None:
            _delete(_place(root, path), root)
    for path, new in pending.items():
        if new is None:
            continue
        place = _place(root, path)
        if place.is_dir():  # only empty folders are left in it
            shutil.rmtree(place)
        mode = _wanted_mode(place, before.get(path), new)
        replace_file(place, journal.get(new.hash), mode, durable=True)


def _delete(place: Path, root: Path) -> None:
    """Delete a file, and the folders below the root that this leaves empty."""
    place.unlink()
    folder = place.parent
    with suppress(OSError):  # stops at the first folder that still holds something
        while folder != root:
            folder.rmdir()
            folder = folder.parent


def _draft_of(place: Path) -> Path:
    """Where new content is written first. The name is always the same, and short however long the file's is."""
    name_hash = digest(os.fsencode(place.name))
    return place.with_name(f".tour-{name_hash[:16]}")


def _copy_owner(place: Path, descriptor: int) -> None:
    with suppress(OSError):  # only a file that is there has an owner, and only root may keep it
        status = place.stat()
        os.fchown(descriptor, status.st_uid, status.st_gid)
