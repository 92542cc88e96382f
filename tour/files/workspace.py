"""A workspace maps paths to content in the run's store. It is no real folder until a command needs one.

The snapshot never changes: a lot's changes are layers above it, and the topmost layer that has a path decides.
"""

import threading
import unicodedata
from bisect import bisect_left
from collections import ChainMap, OrderedDict
from functools import cached_property

from tour.documents.document import Document
from tour.documents.limits import TooLarge
from tour.documents.rendering import format_of, markup_of, render
from tour.journal.record import Record
from tour.schema import paths
from tour.schema.attempt import Changes, Entry
from tour.schema.encoding import DecodedText, decode
from tour.schema.events import Planned, Started
from tour.schema.reading import ReadingRules
from tour.schema.text import fingerprint
from tour.schema.version import FIRST_RELEASE

Files = dict[str, Entry]
EVERYTHING = "**"
RENDERING_PREFIX = "text/"  # of the keys of steps; the hash of the file follows
_MAX_CACHED_CHARACTERS = 8_000_000
_DOCUMENT_OVERHEAD = 500  # what a document costs in memory besides its text, counted in characters
_LAST_CHARACTER = "\U0010ffff"


class Library:
    """Reads snapshots and documents from a run's store, keeping the latest in memory."""

    def __init__(
        self,
        record: Record,
        root: paths.AnyPath = "",
        rules: ReadingRules | None = None,
        started: Started | None = None,
    ) -> None:
        """`rules` is for a record that does not hold the run's start and plan. `started` saves reading it again."""
        self.record = record
        self._rules = rules
        self._known_start = started
        self.root = paths.from_disk(root)  # where commands see the files, so a model may name them from there
        self._snapshots: dict[str, Files] = {}
        self._names: dict[str, list[str]] = {}
        self._documents: OrderedDict[tuple[str, str], Document] = OrderedDict()  # by hash and format, oldest first
        self._cached_characters = 0
        self._caching = threading.Lock()  # documents are read in threads too
        self._read: set[tuple[str, str]] = set()  # by path and hash
        self._too_large: dict[tuple[str, str], Document] = {}  # finding that out can take as long as reading

    @cached_property
    def encoding(self) -> str:
        """That of text which is not Unicode, if the task names it."""
        if self._rules is not None:
            return self._rules.encoding
        return self._started.task.encoding if self._started else ""

    @property
    def rules(self) -> ReadingRules:
        if self._rules is not None:
            return self._rules
        if self._started and self._started.version == FIRST_RELEASE:  # it read no markup
            self._rules = ReadingRules(as_source=(EVERYTHING,))
            return self._rules
        planned = self.record.recall("planned")
        if not isinstance(planned, Planned):
            return ReadingRules(self.encoding)
        self._rules = ReadingRules(self.encoding, planned.as_source)
        return self._rules

    @cached_property
    def _started(self) -> Started | None:
        started = self._known_start or self.record.recall("started")
        return started if isinstance(started, Started) else None

    def snapshot(self, hash: str) -> Files:
        if hash not in self._snapshots:
            self._snapshots[hash] = self.record.load(Files, hash)
        return self._snapshots[hash]

    def names(self, hash: str) -> list[str]:
        """The paths in a snapshot, sorted."""
        if hash not in self._names:
            self._names[hash] = sorted(self.snapshot(hash))
        return self._names[hash]

    def document(self, path: str, hash: str) -> Document:
        """A file that is too large to read gives a warning and no text."""
        if (path, hash) in self._too_large:
            return self._too_large[path, hash]
        try:
            document = self.within_limits(path, hash)
        except TooLarge as error:
            document = Document("binary", warning=str(error))
            self._too_large[path, hash] = document
        if self.has_parser(path):
            self._read.add((path, hash))
        return document

    def has_parser(self, path: str) -> bool:
        return bool(self._format_of(path))

    def has_read(self, path: str, hash: str) -> bool:
        """Whether `document` is known to need no parser for this file."""
        return (path, hash) in self._read

    def within_limits(self, path: str, hash: str) -> Document:
        """Like `document`, but a file that is too large to read raises TooLarge."""
        suffix = self._format_of(path)
        document = self._documents.get((hash, suffix))
        if document is None:
            document = self._render(hash, suffix)
            with self._caching:
                self._cache((hash, suffix), document)
        return document

    def _format_of(self, path: str) -> str:
        markup = markup_of(path)
        if markup and not paths.matches_any(self.rules.as_source, path):
            return markup
        return format_of(path)

    def _render(self, hash: str, suffix: str) -> Document:
        """What a parser gives is stored, so that a run keeps one text even if the parser changes."""
        if not suffix:
            return render(self.record.get(hash), suffix, self.encoding)
        key = f"{RENDERING_PREFIX}{hash}{suffix}"
        stored = self.record.recalled(key, Document)
        if stored is not None:
            return stored
        document = render(self.record.get(hash), suffix, self.encoding)
        return self.record.remember(key, Document, document)

    def _cache(self, key: tuple[str, str], document: Document) -> None:
        if key in self._documents:
            return
        self._documents[key] = document
        self._cached_characters += len(document.text) + _DOCUMENT_OVERHEAD
        while self._cached_characters > _MAX_CACHED_CHARACTERS and len(self._documents) > 1:
            _, oldest = self._documents.popitem(last=False)
            self._cached_characters -= len(oldest.text) + _DOCUMENT_OVERHEAD


