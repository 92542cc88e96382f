"""The commands that read runs. None of them changes one."""

from pathlib import Path
from typing import Annotated

import typer

from tour.cli.app import RunArgument, app, command
from tour.cli.flags import Flags
from tour.schema.errors import EXIT_CODES


@command(app, "tour runs")
def runs() -> None:
    """List the runs in reports/, the latest first."""
    from tour.cli.printing import print_runs
    from tour.cli.states import readable_states
    from tour.journal.folders import run_folders

    print_runs(readable_states(run_folders()))


@command(app, "tour show 20260114-093000-ab12 north")
def show(
    run: RunArgument = "",
    lot: Annotated[
        str, typer.Argument(help="A lot, a reviewer or a role, shown with its transcripts.", show_default=False)
    ] = "",
) -> None:
    """Show a run, even a live one, or one of its lots."""
    from tour.cli.showing import find_run_and_lot, show_lot, show_run

    folder, lot = find_run_and_lot(run, lot)
    if lot:
        show_lot(folder, lot)
    else:
        show_run(folder)


@command(app, "tour audit", ["network", "no_sandbox"])
def audit(
    run: RunArgument = "",
    junit: Annotated[Path | None, typer.Option(metavar="FILE", help="Also write the result as JUnit XML.")] = None,
    *,
    flags: Flags,
) -> None:
    """Check a run's hashes, quotes and checks again, with no model."""
    from tour.api.signals import blocking
    from tour.cli.printing import print_audit, write_audit_as_junit
    from tour.cli.states import state_of
    from tour.journal.folders import find_run
    from tour.measure.audit import audit as audit_run

    folder = find_run(run)
    result = blocking(audit_run(folder, **flags))
    print_audit(result, state_of(folder))
    if junit:
        write_audit_as_junit(result, folder.name, junit)
    if result.faults:
        raise typer.Exit(EXIT_CODES["failed"])


@command(app, "tour compare reports/planned reports/solo")
def compare(
    one: Annotated[str, typer.Argument(metavar="RUN", help="A run's folder or id.")],
    other: Annotated[str, typer.Argument(metavar="RUN", help="Another, such as the same task with --solo.")],
) -> None:
    """Set the outcome, cost and time of two runs side by side."""
    from tour.cli.states import state_of
    from tour.journal.folders import find_run
    from tour.report import comparison, terminal

    first = find_run(one)
    second = find_run(other)
    lines = comparison.side_by_side((first.name, state_of(first)), (second.name, state_of(second)))
    terminal.say(terminal.console(), lines)
