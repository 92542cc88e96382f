"""The commands that read runs."""

import time
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from tour.cli.app import Flags, RunArgument, app, command
from tour.schema.errors import InputError, TourError, suggest
from tour.schema.text import count, one_line, usd

if TYPE_CHECKING:
    from tour.engine.state import State


def state_of(folder: Path) -> "State":
    from tour.engine.state import State
    from tour.journal.sqlite import Journal

    with Journal(folder) as journal:
        return State.of(journal.events())


def readable(folders: list[Path]) -> Iterator[tuple[Path, "State"]]:
    from tour.report import terminal

    for folder in folders:
        try:
            yield folder, state_of(folder)
        except TourError as error:
            terminal.say(terminal.console(stderr=True), [f"skipped {folder}: {error.problems[0].message}"])


@command(app, "tour runs")
def runs() -> None:
    """List the runs in reports/, the latest first."""
    from tour.journal.folders import run_folders
    from tour.journal.sqlite import is_live
    from tour.report import outcome, terminal

    rows = []
    for folder, state in readable(run_folders()):
        status = "running" if is_live(folder) else outcome.status_of(state)
        lots = f"{sum(lot.status == 'verified' for lot in state.lots.values())}/{len(state.lots)}" if state.lots else ""
        cost = "replay" if state.started.recording else usd(state.cost)
        rows.append((folder.name, status, lots, cost, one_line(state.started.task.goal, 60)))
    listed = terminal.table(["run!", "status!", "lots>", "cost>", "goal"], rows)
    terminal.say(terminal.console(), [listed if rows else "There is no run in reports/ yet."])


@command(app, "tour show 20260114-093000-ab12 north")
def show(
    run: RunArgument = "",
    lot: Annotated[
        str, typer.Argument(help="A lot, a reviewer or a role, shown with its transcripts.", show_default=False)
    ] = "",
) -> None:
    """Show a run, even a live one, or one of its lots."""
    from tour.journal.folders import find_run, run_folders
    from tour.journal.sqlite import Journal, is_live
    from tour.report import live, terminal, transcripts

    try:
        folder = find_run(run)
    except InputError:  # a lone argument may be a lot of the latest run
        if lot or not run or not run_folders() or not state_of(folder := find_run("")).knows(run):
            raise
        lot = run
    state, out = state_of(folder), terminal.console()
    if not lot:
        running = is_live(folder)
        board = live.board(state, len(state.lots) + 10, time.time() if running else state.time)
        ending = ["It is still running."] if running else terminal.closing(state, folder)
        terminal.say(out, [terminal.text(one_line(state.started.task.goal), "bold"), board, *ending])
        return
    with Journal(folder) as journal:
        said, found = list(transcripts.transcripts(journal, lot)), state.lot(lot)
    if not said and not found:
        raise InputError(
            f'this run has no lot "{lot}"', suggest(lot, [*state.lots, *state.spending.roles])
        )
    terminal.say(out, [*(transcripts.lot_details(found) if found else ()), *said])


@command(app, "tour audit", "network no_sandbox")
def audit(
    run: RunArgument = "",
    junit: Annotated[Path | None, typer.Option(metavar="FILE", help="Also write the result as JUnit XML.")] = None,
    *,
    flags: Flags,
) -> None:
    """Check a run's hashes, quotes and checks again, with no model."""
    from tour.api.signals import blocking
    from tour.journal.folders import find_run
    from tour.measure import audit as auditing
    from tour.report import outcome, terminal
    from tour.report.junit import JunitCase, write_junit

    found = blocking(auditing.audit(folder := find_run(run), **flags))
    scope = f"{count(found.files, 'file')}, {count(found.quotes, 'quote')} and {count(found.checks, 'check')}"
    status = "failed" if found.faults else "passed"
    lines = [terminal.text(f"The audit {status}: {scope} were checked again.", f"bold {terminal.COLOURS[status]}")]
    terminal.say(terminal.console(), [*found.faults, *lines, f"The run itself: {outcome.headline(state_of(folder))}."])
    if junit:
        cases = [JunitCase(f"fault {at}", "failed", fault) for at, fault in enumerate(found.faults, 1)]
        write_junit(junit, f"audit {folder.name}", cases or [JunitCase(scope, "verified")])
    raise typer.Exit(bool(found.faults))


@command(app, "tour compare reports/planned reports/solo")
def compare(
    one: Annotated[str, typer.Argument(metavar="RUN", help="A run's folder or id.")],
    other: Annotated[str, typer.Argument(metavar="RUN", help="Another, such as the same task with --solo.")],
) -> None:
    """Set the outcome, cost and time of two runs side by side."""
    from tour.journal.folders import find_run
    from tour.report import comparison, terminal

    first, second = ((folder.name, state_of(folder)) for folder in (find_run(one), find_run(other)))
    terminal.say(terminal.console(), comparison.side_by_side(first, second))