class Workspace:
    """The snapshot under layers of changes. It notes what is looked at, which is what a result depends on."""

    def __init__(self, library: Library, snapshot: str, *layers: Changes, looked_at: set[str] | None = None) -> None:
        self.library = library
        self.snapshot = snapshot
        self.layers = layers
        self.looked_at = set() if looked_at is None else looked_at
        self.originals = library.snapshot(snapshot)
        self._entries: ChainMap[str, Entry | None] = ChainMap(*reversed(layers), self.originals)  # type: ignore[arg-type]

    def with_changes(self, *layers: Changes) -> "Workspace":
        """This workspace with more changes on top. Later changes to `layers` show through."""
        return Workspace(self.library, self.snapshot, *self.layers, *layers, looked_at=self.looked_at)

    def entry(self, path: str) -> Entry | None:
        """The file at a path, or the one that a link there leads to. Both count as looked at."""
        self.looked_at.add(path)
        entry = self._entries.get(path)
        if entry and entry.target:
            return self.entry(entry.target)
        return entry

    def __getitem__(self, path: str) -> Entry:
        entry = self.entry(path)
        if entry is None:
            raise KeyError(path)
        return entry

    def read(self, path: str) -> bytes:
        return self.library.record.get(self[path].hash)

    def decoded(self, path: str) -> DecodedText | None:
        """A text file with all that an edit needs; None if it is binary."""
        return decode(self.read(path), self.library.encoding)

    def document(self, path: str) -> Document:
        return self.library.document(path, self[path].hash)

    def target_of(self, path: str) -> str:
        """Where a link leads. Empty for any other path."""
        entry = self._entries.get(path)
        return entry.target if entry else ""

    def size_of(self, path: str) -> int:
        """For a listing, which does not count as looking at the file."""
        entry = self._entries.get(path)
        return entry.size if entry else 0

    def find(self, name: str) -> str | None:
        """The path of the file that a model or a user means; accents can be encoded in two ways."""
        spellings = (name, unicodedata.normalize("NFC", name), unicodedata.normalize("NFD", name))
        for path in dict.fromkeys(spellings):
            if self.entry(path):
                return path
        return None

    def select(self, *patterns: str) -> list[str]:
        """The paths that these names, folders and globs stand for, each once."""
        selected = []
        for pattern in patterns:
            named = self.find(pattern)
            if named:
                selected.append(named)
            else:
                candidates = self._starting_with(paths.fixed_start(pattern))
                selected += [path for path in candidates if paths.matches(pattern, path)]
        return list(dict.fromkeys(selected))

    def hashes(self, *patterns: str) -> dict[str, str]:
        return {path: self[path].hash for path in self.select(*patterns)}

    def all(self) -> Files:
        """Every file, with links followed. The caller notes what it then looks at."""
        merged: Changes = {}
        for layer in reversed(self._entries.maps):
            merged.update(layer)
        files: Files = {}
        for path, entry in merged.items():
            if entry and entry.target:
                entry = merged[entry.target]
            if entry:
                files[path] = entry
        return files

    def obstacle(self, path: str) -> str:
        """A file that stands where `path` needs a folder, or that makes `path` itself one. Empty if there is none."""
        for other in paths.parents(path) + self._starting_with(f"{path}/"):
            if self._entries.get(other):
                return other
        return ""

    @property
    def untouched(self) -> "Workspace":
        """The snapshot alone."""
        return Workspace(self.library, self.snapshot)

    @property
    def differences(self) -> Changes:
        """From the snapshot."""
        changes: Changes = {}
        for layer in self.layers:
            changes.update(layer)
        return {path: entry for path, entry in changes.items() if entry != self.originals.get(path)}

    @property
    def tree(self) -> str:
        """A fingerprint that is the same for any two workspaces of one snapshot that hold the same files."""
        return fingerprint(self.snapshot, self.differences)

    def _starting_with(self, prefix: str) -> list[str]:
        """The files whose paths have this prefix, sorted. A snapshot can be large, so it is searched by bisection."""
        names = self.library.names(self.snapshot)
        start = bisect_left(names, prefix)
        end = bisect_left(names, prefix + _LAST_CHARACTER)
        candidates = set(names[start:end])
        for layer in self.layers:
            candidates.update(path for path in layer if path.startswith(prefix))
        return sorted(path for path in candidates if self._exists(path))

    def _exists(self, path: str) -> bool:
        """False for a path that was deleted, and for a link whose target was."""
        entry = self._entries[path]
        if entry and entry.target:
            entry = self._entries[entry.target]
        return entry is not None
