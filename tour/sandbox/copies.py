"""A workspace as a real, private folder. A command may have left anything in it, so no link is followed."""

import os
import shutil
import stat
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path

from tour.files.snapshot import MAX_FILE_BYTES, MAX_FILES
from tour.files.workspace import Files, Workspace
from tour.journal.record import Record
from tour.schema.attempt import Changes, Entry
from tour.schema.paths import from_disk, on_disk, parents
from tour.schema.surroundings import NO_CHECKOUT
from tour.schema.text import digest

_MAX_COLLECTED_FILES = 2 * MAX_FILES
_MAX_FOLDER_PATH_LENGTH = 1000
_FOLDER_MODE = 0o755


class PrivateCopy:
    """`links` are the symbolic links of the user's folder, as a Checkout has them."""

    def __init__(self, folder: Path, record: Record, links: Mapping[str, str] = NO_CHECKOUT.links) -> None:
        self.folder = folder
        self.record = record
        self._links = links
        self._held: Files = {}  # what the folder held after the last sync or collection
        self._held_links: dict[str, str] = {}
        self._discarded = False

    def sync(self, workspace: Workspace) -> None:
        """Make the folder hold a workspace, writing only what differs from what it held."""
        files, links = _files_and_links(workspace, self._links)
        ready_folders: set[str] = set()
        for path in (self._held.keys() - files.keys()) | (self._held_links.keys() - links.keys()):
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
        for path, target in links.items():
            if path not in self._held_links and not self._discarded:
                os.symlink(on_disk(target), self.vacate(path))
        self._held = files
        self._held_links = links

    def reach(self, path: str) -> str:
        """The place of `path` on disk, with no link on the way to it."""
        self._make_parents(path, set())
        return self._place(path)

    def vacate(self, path: str) -> str:
        """Remove whatever is at `path`, and give its place on disk, where something new can then be made."""
        place = self.reach(path)
        remove(place)
        return place

    def collect(self, is_litter: Callable[[str], bool]) -> tuple[Changes, list[str]]:
        """What a command changed, by content and never by time; and the paths that cannot be kept."""
        held_paths = self._held_files_and_folders()

        def is_wanted(path: str) -> bool:
            return path in held_paths or not is_litter(path)

        present: Files = {}
        refused = []
        intact_links = {}
        for path, child in _walk(self.folder, "", is_wanted):
            if child.is_symlink() and from_disk(os.readlink(child)) == self._held_links.get(path):
                intact_links[path] = self._held_links[path]
                continue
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
        refused += sorted(self._held_links.keys() - intact_links.keys() - present.keys() - set(refused))
        self._held = present
        self._held_links = intact_links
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
        held_paths = {*self._held, *self._held_links}
        for path in list(held_paths):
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


def _files_and_links(workspace: Workspace, links: Mapping[str, str]) -> tuple[Files, dict[str, str]]:
    """A link to a folder gives way to a real folder once a file has been written in its name."""
    files = workspace.all()
    if not links:
        return files, {}
    reached_by: dict[str, list[str]] = {link: [] for link in links}
    for path in files:
        for name in (path, *parents(path)):
            if name in reached_by:
                reached_by[name].append(path)
    kept_links = {}
    for link, reached in reached_by.items():
        if all(map(workspace.target_of, reached)):
            kept_links[link] = links[link]
            for path in reached:
                del files[path]
    return files, kept_links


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
