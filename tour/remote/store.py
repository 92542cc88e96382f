"""The store that a coordinator and its workers share: a folder, or a bucket.

Under a run's id it holds files by hash, a log of events for each attempt, and a mark for each closed lease.
Nothing in it is ever changed, and a reader sees each file whole or not at all.
"""

import os
import time
from collections.abc import Container, Iterator
from contextlib import contextmanager

import fsspec

from tour.journal.record import parse_event
from tour.schema.errors import InputError, TourError
from tour.schema.events import Event
from tour.schema.fields import Data
from tour.schema.text import digest, fingerprint, one_line

_DRAFT_SUFFIX = ".part"
_LOG_NAME_DIGITS = 24
_RANDOM_NAME_BYTES = 4


class LogEntry(Data):
    """An event in an attempt's log, with the files that were stored since the one before."""

    lease: str
    body: str
    files: list[str]

    @property
    def event(self) -> Event:
        return parse_event(self.body)


class SharedStore:
    def __init__(self, url: str) -> None:
        self.url = url
        try:
            self._file_system, self._base = fsspec.core.url_to_fs(url, use_listings_cache=False)
        except (ImportError, ValueError) as error:
            raise InputError(f"cannot open the store {url}: {error}") from None
        self._is_folder = "file" in self._file_system.protocol

    # Files

    def hashes(self, run: str) -> set[str]:
        return set(self._names_in(f"{run}/files"))

    def put(self, run: str, data: bytes) -> str:
        hash = digest(data)
        self._write(f"{run}/files/{hash}", data)
        return hash

    def get(self, run: str, hash: str) -> bytes:
        data = self._read(f"{run}/files/{hash}")
        if digest(data) != hash:
            hint = "delete it and resume; if a worker made it, resume with --yes and no --temporal, to make it again"
            raise TourError(f"the file {hash[:12]} in the store {self.url} does not match its hash", hint)
        return data

    # Logs

    def append(self, run: str, attempt_key: str, entry: LogEntry) -> str:
        """Gives the entry's name. Names sort by time, and two workers never choose the same."""
        name = f"{time.time_ns()}-{_random_name()}"
        self._write(f"{_log_folder(run, attempt_key)}/{name}", entry.model_dump_json().encode())
        return name

    def read_log(self, run: str, attempt_key: str, known: Container[str] = ()) -> dict[str, LogEntry]:
        """The entries by name, oldest first, without those whose names are `known`."""
        folder = _log_folder(run, attempt_key)
        entries = {}
        for name in self._names_in(folder):
            if name not in known:
                entries[name] = LogEntry.model_validate_json(self._read(f"{folder}/{name}"))
        return entries

    # Leases

    def close_lease(self, run: str, lease: str) -> None:
        """From then on no worker begins a call on it."""
        self._write(f"{run}/closed/{lease}", b"")

    def is_closed(self, run: str, lease: str) -> bool:
        with self._faults():
            return bool(self._file_system.exists(f"{self._base}/{run}/closed/{lease}"))

    # The file system

    def _write(self, name: str, data: bytes) -> None:
        path = f"{self._base}/{name}"
        with self._faults():
            if self._is_folder:
                self._write_by_renaming(path, data)
            else:
                self._file_system.pipe_file(path, data)

    def _write_by_renaming(self, path: str, data: bytes) -> None:
        """Unlike a bucket, a folder would show a file that is half written."""
        draft = f"{path}.{_random_name()}{_DRAFT_SUFFIX}"
        self._file_system.makedirs(os.path.dirname(path), exist_ok=True)
        self._file_system.pipe_file(draft, data)
        os.replace(draft, path)

    def _read(self, name: str) -> bytes:
        with self._faults():
            return bytes(self._file_system.cat_file(f"{self._base}/{name}"))

    def _names_in(self, folder: str) -> list[str]:
        with self._faults():
            paths = self._file_system.find(f"{self._base}/{folder}")
        return sorted(os.path.basename(path) for path in paths if not path.endswith(_DRAFT_SUFFIX))

    @contextmanager
    def _faults(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:  # Each kind of file system has errors of its own.
            cause = one_line(f"{type(error).__name__}: {error}")
            hint = "every machine must reach the same store"
            raise TourError(f"cannot use the store {self.url}: {cause}", hint) from error


def _log_folder(run: str, attempt_key: str) -> str:
    """All the steps of one attempt share a log."""
    return f"{run}/logs/{fingerprint(attempt_key)[:_LOG_NAME_DIGITS]}"


def _random_name() -> str:
    return os.urandom(_RANDOM_NAME_BYTES).hex()
