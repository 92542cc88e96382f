"""The test reports that a command writes in its copy. Only what this very run wrote counts, and no link is followed."""

import os
import stat
from collections.abc import Iterator
from pathlib import Path

from tour.files.snapshot import MAX_FILE_BYTES
from tour.journal.record import Record
from tour.schema import paths

# Left to itself, pytest runs no test at all if one file does not load, and its settings may stop it at a failure.
_PYTEST_OPTIONS = "--continue-on-collection-errors --maxfail=0"


def reporting_every_test(command: str) -> str:
    """A test that is missing from a report can be compared with nothing."""
    return f'export PYTEST_ADDOPTS="$PYTEST_ADDOPTS {_PYTEST_OPTIONS}"; {command}'


def remove_reports(folder: Path, pattern: str) -> None:
    """A report that was committed, or that a worker wrote, must not pass for the command's."""
    for _, file in _matching(folder, pattern):
        file.unlink()


def store_reports(folder: Path, pattern: str, record: Record) -> dict[str, str]:
    """The hash of each report, by its path."""
    hashes = {}
    for path, file in _matching(folder, pattern):
        status = file.lstat()
        is_readable = stat.S_ISREG(status.st_mode) and os.access(file, os.R_OK)
        if is_readable and status.st_size <= MAX_FILE_BYTES:
            hashes[path] = record.put(file.read_bytes())
    return hashes


def _matching(folder: Path, pattern: str) -> Iterator[tuple[str, Path]]:
    start = paths.fixed_start(pattern).rpartition("/")[0]
    top = folder / paths.on_disk(start)
    if os.path.realpath(top) != str(top):
        return
    for parent, _, names in os.walk(top):
        for name in sorted(names):
            file = Path(parent, name)
            path = paths.from_disk(file.relative_to(folder))
            if paths.matches(pattern, path):
                yield path, file
