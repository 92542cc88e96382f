"""Parses documents off the event loop.

A workspace gives a document at once, parsing it if it must, and a long PDF takes minutes. So wherever a new file
enters a run it is read ahead, and whoever asks for it later finds its text in the store.
"""

import threading
from collections.abc import Iterable

from tour.files.workspace import Library, Workspace
from tour.threads import in_thread

_parsing = threading.Lock()  # two lots that want the same file parse it once, and two long ones never share memory


async def read_ahead(files: Workspace, paths: Iterable[str]) -> None:
    """This does not count as looking at the files."""
    unnoticed = Workspace(files.library, files.snapshot, *files.layers)
    for path in list(filter(files.library.has_parser, paths)):
        entry = unnoticed.entry(path)
        if entry and not files.library.has_read(path, entry.hash):
            await _read(files.library, path, entry.hash)


async def _read(library: Library, path: str, hash: str) -> None:
    def parse() -> None:
        with _parsing:
            library.document(path, hash)

    await in_thread(parse)
