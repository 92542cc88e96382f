"""Follows a run's journal, whoever writes it. Nothing here changes the run, or keeps its files open."""

import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from tour.engine.state import State
from tour.files.workspace import Library
from tour.journal.record import Record
from tour.journal.sqlite import FILE_NAME, Journal, is_live
from tour.schema.events import Event
from tour.schema.text import digest


class ReadOnlyRecord(Record):
    """A run's journal, opened on demand. What is written, such as the text of a parsed file, stays in memory."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._opened = ExitStack()
        self._journal: Journal | None = None
        self._blobs: dict[str, bytes] = {}
        self._steps: dict[str, Event] = {}

    @property
    def journal(self) -> Journal:
        if self._journal is None:
            self._journal = self._opened.enter_context(Journal(self._folder))
        return self._journal

    def close(self) -> None:
        self._journal = None
        self._opened.close()

    def put(self, data: bytes) -> str:
        hash = digest(data)
        self._blobs[hash] = data
        return hash

    def get(self, hash: str) -> bytes:
        if hash in self._blobs:
            return self._blobs[hash]
        return self.journal.get(hash)

    def has(self, hash: str) -> bool:
        return hash in self._blobs or self.journal.has(hash)

    def emit(self, event: Event) -> None:
        self._steps.setdefault(event.key, event)

    def recall(self, key: str) -> Event | None:
        return self._steps.get(key) or self.journal.recall(key)


class RunReader:
    """Its attributes may be used only inside `reading`."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.record = ReadOnlyRecord(folder)
        self.library = Library(self.record)
        self.is_live = False
        self._lock = threading.RLock()
        self._is_held = False
        self._stamp: object = None
        self.events_read = 0
        try:
            self.state = State.of(self._new_events())
        finally:
            self.record.close()

    @contextmanager
    def reading(self) -> Iterator[State]:
        """The state as it is now, for one thread at a time."""
        with self._lock:
            try:
                if not self._is_held:
                    self._catch_up()
                yield self.state
            finally:
                self.record.close()

    @contextmanager
    def held(self) -> Iterator[None]:
        """Keep the state as it is. While a decision is recorded, lots are pending for a moment, which would flicker."""
        with self.reading():
            self._is_held = True
        try:
            yield
        finally:
            with self._lock:
                self._is_held = False

    def _catch_up(self) -> None:
        was_live = self.is_live
        self.is_live = is_live(self.folder)
        stamp = self._stamp_of_files()
        if was_live or self.is_live or stamp != self._stamp:
            for event in self._new_events():
                self.state.apply(event)
        self._stamp = stamp

    def _new_events(self) -> Iterator[Event]:
        for event in self.record.journal.events(after=self.events_read):
            self.events_read += 1
            yield event

    def _stamp_of_files(self) -> object:
        """It changes whenever the journal does."""
        stamp = []
        for name in (FILE_NAME, f"{FILE_NAME}-wal"):
            with suppress(FileNotFoundError):
                status = (self.folder / name).stat()
                stamp.append((status.st_mtime_ns, status.st_size))
        return stamp
