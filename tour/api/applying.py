"""Which of a run's files `apply` and `diff` take."""

from pathlib import Path

from tour.engine.pilot import is_pilot
from tour.engine.state import State
from tour.files.apply import apply
from tour.files.workspace import Files
from tour.journal.sqlite import Journal
from tour.schema.attempt import Changes
from tour.schema.errors import GOOD_ENDS, Failed
from tour.schema.paths import AnyPath, on_disk


def before_and_after(journal: Journal, state: State) -> tuple[Changes, Changes]:
    """The files that the run changed: as the snapshot has them, and as they are delivered."""
    snapshot = journal.load(Files, state.started.snapshot)
    after = {path: entry for path, entry in state.deliverables.items() if entry != snapshot.get(path)}
    before = {path: snapshot.get(path) for path in after}
    return before, after


def apply_run(journal: Journal, state: State, *, root: AnyPath | None = None, partial: bool = False) -> list[str]:
    before, after = before_and_after(journal, state)
    last = state.applying
    finishes_an_earlier_apply = last is not None and not last.finished and last.after == after
    if not partial and not finishes_an_earlier_apply:
        _require_whole_result(state)
    return apply(journal, Path(root or state.root).resolve(), before, after)


def _require_whole_result(state: State) -> None:
    status = state.ended.status if state.ended else "interrupted"
    hint = "--partial applies the lots that passed"
    if status not in GOOD_ENDS:
        raise Failed(f"this run is {status}, not verified or accepted, so nothing was written", hint)
    if is_pilot(state):
        raise Failed("this run is only a pilot, so nothing was written", hint)


def undo(journal: Journal, state: State) -> list[str]:
    """Put back what the last apply replaced, whether or not it finished."""
    last = state.applying
    if last is None:
        raise Failed("this run has applied nothing")
    root = Path(on_disk(last.root))
    if last.undoing:
        return apply(journal, root, last.before, last.after, undoing=True)
    return apply(journal, root, last.after, last.before, undoing=True)
