"""The journal of a run: one SQLite file with its events and its content store."""

import fcntl
import json
import os
import sqlite3
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any, Self

from tour.journal.migrations import migrated
from tour.journal.record import Record, dump_event, parse_event
from tour.schema.errors import TourError
from tour.schema.events import Event
from tour.schema.text import digest

FILE_NAME = "journal.db"
LOCK_NAME = "journal.lock"
SCHEMA_VERSION = 2
_SCHEMA = f"""
BEGIN;
CREATE TABLE events (number INTEGER PRIMARY KEY, key TEXT, body TEXT NOT NULL);
CREATE UNIQUE INDEX keys ON events (key) WHERE key IS NOT NULL;
CREATE TABLE blobs (hash TEXT PRIMARY KEY, data BLOB NOT NULL);
PRAGMA user_version = {SCHEMA_VERSION};
COMMIT;
"""


class Journal(Record):
    """`Journal(folder)` reads a run, even a live one. Only the process that holds its lock may write."""

    def __init__(self, folder: Path | None, *, write: bool = False) -> None:
        self.folder = folder
        self.listeners: list[Callable[[Event], None]] = []
        self._turn = threading.RLock()
        with ExitStack() as stack:
            if folder and write:
                stack.enter_context(_lock(folder))
            with self._faults():
                self._db = self._connect(write)
                stack.callback(self._close)
                self._prepare(write)
            self._cleanup = stack.pop_all()

    def _connect(self, write: bool) -> sqlite3.Connection:
        """Without a folder, SQLite makes a temporary file."""
        name = ""
        if self.folder:
            file = (self.folder / FILE_NAME).absolute()
            # With no log there is no writer, and a read-only folder could not hold the log's index.
            sealed = not write and not os.access(self.folder, os.W_OK) and not Path(f"{file}-wal").exists()
            name = file.as_uri() + ("?immutable=1" if sealed else "" if write else "?mode=rw")
        return sqlite3.connect(name, uri=True, isolation_level=None, check_same_thread=False, timeout=10)

    def _prepare(self, write: bool) -> None:
        (version,) = self._db.execute("PRAGMA user_version").fetchone()
        if version > SCHEMA_VERSION:
            message = f"the journal in {self.folder} is from a newer version of tour (format {version})"
            raise TourError(message, "upgrade tour to open it; it was left as it is")
        if write:
            # A commit to the log survives a kill at once; it reaches the disk at the next checkpoint.
            self._db.executescript(
                "PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL; PRAGMA wal_autocheckpoint = 8000;"
            )
            if not version:
                self._db.executescript(_SCHEMA)
        if 0 < version < SCHEMA_VERSION:
            self._migrate(version, write)

    def _migrate(self, version: int, write: bool) -> None:
        """A writer replaces the events, all or none. A reader leaves them, behind a temporary table of that name."""
        stored = (json.loads(body) for (body,) in self._db.execute("SELECT body FROM main.events ORDER BY number"))
        rows = ((event.get("key") or None, json.dumps(event)) for event in migrated(stored, version))
        with self._db:
            self._db.execute("BEGIN")
            self._db.execute("CREATE TEMP TABLE events (number INTEGER PRIMARY KEY, key TEXT UNIQUE, body TEXT)")
            try:
                self._db.executemany("INSERT INTO temp.events (key, body) VALUES (?, ?)", rows)
            except (ValueError, LookupError, TypeError) as error:
                raise self._damaged("an event cannot be read") from error
            if write:
                self._db.execute("DELETE FROM main.events")
                self._db.execute("INSERT INTO main.events SELECT * FROM temp.events")
                self._db.execute("DROP TABLE temp.events")
                self._db.execute(f"PRAGMA user_version = {SCHEMA_VERSION}")

    def _damaged(self, how: str) -> TourError:
        return TourError(f"the journal in {self.folder} is damaged: {how}")

    def _close(self) -> None:
        with self._turn:
            self._db.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._cleanup.close()

    def _fault(self, error: sqlite3.Error) -> TourError:
        hint = "check that the disk has room and that the folder can be written, then resume"
        return TourError(f"cannot use the journal in {self.folder}: {error}", hint)

    @contextmanager
    def _faults(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.Error as error:
            raise self._fault(error) from error

    def _sql(self, statement: str, *values: object) -> list[Any]:
        try:
            with self._turn:
                return self._db.execute(statement, values).fetchall()
        except sqlite3.Error as error:
            raise self._fault(error) from error

    @contextmanager
    def together(self) -> Iterator[None]:
        """All that is written inside is kept, or none of it. Nothing inside may await."""
        with self._turn, self._faults(), self._db:
            self._db.execute("BEGIN IMMEDIATE")
            yield

    def flush(self) -> None:
        """Make all that is recorded survive a power cut."""
        self._sql("PRAGMA wal_checkpoint(FULL)")

    def put(self, data: bytes) -> str:
        self._sql("INSERT OR IGNORE INTO blobs VALUES (?, ?)", hash := digest(data), data)
        return hash

    def get(self, hash: str) -> bytes:
        if not (rows := self._sql("SELECT data FROM blobs WHERE hash = ?", hash)):
            raise self._damaged(f"it lacks the file {hash[:12]}")
        return bytes(rows[0][0])

    def has(self, hash: str) -> bool:
        return bool(self._sql("SELECT 1 FROM blobs WHERE hash = ?", hash))

    def emit(self, event: Event) -> None:
        statement = "INSERT OR IGNORE INTO events (key, body) VALUES (?, ?) RETURNING number"
        if self._sql(statement, event.key or None, dump_event(event)):
            for listener in self.listeners:
                listener(event)

    def recall(self, key: str) -> Event | None:
        rows = self._sql("SELECT body FROM events WHERE key = ?", key)
        return self._parse(rows[0][0]) if rows else None

    def events(self) -> Iterator[Event]:
        after = 0
        while rows := self._sql("SELECT number, body FROM events WHERE number > ? ORDER BY number LIMIT 500", after):
            after = rows[-1][0]
            yield from (self._parse(body) for _, body in rows)

    def _parse(self, body: str) -> Event:
        try:
            return parse_event(body)
        except ValueError as error:
            raise self._damaged("an event cannot be read") from error


def is_live(folder: Path) -> bool:
    """Whether a process holds the run. The lock file is only read, since its time orders the runs."""
    try:
        with (folder / LOCK_NAME).open() as file:
            fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
    except OSError as error:
        return isinstance(error, BlockingIOError)
    return False


@contextmanager
def _lock(folder: Path) -> Iterator[None]:
    from filelock import FileLock, Timeout

    lock = FileLock(folder / LOCK_NAME, thread_local=False)
    try:
        lock.acquire(timeout=0.2)  # long enough for a reader's glance
    except Timeout:
        raise TourError(f"another process is running {folder}", "wait for it, or watch it with `tour show`") from None
    try:
        yield
    finally:
        lock.release()
