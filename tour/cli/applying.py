"""The commands that take a run's changes, or its replies, out of its folder."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from tour.cli.app import OutputOption, RunArgument, app, command
from tour.cli.flags import Flags
from tour.cli.json_output import JsonOption, errors_as_json, print_json
from tour.cli.streams import print_to_stderr
from tour.schema.text import count, printable, some

_SHORT_ID_DIGITS = 10


@command(app, "tour apply --branch fix-rounding", ["root"])
def apply(
    run: RunArgument = "",
    partial: Annotated[bool, typer.Option("--partial", help="Apply the verified lots of a run that is not.")] = False,
    undo: Annotated[bool, typer.Option("--undo", help="Put back what the last apply replaced.")] = False,
    merge: Annotated[bool, typer.Option("--merge", help="Keep your later edits; refuse on a conflict.")] = False,
    branch: Annotated[
        str | None, typer.Option(metavar="NAME", help="Commit each lot to this new branch; write no file.")
    ] = None,
    as_json: JsonOption = False,
    *,
    flags: Flags,
) -> None:
    """Copy a run's accepted changes into its root."""
    from tour.api.files import apply_files

    root = flags.get("root")
    with errors_as_json(as_json):
        if branch is not None and not undo:
            result = _apply_to_branch(run, branch, root, partial=partial)
        else:
            written = apply_files(run, root=root, partial=partial, undo=undo, merge=merge, branch=branch)
            result = {"files": written, "merged": _tell_of(written, run, undo=undo)}
    if as_json:
        print_json(result)


def _tell_of(written: list[str], run: str, *, undo: bool) -> list[str]:
    """Gives the files that were merged with the user's edits."""
    from tour.api.files import has_changes, merged_files
    from tour.cli.printing import print_what_was_accepted

    if not written and not undo and not has_changes(run):
        print_to_stderr("Nothing to apply: this run has delivered no change to any file.")
        return []
    if not written:
        print_to_stderr("Nothing to write: the files are as they should be.")
        return []
    for path in written:
        print_to_stderr(f"  {path}")
    verb = "Restored" if undo else "Applied"
    print_to_stderr(f"{verb} {count(len(written), 'file')}.")
    if undo:
        return []
    merged = merged_files(run)
    if merged:
        print_to_stderr(f"Merged with your edits, and not verified in this form: {some(merged)}.")
    print_what_was_accepted(run)
    return merged


def _apply_to_branch(run: str, name: str, root: Path | None, *, partial: bool) -> dict[str, object]:
    """Gives what --json prints."""
    from tour.api.files import commit_to_branch
    from tour.cli.printing import print_what_was_accepted

    branch = commit_to_branch(run, name, root=root, partial=partial)
    commits = [{"id": commit.id, "subject": commit.subject} for commit in branch.commits]
    result: dict[str, object] = {"files": branch.paths, "commits": commits, "differing": branch.differing}
    if not commits:
        print_to_stderr("No branch was made: this run has delivered no change that HEAD lacks.")
        return result
    for commit in branch.commits:
        print_to_stderr(f"  {commit.id[:_SHORT_ID_DIGITS]} {commit.subject}")
    print_to_stderr(f"Made the branch {name}, with {count(len(commits), 'commit')}. Your files are as they were.")
    if branch.differing:
        differing = some(branch.differing, 5)
        print_to_stderr(f"warning: HEAD does not have {differing} as the run did, so test the branch again.")
    print_what_was_accepted(run)
    return result


@command(app, "tour diff | git apply")
def diff(
    run: RunArgument = "",
    lot: Annotated[str, typer.Option(metavar="ID", help="Only this lot's last attempt, even if it was rejected.")] = "",
    as_json: JsonOption = False,
) -> None:
    """Print a run's accepted changes as a patch."""
    from tour.api.files import patch_of
    from tour.cli import json_results

    if as_json:
        with errors_as_json(as_json):
            print_json({"files": [json_results.of_patch(file) for file in patch_of(run, lot)]})
        return
    for file in patch_of(run, lot):
        content = file.content
        if sys.stdout.isatty():  # a pipe needs the exact bytes, but they could steer a terminal
            content = printable(content.decode(errors="replace")).encode()
        sys.stdout.buffer.write(content)


@command(app, "tour export -o recording.json")
def export(
    run: RunArgument = "",
    output: OutputOption = Path("recording.json"),
    note: Annotated[
        str, typer.Option(metavar="TEXT", help="Shown with every replay: where the replies came from.")
    ] = "",
) -> None:
    """Save a run's replies as a recording for --replay."""
    from tour.api.files import export_recording

    calls = export_recording(run, output, note)
    print_to_stderr(f"Wrote {count(calls, 'recorded call')} to {output}.")
