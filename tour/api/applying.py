"""Which of a run's files `apply` and `diff` take."""

from pathlib import Path

from tour.engine.state import State
from tour.files.apply import apply
from tour.files.workspace import Files
from tour.journal.sqlite import Journal
from tour.schema import paths
from tour.schema.attempt import Changes
from tour.schema.errors import Failed
from tour.schema.paths import AnyPath


def before_and_after(journal: Journal, state: State) -> tuple[Changes, Changes]:
    snapshot = journal.load(Files, state.started.snapshot)
    after = {path: entry for path, entry in state.deliverables.items() if entry != snapshot.get(path)}
    return {path: snapshot.get(path) for path in after}, after


def apply_run(journal: Journal, state: State, *, root: AnyPath | None = None, partial: bool = False) -> list[str]:
    before, after = before_and_after(journal, state)
    status = state.ended.status if state.ended else "interrupted"
    unfinished = state.applying and not state.applying.finished and state.applying.after == after
    if (status != "verified" or state.is_pilot) and not partial and not unfinished:
        what = "only a pilot" if status == "verified" else f"{status}, not verified"
        raise Failed(f"this run is {what}, so nothing was written", "--partial applies the lots that were verified")
    return apply(journal, Path(root or state.root).resolve(), before, after)


def undo(journal: Journal, state: State) -> list[str]:
    """Put back what the last apply replaced, whether or not it finished."""
    if not (last := state.applying):
        raise Failed("this run has applied nothing")
    if last.undoing:
        return apply(journal, Path(paths.on_disk(last.root)), last.before, last.after, undoing=True)
    return apply(journal, Path(paths.on_disk(last.root)), last.after, last.before, undoing=True)
