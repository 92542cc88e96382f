"""Takes things out of a finished run: its changes, its patch, its recording."""

from collections.abc import Iterator
from pathlib import Path

from tour.api import applying, recording
from tour.engine.state import State
from tour.files.apply import replace_file
from tour.files.patch import patch
from tour.journal.folders import find_run
from tour.journal.sqlite import Journal
from tour.report.files import write_reports
from tour.schema.attempt import Changes
from tour.schema.paths import AnyPath, from_disk


def apply_files(run: AnyPath, *, root: AnyPath | None = None, partial: bool = False, undo: bool = False) -> list[str]:
    folder = find_run(run)
    with Journal(folder, write=True) as journal:
        state = State.of(journal.events())
        journal.listeners.append(state.apply)
        if undo:
            written = applying.undo(journal, state)
        else:
            written = applying.apply_run(journal, state, root=root, partial=partial)
        write_reports(folder, journal, state)
        return written


def patch_of(run: AnyPath) -> Iterator[bytes]:
    """Inside a git repository the paths start at its top, since `git apply` silently skips any others."""
    with Journal(find_run(run)) as journal:
        state = State.of(journal.events())
        prefix = _place_in_repository(state.root)
        before, after = applying.before_and_after(journal, state)
        yield from patch(journal, _prefixed(prefix, before), _prefixed(prefix, after))


def _place_in_repository(root: Path) -> str:
    if (root / ".git").exists():
        return ""
    for folder in root.parents:
        if (folder / ".git").exists():
            return f"{from_disk(root.relative_to(folder))}/"
    return ""


def _prefixed(prefix: str, changes: Changes) -> Changes:
    return {prefix + path: entry for path, entry in changes.items()}


def export_recording(run: AnyPath, file: Path, note: str = "") -> int:
    """Gives the number of calls recorded."""
    with Journal(find_run(run)) as journal:
        recorded = recording.export(journal, note)
    replace_file(file, recorded.model_dump_json(indent=1).encode() + b"\n")
    return len(recorded.replies)
