"""Where a run's root is now. A project may have been copied or moved, with the run's folder in it."""

import os
import shlex
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from pathlib import Path

from tour.engine.state import State
from tour.files.workspace import Files
from tour.journal.sqlite import Journal
from tour.schema.errors import Failed
from tour.schema.events import Applying, Started
from tour.schema.paths import on_disk

_MAX_LANDMARKS = 200


@dataclass(frozen=True)
class FoundRoot:
    recorded: Path
    likeliest: Path
    is_certain: bool = True

    def certain(self) -> Path:
        if self.is_certain:
            return self.likeliest
        message = (
            f"this run was made for {self.recorded}, but now lies in what may be a copy of it, so nothing was written"
        )
        here = shlex.quote(str(self.likeliest))
        raise Failed(message, f"say which you mean: --root {here}, or --root {shlex.quote(str(self.recorded))}")


@dataclass
class Whereabouts:
    folder: Path
    journal: Journal
    state: State

    def root_of(self, event: Started | Applying) -> FoundRoot:
        """The present place of the root that an event names."""
        root = Path(on_disk(event.root))
        now = Path(os.path.abspath(self.folder))
        if event.folder:  # format 1 did not record it
            then = Path(on_disk(event.folder))
            if now == then:
                return FoundRoot(root, root)
            carried = _carried_along(root, then, now)
            if carried and self._resembles(carried, root):
                return FoundRoot(root, carried.resolve())
            is_same_folder = now.resolve() == then.resolve()
            if carried and carried.is_dir() and not is_same_folder:
                return FoundRoot(root, carried.resolve(), is_certain=False)
        for candidate in _candidates(root, now):
            if self._resembles(candidate, root):
                return FoundRoot(root, candidate.resolve(), is_certain=candidate.resolve() == root)
        return FoundRoot(root, root)

    def _resembles(self, candidate: Path, root: Path) -> bool:
        """Whether it holds at least half of the run's materials, or with none, of what the root holds."""
        landmarks = self._materials
        if not landmarks and os.path.isdir(root):
            landmarks = os.listdir(root)
        if not landmarks:
            return False
        found = [name for name in landmarks if os.path.lexists(candidate / name)]
        return 2 * len(found) >= len(landmarks)

    @cached_property
    def _materials(self) -> list[str]:
        """Some of those that came from the root, and that the run does not delete."""
        started = self.state.started
        delivered = self.state.deliverables
        gone = {path for path, entry in delivered.items() if entry is None}
        snapshot = self.journal.load(Files, started.snapshot)
        lasting = (on_disk(path) for path in snapshot if path not in started.fetched and path not in gone)
        return list(islice(lasting, _MAX_LANDMARKS))


def _carried_along(root: Path, then: Path, now: Path) -> Path | None:
    """Where the root is, if one folder that held both it and the run was copied or moved."""
    project = Path(os.path.commonpath([root, then]))
    way_down = then.relative_to(project).parts
    depth = len(now.parts) - len(way_down)
    if depth < 1 or now.parts[depth:] != way_down:
        return None
    return Path(*now.parts[:depth]) / root.relative_to(project)


def _candidates(root: Path, folder: Path) -> Iterator[Path]:
    """Where a copy of the root could be: around the run's folder, or beside it as `src` is beside `reports`."""
    for above in folder.parents:
        if root.is_relative_to(above):
            return
        yield above
        for start in range(len(root.parts) - 1, 0, -1):
            yield above.joinpath(*root.parts[start:])
