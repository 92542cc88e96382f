"""`apply --merge`: the run's changes over files that the user has edited since. On a conflict nothing is written."""

import stat
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from tour.files.apply import hash_of
from tour.files.merging import CannotMerge, holds_change, merge
from tour.files.snapshot import MAX_FILE_BYTES
from tour.files.workspace import Files
from tour.journal.record import Record
from tour.schema.attempt import Changes, Entry
from tour.schema.errors import Failed, Problem
from tour.schema.paths import on_disk

ContentOf = Callable[[Entry | None], bytes | None]
Versions = dict[str, list[Entry | None]]  # by path, the run's own versions that were applied, the latest first


@dataclass
class Transition:
    """What an `apply` is to write."""

    before: Changes
    after: Changes
    merged: Changes = field(default_factory=dict)  # the run's own version of each file that has the user's edits too


@dataclass
class Merger:
    root: Path
    record: Record
    snapshot: Files
    applied: Versions

    def over_edits(self, plain: Transition) -> Transition:
        """Where a file is not as `plain` expects it, the user's version is what is replaced, and so backed up."""
        result = Transition(dict(plain.before), dict(plain.after))
        taken_back = {path: self.snapshot.get(path) for path in self.applied}
        conflicts = {}
        for path, runs in (taken_back | plain.after).items():
            if path in plain.after and self._is_as_expected(path, plain):
                continue
            if self._is_no_plain_file(path):
                continue  # the writer refuses it
            try:
                users, merged = self._merge(path, runs)
            except CannotMerge as reason:
                conflicts[path] = str(reason)
                continue
            result.before[path] = users
            result.after[path] = merged
            if merged != runs:
                result.merged[path] = runs
        if conflicts:
            raise conflicts_error(
                conflicts, "nothing was written", "undo those edits, or merge by hand from `tour diff`"
            )
        return result

    def _is_as_expected(self, path: str, plain: Transition) -> bool:
        expected = [entry.hash if entry else "" for entry in (plain.before.get(path), plain.after[path])]
        return hash_of(self.root / on_disk(path)) in expected

    def _is_no_plain_file(self, path: str) -> bool:
        place = self.root / on_disk(path)
        return place.resolve() != place or (place.exists() and not place.is_file())

    def _merge(self, path: str, runs: Entry | None) -> tuple[Entry | None, Entry | None]:
        """The user's file, and the same with the run's change."""
        users, mode = self._read(path)
        base = version_in(users, self.snapshot.get(path), self.applied.get(path, []), self._content_of)
        merged = merge(self._content_of(base), users, self._content_of(runs))
        run_changed_mode = runs is not None and (base is None or base.mode != runs.mode)
        new_mode = runs.mode if runs and (run_changed_mode or users is None) else mode
        return self._stored(users, mode), self._stored(merged, new_mode)

    def _read(self, path: str) -> tuple[bytes | None, int]:
        place = self.root / on_disk(path)
        if not place.exists():
            return None, 0
        status = place.stat()
        if status.st_size > MAX_FILE_BYTES:
            raise CannotMerge(f"is larger than the limit of {MAX_FILE_BYTES // 10**6} MB for a file")
        return place.read_bytes(), stat.S_IMODE(status.st_mode)

    def _stored(self, content: bytes | None, mode: int) -> Entry | None:
        return None if content is None else self.record.put_file(content, mode)

    def _content_of(self, entry: Entry | None) -> bytes | None:
        return self.record.get(entry.hash) if entry else None


def version_in(
    users: bytes | None, original: Entry | None, applied: list[Entry | None], content_of: ContentOf
) -> Entry | None:
    """The version from which the user's file comes: one that was applied and is still in it, or else the original."""
    for version in applied:
        has_only_that_source = original is None and version is not None and users is not None
        if has_only_that_source or holds_change(users, content_of(original), content_of(version)):
            return version
    return original


def conflicts_error(conflicts: dict[str, str], consequence: str, hint: str) -> Failed:
    error = Failed(consequence, hint)
    error.problems[:0] = [Problem(f"{path} {reason}") for path, reason in conflicts.items()]
    return error
