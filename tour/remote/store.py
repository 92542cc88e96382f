"""The store that coordinator and workers share: files by hash, and a log of events for each job."""

import os
import time
from collections.abc import Iterator
from contextlib import contextmanager

import fsspec

from tour.journal.record import parse_event
from tour.schema.errors import InputError, TourError
from tour.schema.events import Event
from tour.schema.fields import Data
from tour.schema.text import digest, one_line


class LogEntry(Data):
    """An event in a job's log, with the files that were stored since the one before."""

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
            self._fs, self._base = fsspec.core.url_to_fs(url, use_listings_cache=False)
        except (ImportError, ValueError) as error:
            raise InputError(f"cannot open the store {url}: {error}") from None
        self._is_folder = "file" in self._fs.protocol

    @contextmanager
    def _faults(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:  # each kind of file system has errors of its own
            cause = one_line(f"{type(error).__name__}: {error}")
            raise TourError(
                f"cannot use the store {self.url}: {cause}", "every machine must reach the same store"
            ) from error

    def _write(self, name: str, data: bytes) -> None:
        path = f"{self._base}/{name}"
        with self._faults():
            if not self._is_folder:
                return self._fs.pipe_file(path, data)  # type: ignore[no-any-return]
            # An object store shows a file whole or not at all; in a folder, a rename does that.
            self._fs.makedirs(os.path.dirname(path), exist_ok=True)
            self._fs.pipe_file(draft := f"{path}.{os.urandom(4).hex()}.part", data)
            return os.replace(draft, path)

    def _read(self, name: str) -> bytes:
        with self._faults():
            return bytes(self._fs.cat_file(f"{self._base}/{name}"))

    def _names(self, folder: str) -> list[str]:
        with self._faults():
            return sorted(
                name
                for path in self._fs.find(f"{self._base}/{folder}")
                if not (name := os.path.basename(path)).endswith(".part")
            )

    def hashes(self, run: str) -> set[str]:
        return set(self._names(f"{run}/files"))

    def put(self, run: str, data: bytes) -> str:
        self._write(f"{run}/files/{(hash := digest(data))}", data)
        return hash

    def get(self, run: str, hash: str) -> bytes:
        if digest(data := self._read(f"{run}/files/{hash}")) != hash:
            hint = "delete it and resume; if a worker made it, resume with --yes and no --temporal, to make it again"
            raise TourError(f"the file {hash[:12]} in the store {self.url} does not match its hash", hint)
        return data

    def append(self, log: str, entry: LogEntry) -> str:
        self._write(f"{log}/{(name := f'{time.time_ns()}-{os.urandom(4).hex()}')}", entry.model_dump_json().encode())
        return name

    def catch_up(self, log: str, known: dict[str, LogEntry]) -> dict[str, LogEntry]:
        """Add to `known` the entries of a log that it lacks."""
        for name in self._names(log):
            if name not in known:
                known[name] = LogEntry.model_validate_json(self._read(f"{log}/{name}"))
        return known

    def close_lease(self, run: str, lease: str) -> None:
        self._write(f"{run}/closed/{lease}", b"")

    def is_closed(self, run: str, lease: str) -> bool:
        with self._faults():
            return bool(self._fs.exists(f"{self._base}/{run}/closed/{lease}"))
