"""Indexes each source once in a run, for all its lots, off the event loop."""

import asyncio
from collections import OrderedDict, defaultdict
from pathlib import PurePosixPath
from typing import NamedTuple
from weakref import WeakKeyDictionary

from tour.checks.figures.facts import facts_of
from tour.checks.figures.index import FigureIndex
from tour.checks.figures.layout import stretches_of
from tour.documents.document import Document
from tour.files.workspace import Library, Workspace
from tour.threads import in_thread

MAX_KEPT_BYTES = 200_000_000
_SOURCE_OVERHEAD = 1_000  # what a source costs in memory besides its facts

_Key = tuple[str, str]  # the hash of a file, and its suffix


class IndexedSource(NamedTuple):
    figures: FigureIndex
    is_unreadable: bool  # a model can look at a picture or a scan, and code cannot


def index_of(path: str, document: Document) -> FigureIndex:
    stretches = stretches_of(path, document.text, has_markers=document.kind != "text")
    return FigureIndex(facts_of(stretches), len(document.text))


class _RunIndexes:
    """Past its limit, it forgets the source that was used longest ago."""

    def __init__(self) -> None:
        self._sources: OrderedDict[_Key, IndexedSource] = OrderedDict()
        self._locks: defaultdict[_Key, asyncio.Lock] = defaultdict(asyncio.Lock)
        self._bytes = 0

    async def get(self, path: str, files: Workspace) -> IndexedSource:
        key = (files[path].hash, PurePosixPath(path).suffix.lower())
        async with self._locks[key]:  # the lots that come while it is being indexed wait for that
            if key not in self._sources:
                document = files.document(path)
                index = await in_thread(lambda: index_of(path, document))
                self._keep(key, IndexedSource(index, bool(document.media_type) or document.kind == "binary"))
            self._sources.move_to_end(key)
            return self._sources[key]

    def _keep(self, key: _Key, source: IndexedSource) -> None:
        self._sources[key] = source
        self._bytes += source.figures.size_in_bytes + _SOURCE_OVERHEAD
        while self._bytes > MAX_KEPT_BYTES and len(self._sources) > 1:
            _, oldest = self._sources.popitem(last=False)
            self._bytes -= oldest.figures.size_in_bytes + _SOURCE_OVERHEAD


_BY_RUN: WeakKeyDictionary[Library, _RunIndexes] = WeakKeyDictionary()


async def indexed(path: str, files: Workspace) -> IndexedSource:
    return await _BY_RUN.setdefault(files.library, _RunIndexes()).get(path, files)
