"""The one writer of the user's files."""

import hashlib
import os
import shutil
import stat
from contextlib import suppress
from pathlib import Path

from tour.journal.sqlite import Journal
from tour.schema import paths
from tour.schema.attempt import Changes, Entry
from tour.schema.errors import Failed, Problem, TourError
from tour.schema.events import Applying
from tour.schema.text import digest


def apply(journal: Journal, root: Path, before: Changes, after: Changes, *, undoing: bool = False) -> list[str]:
    """Take files from `before` to `after`, all or none; return the paths written.

    Each file is replaced in one step, and one that is already as it should be is passed over.
    So after a kill, the same call finishes the job, and the call with its sides swapped undoes it.
    """
    if not root.is_dir():
        raise Failed(f"the root {root} is not there any more", "name its new place with --root")
    if refusals := [Problem(f"{path} {why}") for path in after if (why := _refusal(root, path, before, after))]:
        error = Failed("nothing was written", "undo your own edits, or merge by hand from `tour diff`")
        error.problems = refusals + error.problems
        raise error
    left = [path for path in after if not _is_done(root / paths.on_disk(path), before.get(path), after[path])]
    backups = {path: before.get(path) for path in after}
    intent = Applying(root=paths.from_disk(root), before=backups, after=after, undoing=undoing)
    journal.emit(intent)
    journal.flush()
    try:
        for path in after:
            with suppress(FileNotFoundError, NotADirectoryError):
                _draft_of(root / paths.on_disk(path)).unlink()
        for path in sorted(left, key=lambda path: after[path] is not None):
            place, entry = root / paths.on_disk(path), after[path]
            if entry is None:
                _delete(place, root)
            else:
                if place.is_dir():  # only empty folders are left in it
                    shutil.rmtree(place)
                replace_file(place, journal.get(entry.hash), _mode(place, before.get(path), entry), durable=True)
    except OSError as error:
        hint = "mend the cause, then run `tour apply` to finish or `tour apply --undo` to roll back"
        raise TourError(f"cannot write {error.filename}: {error.strerror}", hint) from error
    journal.emit(intent.model_copy(update={"finished": True}))
    return left


def replace_file(place: Path, data: bytes, mode: int = 0o644, *, durable: bool = False) -> None:
    """Whatever happens, `place` holds either its old content or the new."""
    place.parent.mkdir(parents=True, exist_ok=True)
    draft = _draft_of(place)
    draft.unlink(missing_ok=True)
    try:
        with open(os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600), "wb") as file:
            file.write(data)
            os.fchmod(file.fileno(), mode)
            if durable:
                with suppress(OSError):  # only a file that is there has an owner, and only root may keep it
                    os.fchown(file.fileno(), place.stat().st_uid, place.stat().st_gid)
                file.flush()
                os.fsync(file.fileno())
        os.replace(draft, place)
    except OSError as error:
        draft.unlink(missing_ok=True)
        error.filename = str(place)
        raise


def _draft_of(place: Path) -> Path:
    return place.with_name(f".tour-{digest(os.fsencode(place.name))[:16]}")


def hash_of(place: Path) -> str:
    """Empty if there is no such file."""
    if not place.is_file():
        return ""
    with place.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _mode(place: Path, before: Entry | None, after: Entry) -> int:
    """The user's own chmod stands, unless the run changed the mode too."""
    unchanged = before and before.mode == after.mode and place.is_file()
    return stat.S_IMODE(place.stat().st_mode) if unchanged else after.mode


def _is_done(place: Path, before: Entry | None, after: Entry | None) -> bool:
    if after is None:
        return not place.is_file()
    return hash_of(place) == after.hash and stat.S_IMODE(place.stat().st_mode) == _mode(place, before, after)


def _refusal(root: Path, path: str, before: Changes, after: Changes) -> str:
    if paths.in_git(path) or ".." in path.split("/") or path.startswith("/"):
        return "is in .git or outside the root, where nothing is ever written"
    place, old, new = root / paths.on_disk(path), before.get(path), after[path]

    def goes(file: Path) -> bool:
        return after.get(paths.from_disk(file.relative_to(root)), True) is None

    for step in (root / paths.on_disk(name) for name in (*paths.parents(path), path)):
        if step.is_symlink():
            return f"would be written through the link {step.relative_to(root)}"
        if new and step != place and step.exists() and not step.is_dir() and not goes(step):
            return f"needs a folder where the file {step.relative_to(root)} is"
    if new and place.exists() and not place.is_file():
        held = [file for file in place.rglob("*") if not file.is_dir()]
        return "" if place.is_dir() and all(map(goes, held)) else "exists, and is not a file"
    if hash_of(place) in (old.hash if old else "", new.hash if new else ""):
        return ""
    if not old:
        return "exists, and was not among the run's materials"
    return "has changed since the run began" if place.exists() else "was deleted since the run began"


def _delete(place: Path, root: Path) -> None:
    place.unlink()
    with suppress(OSError):  # stops at the first folder that still holds something
        for folder in place.relative_to(root).parents[:-1]:
            (root / folder).rmdir()
