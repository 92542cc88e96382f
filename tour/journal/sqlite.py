"""The journal of a run: one SQLite file with its events and its content store.

Events are only ever added, and a key is recorded once. One process writes, under a lock; any number may read.
"""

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
from tour.schema.paths import from_disk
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
# A commit to the log survives a kill at once; it reaches the disk at the next checkpoint.
_WRITER_SETTINGS = """
PRAGMA journal_mode = WAL;
PRAGMA synchronous = NORMAL;
PRAGMA wal_autocheckpoint = 8000;
"""

_BUSY_SECONDS = 10
_LOCK_WAIT_SECONDS = 0.2  # long enough for `is_live` in another process to let go of the lock
_EVENTS_PER_READ = 500


class Journal(Record):
    """`Journal(folder)` reads a run, even a live one. With `write`, it holds the run's lock until it is closed.

    Without a folder, the journal is a temporary file.
    """

    def __init__(self, folder: Path | None, *, write: bool = False) -> None:
        self.folder = folder
        self.listeners: list[Callable[[Event], None]] = []  # each is called with every new event
        self._mutex = threading.RLock()  # threads share the one connection
        with ExitStack() as stack:
            if folder and write:
                stack.enter_context(_lock(folder))
            with self._reporting_faults():
                self._db = _connect(folder, write)
                stack.callback(self._close)
                self._prepare(write)
            # It opened without an error, so the lock and the connection are kept until `__exit__`.
            self._cleanup = stack.pop_all()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._cleanup.close()

    @property
    def place(self) -> str:
        """Its folder, as events record it. Links are kept, since two projects may link to one folder of runs."""
        return from_disk(os.path.abspath(self.folder)) if self.folder else ""

    @contextmanager
    def together(self) -> Iterator[None]:
        """All that is written inside is kept, or none of it. Nothing inside may await."""
        with self._mutex, self._reporting_faults(), self._db:
            self._db.execute("BEGIN IMMEDIATE")
            yield

    def flush(self) -> None:
        """Make all that is recorded survive a power cut."""
        self._execute("PRAGMA wal_checkpoint(FULL)")

    def put(self, data: bytes) -> str:
        hash = digest(data)
        self._execute("INSERT OR IGNORE INTO blobs VALUES (?, ?)", hash, data)
        return hash

    def get(self, hash: str) -> bytes:
        rows = self._execute("SELECT CAST(data AS BLOB) FROM blobs WHERE hash = ?", hash)
        if not rows:
            raise self._damaged(f"it lacks the file {hash[:12]}")
        [(data,)] = rows
        if digest(data) != hash:
            raise self._damaged(f"the file {hash[:12]} was altered, and no longer matches its hash")
        return bytes(data)

    def has(self, hash: str) -> bool:
        return bool(self._execute("SELECT 1 FROM blobs WHERE hash = ?", hash))

    def emit(self, event: Event) -> None:
        key = event.key or None  # only a null key may be repeated
        statement = "INSERT OR IGNORE INTO events (key, body) VALUES (?, ?)"
        with self._mutex:  # so that listeners hear the events of several threads in the order of the journal
            if self._insert(statement, key, dump_event(event)):
                for listener in self.listeners:
                    listener(event)

    def recall(self, key: str) -> Event | None:
        rows = self._execute("SELECT body FROM events WHERE key = ?", key)
        if not rows:
            return None
        [(body,)] = rows
        return self._parse(body)

    def events(self, after: int = 0) -> Iterator[Event]:
        """In order, without the first `after`. They are read in batches, so that a long run need not fit in memory."""
        statement = "SELECT number, body FROM events WHERE number > ? ORDER BY number LIMIT ?"
        last_number = after
        while rows := self._execute(statement, last_number, _EVENTS_PER_READ):
            for number, body in rows:
                last_number = number
                yield self._parse(body)

    def _prepare(self, write: bool) -> None:
        """Create the tables of a new journal, or bring an old one up to this format."""
        (version,) = self._db.execute("PRAGMA user_version").fetchone()
        if version > SCHEMA_VERSION:
            message = f"the journal in {self.folder} is from a newer version of tour (format {version})"
            raise TourError(message, "upgrade tour to open it; it was left as it is")
        if write:
            self._db.executescript(_WRITER_SETTINGS)
        if write and version == 0:
            self._db.executescript(_SCHEMA)
        if 0 < version < SCHEMA_VERSION:
            self._migrate(version, write)

    def _migrate(self, version: int, write: bool) -> None:
        """Convert the events into a temporary table, which hides the stored table of the same name.

        A reader stops there, and leaves the file as it is. A writer then replaces the stored events, all or none.
        """
        stored_rows = self._db.execute("SELECT body FROM main.events ORDER BY number")
        old_events = (json.loads(body) for (body,) in stored_rows)
        rows = (_as_row(event) for event in migrated(old_events, version))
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

    def _close(self) -> None:
        with self._mutex:
            self._db.close()

    def _execute(self, statement: str, *values: object) -> list[Any]:
        try:  # every read and write comes through here, and `_reporting_faults` would slow it
            with self._mutex:
                return self._db.execute(statement, values).fetchall()
        except sqlite3.Error as error:
            raise self._unusable(error) from error

    def _insert(self, statement: str, *values: object) -> bool:
        """Whether a row was added. SQLite 3.34 cannot give the row back."""
        try:
            with self._mutex:
                return self._db.execute(statement, values).rowcount > 0
        except sqlite3.Error as error:
            raise self._unusable(error) from error

    def _parse(self, body: str) -> Event:
        try:
            return parse_event(body)
        except ValueError as error:
            raise self._damaged("an event cannot be read") from error

    @contextmanager
    def _reporting_faults(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.Error as error:
            raise self._unusable(error) from error

    def _unusable(self, error: sqlite3.Error) -> TourError:
        hint = "check that the disk has room and that the folder can be written, then resume"
        return TourError(f"cannot use the journal in {self.folder}: {error}", hint)

    def _damaged(self, how: str) -> TourError:
        return TourError(f"the journal in {self.folder} is damaged: {how}")


def _connect(folder: Path | None, write: bool) -> sqlite3.Connection:
    uri = _uri(folder, write)
    return sqlite3.connect(uri, uri=True, isolation_level=None, check_same_thread=False, timeout=_BUSY_SECONDS)


def _uri(folder: Path | None, write: bool) -> str:
    if folder is None:
        return ""  # SQLite makes a temporary file
    file = (folder / FILE_NAME).absolute()
    if write:
        return file.as_uri()
    # A read-only folder could not hold the index of SQLite's log; but with no log there is no writer to mind.
    if not os.access(folder, os.W_OK) and not Path(f"{file}-wal").exists():
        return f"{file.as_uri()}?immutable=1"
    return f"{file.as_uri()}?mode=rw"  # unlike the default, this never creates the file


def _as_row(event: dict[str, Any]) -> tuple[str | None, str]:
    key = event.get("key") or None
    body = json.dumps(event)
    parse_event(body)  # a damaged journal must be found out while it is still in its own format
    return key, body


def is_live(folder: Path) -> bool:
    """Whether a process holds the run. The lock file is only read, since its time orders the runs."""
    try:
        with (folder / LOCK_NAME).open() as file:
            fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
    except BlockingIOError:
        return True
    except OSError:
        return False
    return False


@contextmanager
def _lock(folder: Path) -> Iterator[None]:
    from filelock import FileLock, Timeout

    lock = FileLock(folder / LOCK_NAME, thread_local=False)
    try:
        lock.acquire(timeout=_LOCK_WAIT_SECONDS)
    except Timeout:
        raise TourError(f"another process is running {folder}", "wait for it, or watch it with `tour show`") from None
    try:
        yield
    finally:
        lock.release()
