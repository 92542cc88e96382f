"""`tour show`: a whole run, or one of its lots."""

import time
from pathlib import Path

from tour.cli.states import state_of
from tour.decide.naming import with_whole_ids
from tour.journal.folders import find_run, run_folders
from tour.journal.sqlite import Journal, is_live
from tour.report import live, terminal, transcripts
from tour.report.closing import closing
from tour.schema.errors import InputError, suggest
from tour.schema.text import one_line

_SPARE_LINES = 10  # beyond one for each lot, so that the board leaves none out


def find_run_and_lot(run: str, lot: str) -> tuple[Path, str]:
    """The folder and the lot that the arguments name. A lone argument may be a lot of the latest run."""
    try:
        return find_run(run), lot
    except InputError:
        is_lone_argument = bool(run) and not lot
        if not is_lone_argument or not run_folders():
            raise
        latest = find_run(None)
        if not state_of(latest).knows(run):
            raise
        return latest, run


def show_run(folder: Path) -> None:
    state = state_of(folder)
    is_running = is_live(folder)
    now = time.time() if is_running else state.time

    out = terminal.console()
    goal = terminal.text(one_line(state.started.task.goal), "bold")
    board = live.board(state, len(state.graph.nodes) + _SPARE_LINES, now, lists_members=True)
    terminal.say(out, [goal, board])
    if is_running:
        terminal.say(out, ["It is still running."])
    else:
        terminal.say(out, closing(state, folder))


def show_lot(folder: Path, name: str) -> None:
    """`name` may also be a reviewer or a role, which has transcripts and nothing else."""
    state = state_of(folder)
    if not state.knows(name):
        [name] = with_whole_ids([name], state)
    lot = state.lot(name)
    with Journal(folder) as journal:
        transcript_lines = list(transcripts.transcripts(journal, name))
    if lot is None and not transcript_lines:
        raise InputError(f'this run has no lot "{name}"', suggest(name, [*state.lots, *state.spending.roles]))

    out = terminal.console()
    if lot is not None:
        terminal.say(out, transcripts.lot_details(lot, state))
    terminal.say(out, transcript_lines)
