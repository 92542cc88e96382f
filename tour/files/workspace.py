"""A workspace maps paths to content in the store. It is no real folder until a command needs one."""

import unicodedata
from bisect import bisect_left
from collections import ChainMap, OrderedDict
from functools import cache

from tour.documents.rendering import Document, TooLarge, format_of, render
from tour.journal.record import Record
from tour.schema import paths
from tour.schema.attempt import Changes, Entry
from tour.schema.text import fingerprint

Files = dict[str, Entry]
EVERYTHING = "**"
_KEPT_CHARACTERS = 8_000_000


class Library:
    """Reads snapshots and documents from a run's store, keeping the latest in memory."""

    def __init__(self, record: Record) -> None:
        self.record = record
        self.snapshot = cache(lambda hash: record.load(Files, hash))
        self.names = cache(lambda hash: sorted(self.snapshot(hash)))
        self._recent: OrderedDict[tuple[str, str], Document] = OrderedDict()
        self._size = 0

    def document(self, path: str, hash: str) -> Document:
        try:
            return self.within_limits(path, hash)
        except TooLarge as error:
            return Document("binary", warning=str(error))

    def within_limits(self, path: str, hash: str) -> Document:
        key = hash, format_of(path)
        if (document := self._recent.get(key)) is None:
            document = self._recent[key] = self._render(*key)
            self._size += len(document.text) + 500
            while self._size > _KEPT_CHARACTERS and len(self._recent) > 1:
                self._size -= len(self._recent.popitem(last=False)[1].text) + 500
        return document

    def _render(self, hash: str, suffix: str) -> Document:
        if not suffix:
            return render(self.record.get(hash), suffix)
        key = f"text/{hash}{suffix}"
        made = self.record.recalled(key, Document)
        return made or self.record.remember(key, Document, render(self.record.get(hash), suffix))


class Workspace:
    """The snapshot under layers of changes. It notes what is looked at, which is what a result depends on."""

    def __init__(self, library: Library, snapshot: str, *layers: Changes, looked_at: set[str] | None = None) -> None:
        self.library, self.snapshot, self.layers = library, snapshot, layers
        self.looked_at = set() if looked_at is None else looked_at
        self._entries: ChainMap[str, Entry | None] = ChainMap(*reversed(layers), library.snapshot(snapshot))  # type: ignore[arg-type]

    def with_changes(self, *layers: Changes) -> "Workspace":
        """This workspace with more changes on top. Later changes to `layers` show through."""
        return Workspace(self.library, self.snapshot, *self.layers, *layers, looked_at=self.looked_at)

    def entry(self, path: str) -> Entry | None:
        self.looked_at.add(path)
        entry = self._entries.get(path)
        return self.entry(entry.target) if entry and entry.target else entry

    def target_of(self, path: str) -> str:
        entry = self._entries.get(path)
        return entry.target if entry else ""

    def find(self, name: str) -> str | None:
        """The path of the file that a model or a user means; accents can be encoded in two ways."""
        spellings = (name, unicodedata.normalize("NFC", name), unicodedata.normalize("NFD", name))
        return next((path for path in dict.fromkeys(spellings) if self.entry(path)), None)

    def all(self) -> Files:
        """Every file. The caller notes what it then looks at."""
        merged: Changes = {}
        for layer in reversed(self._entries.maps):
            merged.update(layer)
        followed = {path: merged[entry.target] for path, entry in merged.items() if entry and entry.target}
        return {path: entry for path, entry in (merged | followed).items() if entry}

    def select(self, *patterns: str) -> list[str]:
        found: list[str] = []
        for pattern in patterns:
            if path := self.find(pattern):
                found.append(path)
            else:
                found += [path for path in self._starting(paths.fixed_start(pattern)) if paths.matches(pattern, path)]
        return list(dict.fromkeys(found))

    def size_of(self, path: str) -> int:
        """For a listing, which does not count as looking at the file."""
        entry = self._entries.get(path)
        return entry.size if entry else 0

    def obstacle(self, path: str) -> str:
        """A file that stands where `path` needs a folder, or that makes `path` itself one."""
        return next(
            (other for other in (*paths.parents(path), *self._starting(f"{path}/")) if self._entries.get(other)), ""
        )

    def _starting(self, start: str) -> list[str]:
        names = self.library.names(self.snapshot)
        found = names[bisect_left(names, start) : bisect_left(names, start + "\U0010ffff")]
        found += [path for layer in self.layers for path in layer if path.startswith(start)]
        return sorted({path for path in found if self._entries[self.target_of(path) or path]})

    def read(self, path: str) -> bytes:
        return self.library.record.get(self[path].hash)

    def document(self, path: str) -> Document:
        return self.library.document(path, self[path].hash)

    def __getitem__(self, path: str) -> Entry:
        if (entry := self.entry(path)) is None:
            raise KeyError(path)
        return entry

    @property
    def tree(self) -> str:
        """The same for any two workspaces of one snapshot that hold the same files."""
        base = self.library.snapshot(self.snapshot)
        changed = {path: self._entries[path] for layer in self.layers for path in layer}
        return fingerprint(self.snapshot, {path: entry for path, entry in changed.items() if entry != base.get(path)})

    def hashes(self, *patterns: str) -> dict[str, str]:
        return {path: self[path].hash for path in self.select(*patterns)}
