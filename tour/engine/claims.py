"""Which lot has written which path, letter case aside, since some file systems cannot tell `A` from `a`."""

import unicodedata
from collections.abc import Iterator
from typing import NamedTuple

from tour.schema import paths
from tour.schema.attempt import Changes


class Clash(NamedTuple):
    path: str
    other_lot: str
    other_path: str


class Claims:
    def __init__(self) -> None:
        self._writers: dict[str, dict[str, str]] = {}  # by folded name, each lot's path; a folder ends in a slash
        self._changes: dict[str, Changes] = {}  # by lot

    def add(self, lot: str, changes: Changes) -> None:
        self.release(lot)
        self._changes[lot] = changes
        for name, path in _claimed(changes):
            self._writers.setdefault(name, {})[lot] = path

    def release(self, lot: str) -> None:
        for name, _ in _claimed(self._changes.pop(lot, {})):
            self._writers[name].pop(lot, None)

    def clashes(self, lot: str, changes: Changes) -> Iterator[Clash]:
        """With other lots that wrote the same file, a file inside it, or a file where it needs a folder."""
        for path in changes:
            for name in (path, f"{path}/", *paths.parents(path)):
                for other_lot, other_path in self._writers.get(_folded(name), {}).items():
                    if other_lot != lot:
                        yield Clash(path, other_lot, other_path)


def _claimed(changes: Changes) -> Iterator[tuple[str, str]]:
    for path, entry in changes.items():
        yield _folded(path), path
        if entry:
            for parent in paths.parents(path):
                yield _folded(f"{parent}/"), path


def _folded(path: str) -> str:
    return unicodedata.normalize("NFC", path).casefold()
