"""Where a run's root is now. A project may have been copied or moved, with the run's folder in it."""

import os
import shlex
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from pathlib import Path

from tour.engine.state import State
from tour.files.apply import hash_of
from tour.files.workspace import Files
from tour.journal.sqlite import Journal
from tour.schema.arguments import BrainstormArguments, DraftArguments, PlanArguments, ResolveArguments
from tour.schema.errors import Failed, InputError
from tour.schema.events import Applying, Started
from tour.schema.paths import on_disk

_MAX_LANDMARKS = 200
# These kinds of run write into the project as they go, at the places that they began with.
_WRITING_KINDS = (PlanArguments, BrainstormArguments, DraftArguments, ResolveArguments)


@dataclass(frozen=True)
class FoundRoot:
    recorded: Path
    likeliest: Path
    is_certain: bool = True

    def certain(self) -> Path:
        if self.is_certain:
            return self.likeliest
        message = f"this run was made for {self.recorded}, and {self.likeliest} may be a copy, so nothing was written"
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

    def root_from(self, current_folder: Path) -> FoundRoot:
        """A run that is kept outside its project does not travel with it, so only the current folder shows a copy."""
        found = self.root_of(self.state.started)
        root = found.likeliest
        is_at_root = current_folder.is_relative_to(root) or root.is_relative_to(current_folder)
        if is_at_root or self.folder.resolve().is_relative_to(root) or not self._has_same_materials(current_folder):
            return found
        return FoundRoot(found.recorded, current_folder, is_certain=False)

    def refuse_to_write_from_a_copy(self) -> None:
        started = self.state.started
        if not isinstance(started.arguments, _WRITING_KINDS):
            return
        found = self.root_of(started)
        if found.is_certain and found.likeliest != found.recorded:
            message = f"this run writes into {found.recorded}, and has been copied or moved to {found.likeliest}"
            raise InputError(message, "resume it where it began, or start the command again here")

    def _has_same_materials(self, candidate: Path) -> bool:
        """Whether it holds at least half of the run's materials, byte for byte."""
        same = [name for name, hash in self._materials.items() if _holds(candidate / name, hash)]
        return bool(same) and 2 * len(same) >= len(self._materials)

    def _resembles(self, candidate: Path, root: Path) -> bool:
        """Whether it holds at least half of the run's materials, or with none, of what the root holds."""
        landmarks = list(self._materials)
        if not landmarks and os.path.isdir(root):
            landmarks = os.listdir(root)
        if not landmarks:
            return False
        found = [name for name in landmarks if os.path.lexists(candidate / name)]
        return 2 * len(found) >= len(landmarks)

    @cached_property
    def _materials(self) -> dict[str, str]:
        """The hashes of some of those that came from the root, and that the run does not delete."""
        started = self.state.started
        delivered = self.state.deliverables
        gone = {path for path, entry in delivered.items() if entry is None}
        snapshot = self.journal.load(Files, started.snapshot)
        lasting = (path for path in snapshot if path not in started.fetched and path not in gone)
        return {on_disk(path): snapshot[path].hash for path in islice(lasting, _MAX_LANDMARKS)}


def _holds(place: Path, hash: str) -> bool:
    return os.access(place, os.R_OK) and hash_of(place) == hash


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
