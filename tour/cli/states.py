"""Loads the state of a run from its folder, for the commands that only read."""

from collections.abc import Iterator
from pathlib import Path

from tour.engine.state import State
from tour.journal.sqlite import Journal
from tour.report import terminal
from tour.schema.errors import TourError


def state_of(folder: Path) -> State:
    with Journal(folder) as journal:
        return State.of(journal.events())


def readable_states(folders: list[Path]) -> Iterator[tuple[Path, State]]:
    """Each folder with its state. A run that cannot be read is skipped, with a line on stderr."""
    for folder in folders:
        try:
            state = state_of(folder)
        except TourError as error:
            reason = error.problems[0].message
            terminal.say(terminal.console(stderr=True), [f"skipped {folder}: {reason}"])
        else:
            yield folder, state
