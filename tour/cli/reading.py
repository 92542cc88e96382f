"""The commands that read runs. None of them changes one."""

from pathlib import Path
from typing import Annotated

import typer

from tour.cli.app import RunArgument, app, command
from tour.cli.flags import Flags
from tour.cli.json_output import JsonOption, errors_as_json, print_json
from tour.schema.errors import EXIT_CODES


@command(app, "tour runs")
def runs(as_json: JsonOption = False) -> None:
    """List the runs in reports/, the latest first."""
    from tour.cli import json_results
    from tour.cli.printing import print_runs
    from tour.cli.states import readable_states
    from tour.journal.folders import run_folders

    found = readable_states(run_folders())
    if as_json:
        print_json({"runs": [json_results.of_listed_run(folder, state) for folder, state in found]})
    else:
        print_runs(found)


@command(app, "tour show 20260114-093000-ab12 north")
def show(
    run: RunArgument = "",
    lot: Annotated[
        str, typer.Argument(help="A lot, a reviewer or a role, shown with its transcripts.", show_default=False)
    ] = "",
    as_json: JsonOption = False,
) -> None:
    """Show a run, even a live one, or one of its lots."""
    from tour.cli import json_results
    from tour.cli.showing import find_run_and_lot, show_lot, show_run

    with errors_as_json(as_json):
        folder, lot = find_run_and_lot(run, lot)
        if as_json:
            print_json(json_results.of_run(folder, lot))
            return
    if lot:
        show_lot(folder, lot)
    else:
        show_run(folder)


@command(app, "tour audit", ["network", "no_sandbox", "mount"])
def audit(
    run: Annotated[
        str,
        typer.Argument(
            help="A run's folder or id, or a shared zip file. By default the latest run.", show_default=False
        ),
    ] = "",
    junit: Annotated[Path | None, typer.Option(metavar="FILE", help="Also write the result as JUnit XML.")] = None,
    as_json: JsonOption = False,
    *,
    flags: Flags,
) -> None:
    """Check a run's hashes, quotes and checks again, with no model; or that a shared archive was not altered."""
    place = Path(run)
    is_archive = place.is_file() or (place.suffix.lower() == ".zip" and not place.is_dir())
    with errors_as_json(as_json):
        faults = _audit_archive(place, junit, as_json) if is_archive else _audit_run(run, junit, as_json, flags)
    if faults:
        raise typer.Exit(EXIT_CODES["failed"])


def _audit_archive(file: Path, junit: Path | None, as_json: bool) -> list[str]:
    from tour.cli.printing import write_audit_as_junit
    from tour.cli.sharing import archive_scope, print_archive_audit
    from tour.sharing.audit import audit_archive

    result = audit_archive(file)
    if as_json:
        print_json({"passed": not result.faults, "faults": result.faults, "fingerprint": result.fingerprint})
    else:
        print_archive_audit(result)
    if junit:
        write_audit_as_junit(result.faults, archive_scope(result), file.name, junit)
    return result.faults


def _audit_run(run: str, junit: Path | None, as_json: bool, flags: Flags) -> list[str]:
    from tour.api.provisions import read_grants
    from tour.api.signals import blocking
    from tour.cli.printing import audit_scope, print_audit, write_audit_as_junit
    from tour.cli.states import state_of
    from tour.journal.folders import find_run
    from tour.measure.audit import audit as audit_run

    folder = find_run(run)
    state = state_of(folder)
    grants = read_grants(flags.pop("mount", []), state.root)
    result = blocking(audit_run(folder, caches=grants.caches, **flags))
    if as_json:
        print_json({"passed": not result.faults, "faults": result.faults, "notes": result.notes})
    else:
        print_audit(result, state)
    if junit:
        write_audit_as_junit(result.faults, audit_scope(result), folder.name, junit, result.notes)
    return result.faults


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
