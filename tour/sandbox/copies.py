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


class PrivateCopy:
    def __init__(self, folder: Path, record: Record) -> None:
        self.folder, self.record = folder, record
        self._holds: Files = {}
        self._discarded = False

    def sync(self, files: Files) -> None:
        """Make the folder hold `files`, writing only what differs from what it held."""
        made = {""}
        for path in self._holds.keys() - files.keys():
            remove(self.make_room(path, made))
        for path, entry in files.items():
            if self._holds.get(path) != entry and not self._discarded:
                place = self.make_room(path, made)
                if self._holds:
                    remove(place)
                _create(place, self.record.get(entry.hash), entry.mode)
        self._holds = files

    def make_room(self, path: str, made: set[str]) -> str:
        """The place of `path` on disk, with a real folder for each of its parents."""
        if (parent := path.rpartition("/")[0]) not in made:
            place = self.make_room(parent, made)
            try:
                os.mkdir(place)
            except FileExistsError:
                if not stat.S_ISDIR(os.lstat(place).st_mode):
                    os.unlink(place)
                    os.mkdir(place)
                os.chmod(place, 0o755)
            made.add(parent)
        return f"{self.folder}/{on_disk(path)}"

    def collect(self, is_litter: Callable[[str], bool]) -> tuple[Changes, list[str]]:
        """What a command changed, by content and never by time; and the paths that cannot be kept."""
        found: Files = {}
        refused = []
        held = {*self._holds, *(f"{parent}/" for path in self._holds for parent in parents(path))}
        for path, child in _walk(self.folder, "", lambda path: path in held or not is_litter(path)):
            status = child.stat(follow_symlinks=False)
            if not stat.S_ISREG(status.st_mode) or status.st_size > MAX_FILE_BYTES or len(found) >= 2 * MAX_FILES:
                refused.append(path)
                continue
            mode = status.st_mode & 0o777 | 0o400
            if not status.st_mode & 0o400:
                os.chmod(child, mode)
            data, known = Path(child).read_bytes(), self._holds.get(path)
            same = known and known.hash == digest(data)
            found[path] = Entry(known.hash, mode, len(data)) if known and same else self.record.put_file(data, mode)
        # A file that became a link is put back by the next sync, and is no deletion.
        gone = self._holds.keys() - found.keys() - set(refused)
        changes: Changes = {path: entry for path, entry in found.items() if self._holds.get(path) != entry}
        self._holds = found
        return changes | dict.fromkeys(sorted(gone)), refused

    def discard(self) -> None:
        self._discarded = True
        remove(str(self.folder))


def _create(place: str, data: bytes, mode: int) -> None:
    """Without Python's file objects, which would double the time that a large tree takes."""
    descriptor, left = os.open(place, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600), memoryview(data)
    try:
        while left:
            left = left[os.write(descriptor, left) :]
        os.fchmod(descriptor, mode)
    finally:
        os.close(descriptor)


def _walk(folder: Path, prefix: str, wanted: Callable[[str], bool]) -> Iterator[tuple[str, os.DirEntry[str]]]:
    os.chmod(folder, 0o755)
    for child in sorted(os.scandir(folder), key=lambda child: child.name):
        path = prefix + from_disk(child.name)
        if not child.is_dir(follow_symlinks=False):
            if wanted(path):
                yield (path, child)
        elif wanted(f"{path}/") and len(path) < 1000:
            yield from _walk(Path(child), f"{path}/", wanted)


def remove(place: str) -> None:
    if os.path.isdir(place) and not os.path.islink(place):
        shutil.rmtree(place, ignore_errors=True)
        if os.path.exists(place):  # a command took away our permissions
            os.chmod(place, 0o700)
            for child in os.listdir(place):
                remove(os.path.join(place, child))
            shutil.rmtree(place, ignore_errors=True)
    elif os.path.lexists(place):
        os.unlink(place)
