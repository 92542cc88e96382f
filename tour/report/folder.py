"""The files in a run's folder that the user may edit. One with other content than this run wrote is never replaced."""

from collections.abc import Iterator
from pathlib import Path

from tour.engine.state import State
from tour.files.apply import hash_of, replace_file
from tour.files.shielding import hide_from_test_runners, original_path, stored_path
from tour.journal.record import Record
from tour.sandbox.copies import remove
from tour.schema.attempt import Changes
from tour.schema.paths import from_disk, on_disk

DELIVERABLES = "deliverables"
DRAFTS = "drafts"
VERSIONS = "versions"


class RunFolder:
    def __init__(self, path: Path, record: Record, state: State) -> None:
        self.path = path
        self._record = record
        self._state = state
        self._own_hashes = _hashes_of_all_work(state)

    def file(self, name: str, path: str) -> Path:
        """Where the file `path` lies in the folder `name`."""
        return self.path / on_disk(stored_path(self.path, f"{name}/{path}"))

    def is_edited(self, file: Path) -> bool:
        """Whether it holds bytes that this run neither wrote nor has taken in."""
        hash = hash_of(file)
        return bool(hash) and hash not in self._own_hashes and not self._record.recall(f"draft/{hash}")

    def note_draft(self, hash: str) -> None:
        """For a file that code built, and that no attempt holds."""
        self._record.remember(f"draft/{hash}", bool, True)

    def edited_deliverables(self) -> list[str]:
        delivered = self._state.deliverables
        paths = [path for path, entry in delivered.items() if entry]
        return [path for path in paths if self.has_users_version(DELIVERABLES, path, delivered)]

    def has_users_version(self, name: str, path: str, written: Changes) -> bool:
        """An edit, or an earlier version that the user has put in the place of the one in `written`."""
        file = self.file(name, path)
        if self.is_edited(file):
            return True
        hash = hash_of(file)
        entry = written.get(path)
        is_current = entry is not None and entry.hash == hash
        return bool(hash) and not is_current and self.was_written()

    def note_written(self) -> None:
        self._record.remember(self._written_key, bool, True)

    def was_written(self) -> bool:
        """Whether the files were brought up to date. After a kill, an old or a missing one is not the user's doing."""
        return bool(self._record.recall(self._written_key))

    @property
    def _written_key(self) -> str:
        return f"written/{self._state.openings}"

    def files_in(self, name: str) -> Iterator[tuple[str, Path]]:
        """Each with its path within that folder."""
        base = self.path / on_disk(name)
        for file in sorted(base.rglob("*")):
            if file.is_file():
                place = original_path(from_disk(file.relative_to(self.path)))
                yield place.removeprefix(f"{name}/"), file

    def fill(self, name: str, files: Changes) -> None:
        """Leave that folder with just these files, apart from the user's edits."""
        to_write = {path: entry for path, entry in files.items() if entry}
        hide_from_test_runners(self.path, to_write)
        for path, file in self.files_in(name):
            is_current = path in to_write and to_write[path].hash == hash_of(file)
            if is_current or self.is_edited(file):
                to_write.pop(path, None)
            else:
                file.unlink()
        for path, entry in to_write.items():
            file = self.file(name, path)
            if file.is_dir():
                remove(str(file))
            replace_file(file, self._record.get(entry.hash), entry.mode)


def _hashes_of_all_work(state: State) -> set[str]:
    """Of every file that any attempt of this run made, accepted or not, and every edit that a decision took in."""
    hashes = {entry.hash for record in state.decisions.records for entry in record.taken.values() if entry}
    hashes |= {entry.hash for entry in state.deliverables.values() if entry}  # a design command may have built them
    for lot in (*state.graph.nodes.values(), *state.graph.retired.values()):
        for attempt in lot.attempts:
            if attempt.draft:
                hashes |= attempt.draft.work.hashes
            if attempt.fixed:
                hashes |= attempt.fixed.work.hashes
    return hashes
