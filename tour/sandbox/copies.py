"""A workspace as a real, private folder. A command may have left anything in it, so no link is followed."""

import os
import shutil
import stat
from collections.abc import Callable, Iterator
from pathlib import Path

from tour.files.snapshot import MAX_FILE_BYTES, MAX_FILES
from tour.files.workspace import Files
from tour.journal.record import Record
from tour.schema.attempt import Changes, Entry
from tour.schema.paths import from_disk, on_disk, parents
from tour.schema.text import digest

_MAX_COLLECTED_FILES = 2 * MAX_FILES
_MAX_FOLDER_PATH_LENGTH = 1000
_FOLDER_MODE = 0o755


class PrivateCopy:
    def __init__(self, folder: Path, record: Record) -> None:
        self.folder = folder
        self.record = record
        self._held: Files = {}  # what the folder held after the last sync or collection
        self._discarded = False

    def sync(self, files: Files) -> None:
        """Make the folder hold `files`, writing only what differs from what it held."""
        ready_folders: set[str] = set()
        for path in self._held.keys() - files.keys():
            self._make_parents(path, ready_folders)
            remove(self._place(path))
        for path, entry in files.items():
            if self._discarded:  # by another thread, while this one was writing
                break
            if self._held.get(path) == entry:
                continue
            self._make_parents(path, ready_folders)
            place = self._place(path)
            if self._held:  # in a new copy, nothing can be in the way
                remove(place)
            _create_file(place, self.record.get(entry.hash), entry.mode)
        self._held = files

    def vacate(self, path: str) -> str:
        """Remove whatever is at `path`, and give its place on disk, where something new can then be made."""
        self._make_parents(path, set())
        place = self._place(path)
        remove(place)
        return place

    def collect(self, is_litter: Callable[[str], bool]) -> tuple[Changes, list[str]]:
        """What a command changed, by content and never by time; and the paths that cannot be kept."""
        held_paths = self._held_files_and_folders()

        def is_wanted(path: str) -> bool:
            return path in held_paths or not is_litter(path)

        present: Files = {}
        refused = []
        for path, child in _walk(self.folder, "", is_wanted):
            status = child.stat(follow_symlinks=False)
            can_be_stored = stat.S_ISREG(status.st_mode) and status.st_size <= MAX_FILE_BYTES
            if can_be_stored and len(present) < _MAX_COLLECTED_FILES:
                present[path] = self._store(path, Path(child), status.st_mode)
            else:
                refused.append(path)

        changes: Changes = {path: entry for path, entry in present.items() if self._held.get(path) != entry}
        # A file that became a link is put back by the next sync, and is no deletion.
        deleted = self._held.keys() - present.keys() - set(refused)
        for path in sorted(deleted):
            changes[path] = None
        self._held = present
        return changes, refused

    def discard(self) -> None:
        self._discarded = True
        remove(str(self.folder))

    def _place(self, path: str) -> str:
        return f"{self.folder}/{on_disk(path)}"

    def _make_parents(self, path: str, ready_folders: set[str]) -> None:
        """Make each parent of `path` a real folder. `ready_folders` remembers those that are, to save time."""
        parent = path.rpartition("/")[0]
        if not parent or parent in ready_folders:
            return
        self._make_parents(parent, ready_folders)
        _make_real_folder(self._place(parent))
        ready_folders.add(parent)

    def _held_files_and_folders(self) -> set[str]:
        """The path of a folder ends in a slash."""
        held_paths = set(self._held)
        for path in self._held:
            for parent in parents(path):
                held_paths.add(f"{parent}/")
        return held_paths

    def _store(self, path: str, place: Path, mode: int) -> Entry:
        """The entry for a file in the folder, whose content is stored if it is new."""
        permissions = (mode & 0o777) | stat.S_IRUSR
        if not mode & stat.S_IRUSR:
            place.chmod(permissions)
        data = place.read_bytes()
        held = self._held.get(path)
        if held and held.hash == digest(data):
            return Entry(held.hash, permissions, len(data))
        return self.record.put_file(data, permissions)


def remove(place: str) -> None:
    """Remove a file, a link or a whole folder, if there is one."""
    if os.path.isdir(place) and not os.path.islink(place):
        _remove_folder(place)
    elif os.path.lexists(place):
        os.unlink(place)


def _remove_folder(place: str) -> None:
    shutil.rmtree(place, ignore_errors=True)
    if not os.path.exists(place):
        return
    # A command took away our permissions, here or further down.
    os.chmod(place, 0o700)
    for name in os.listdir(place):
        remove(os.path.join(place, name))
    shutil.rmtree(place, ignore_errors=True)


def _make_real_folder(place: str) -> None:
    """A file or a link that stands there is replaced."""
    try:
        os.mkdir(place)
    except FileExistsError:
        if not stat.S_ISDIR(os.lstat(place).st_mode):
            os.unlink(place)
            os.mkdir(place)
        os.chmod(place, _FOLDER_MODE)


def _create_file(place: str, data: bytes, mode: int) -> None:
    """Without Python's file objects, which would double the time that a large tree takes."""
    descriptor = os.open(place, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600)
    try:
        unwritten = memoryview(data)
        while unwritten:
            written = os.write(descriptor, unwritten)
            unwritten = unwritten[written:]
        os.fchmod(descriptor, mode)
    finally:
        os.close(descriptor)


def _walk(folder: Path, prefix: str, is_wanted: Callable[[str], bool]) -> Iterator[tuple[str, os.DirEntry[str]]]:
    """Everything under a folder that is not itself a folder, with its path."""
    os.chmod(folder, _FOLDER_MODE)  # a command may have made it unreadable
    for child in sorted(os.scandir(folder), key=lambda child: child.name):
        path = prefix + from_disk(child.name)
        if child.is_dir(follow_symlinks=False):
            if is_wanted(f"{path}/") and len(path) < _MAX_FOLDER_PATH_LENGTH:
                yield from _walk(Path(child), f"{path}/", is_wanted)
        elif is_wanted(path):
            yield path, child
