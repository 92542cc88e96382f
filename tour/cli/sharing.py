"""The command that shares a run, and what is printed about an archive."""

import shlex
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from tour.cli.app import RunArgument, app, command
from tour.cli.json_output import JsonOption, errors_as_json, print_json
from tour.schema.text import count

if TYPE_CHECKING:
    from tour.sharing.audit import ArchiveAudit


@command(app, "tour share -o result.zip")
def share(
    run: RunArgument = "",
    *,
    out: Annotated[Path, typer.Option("--out", "-o", metavar="FILE", help="The zip file to write.")],
    ignore_edits: Annotated[
        bool, typer.Option("--ignore-edits", help="Share the run's own version of a deliverable that you edited.")
    ] = False,
    planner_text: Annotated[
        bool, typer.Option("--planner-text", help="Also share the criteria and questions that the planner wrote.")
    ] = False,
    as_json: JsonOption = False,
) -> None:
    """Pack a run's report, deliverables and quoted passages, and no other text of its materials."""
    from tour.api.sharing import share as share_run
    from tour.report import terminal

    with errors_as_json(as_json):
        shared = share_run(run, out, ignore_edits=ignore_edits, planner_text=planner_text)
    if as_json:
        print_json({"file": str(out), "fingerprint": shared.fingerprint, "warnings": shared.warnings})
        return
    warnings = [terminal.text(f"warning: {warning}", "yellow") for warning in shared.warnings]
    terminal.say(terminal.console(stderr=True), warnings)
    files = count(len([file for file in shared.report.produced if file.sha256]), "deliverable")
    lines = [
        f"Wrote {out}, with the report and {files}. The run itself: {shared.report.headline}.",
        "Its quotes are text of your materials, so read its report.html before you send it.",
        f"Fingerprint: {shared.fingerprint}",
        f"Give the receiver that by another route; `tour audit {shlex.quote(out.name)}` prints it.",
    ]
    terminal.say(terminal.console(), lines)


def print_archive_audit(audit: "ArchiveAudit") -> None:
    from tour.report import terminal

    out = terminal.console()
    if audit.faults:
        conclusion = terminal.text("The audit failed: this archive was altered or damaged.", "bold red")
        terminal.say(out, [*audit.faults, conclusion])
        return
    conclusion = terminal.text(f"The audit passed: {archive_scope(audit)} were checked again.", "bold green")
    lines = [
        f"The run itself, by its report: {audit.headline}.",
        f"The materials are not in the archive, so the checks and {count(audit.source_quotes, 'quote')} of sources "
        "could not be tried again.",
        "This shows that the archive agrees with itself, not who made it: anyone can rebuild a whole archive. "
        "Compare the fingerprint with the sender's.",
        f"Fingerprint: {audit.fingerprint}",
    ]
    terminal.say(out, [conclusion, *lines])


def archive_scope(audit: "ArchiveAudit") -> str:
    rows = f", {count(audit.rows, 'row')}" if audit.rows else ""
    return f"{count(audit.files, 'file')}{rows} and {count(audit.quotes, 'quote')} of the deliverables"
