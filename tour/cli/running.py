"""The commands that start a run, go on with one, or take its files out."""

import sys
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from tour.cli.app import RunArgument, TaskArgument, app, command
from tour.cli.flags import OF_ANY_RUN, Flags
from tour.schema.errors import InputError, require_extra
from tour.schema.text import count, printable, some

OutputOption = Annotated[Path, typer.Option("-o", "--output", metavar="FILE", help="Where to write it.")]

_OF_COMMANDS = ["network", "no_sandbox", "mount", "no_preflight"]
_SHORT_ID_DIGITS = 10
_WHILE_RUNNING = [
    "yes",
    "answers",
    "parallel",
    "batch",
    "apply",
    "only",
    "reuse",
    "canaries",
    "root",
    *_OF_COMMANDS,
    "mcp",
    "temporal",
    "store",
]
OF_RESUME = [
    "json",
    "budget",
    "routing",
    "junit",
    "retry_failed",
    *_WHILE_RUNNING,
    "no_batch",
    "auto_accept",
    "decisions",
]
_OF_WORKER = ["temporal", "store", "routing", "network", "no_sandbox"]


@command(app, "tour run task.yaml --budget 2", [*OF_ANY_RUN, "replay", "solo", *_WHILE_RUNNING])
def run(task: TaskArgument, *, flags: Flags) -> None:
    """Plan a task, delegate its lots, verify them and report."""
    from tour import api
    from tour.cli.launch import launch

    launch(flags, partial(api.run, task))


@command(
    app, "tour plan task.yaml -o plan.yaml", [*OF_ANY_RUN, "yes", "answers", "replay", "root", *_OF_COMMANDS, "mcp"]
)
def plan(task: TaskArgument, output: OutputOption = Path("plan.yaml"), *, flags: Flags) -> None:
    """Write a task file with its lots, to edit and run."""
    from tour.api.intake import read_for_plan
    from tour.cli.launch import launch_new

    launch_new(flags, lambda options: read_for_plan(task, output, root_flag=options.root, grid_flag=options.routing))


@command(app, "tour check task.yaml", ["routing", "root", "only", "batch", *_OF_COMMANDS, "mcp"])
def check(task: TaskArgument, *, flags: Flags) -> None:
    """Validate a task, its grid and its materials, and try its commands. Calls no model."""
    from tour.api.check import check_task
    from tour.api.options import Options
    from tour.api.signals import blocking
    from tour.cli.launch import api_keywords
    from tour.cli.printing import print_check

    options = Options(**api_keywords(flags))
    checked = blocking(check_task(task, options))
    print_check(task, checked)


@command(app, "tour resume --budget 20", OF_RESUME)
def resume(run: RunArgument = "", *, flags: Flags) -> None:
    """Go on with a run, without paying again for what is done. --budget is the new total."""
    from tour import api
    from tour.cli.launch import launch

    launch(flags, partial(api.resume, run))


@command(app, "tour apply", ["root"])
def apply(
    run: RunArgument = "",
    partial: Annotated[bool, typer.Option("--partial", help="Apply the verified lots of a run that is not.")] = False,
    undo: Annotated[bool, typer.Option("--undo", help="Put back what the last apply replaced.")] = False,
    merge: Annotated[bool, typer.Option("--merge", help="Keep your later edits; refuse on a conflict.")] = False,
    branch: Annotated[
        str | None, typer.Option(metavar="NAME", help="Commit each lot to this new branch; write no file.")
    ] = None,
    *,
    flags: Flags,
) -> None:
    """Copy a run's accepted changes into its root."""
    from tour.api.files import apply_files, has_changes, merged_files

    if branch is not None and not undo:
        _apply_to_branch(run, branch, flags, partial=partial)
        return
    written = apply_files(run, root=flags.get("root"), partial=partial, undo=undo, merge=merge, branch=branch)
    if not written and not undo and not has_changes(run):
        _print_to_stderr("Nothing to apply: this run has delivered no change to any file.")
        return
    if not written:
        _print_to_stderr("Nothing to write: the files are as they should be.")
        return
    for path in written:
        _print_to_stderr(f"  {path}")
    verb = "Restored" if undo else "Applied"
    _print_to_stderr(f"{verb} {count(len(written), 'file')}.")
    if not undo:
        from tour.cli.printing import print_what_was_accepted

        merged = merged_files(run)
        if merged:
            _print_to_stderr(f"Merged with your edits, and not verified in this form: {some(merged)}.")
        print_what_was_accepted(run)


def _apply_to_branch(run: str, name: str, flags: Flags, *, partial: bool) -> None:
    from tour.api.files import commit_to_branch
    from tour.cli.printing import print_what_was_accepted

    branch = commit_to_branch(run, name, root=flags.get("root"), partial=partial)
    if not branch.commits:
        _print_to_stderr("No branch was made: this run has delivered no change that HEAD lacks.")
        return
    for commit in branch.commits:
        _print_to_stderr(f"  {commit.id[:_SHORT_ID_DIGITS]} {commit.subject}")
    _print_to_stderr(
        f"Made the branch {name}, with {count(len(branch.commits), 'commit')}. Your files are as they were."
    )
    if branch.differing:
        _print_to_stderr(
            f"warning: HEAD does not have {some(branch.differing, 5)} as the run did, so test the branch again."
        )
    print_what_was_accepted(run)


@command(app, "tour diff | git apply")
def diff(
    run: RunArgument = "",
    lot: Annotated[str, typer.Option(metavar="ID", help="Only this lot's last attempt, even if it was rejected.")] = "",
) -> None:
    """Print a run's accepted changes as a patch."""
    from tour.api.files import patch_of

    for part in patch_of(run, lot):
        if sys.stdout.isatty():  # a pipe needs the exact bytes, but they could steer a terminal
            part = printable(part.decode(errors="replace")).encode()
        sys.stdout.buffer.write(part)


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
    _print_to_stderr(f"Wrote {count(calls, 'recorded call')} to {output}.")


@command(app, "tour worker --temporal localhost:7233 --store s3://bucket/tour", _OF_WORKER)
def worker(
    parallel: Annotated[int, typer.Option(metavar="N", min=1, help="Attempts that this worker does at once.")] = 4,
    *,
    flags: Flags,
) -> None:
    """Do attempts for runs on other machines."""
    if "temporal" not in flags or "store" not in flags:
        raise InputError("a worker needs --temporal HOST:PORT and --store URL")
    require_extra("temporal", "temporalio", "fsspec")

    from tour.api.signals import blocking, until_signalled
    from tour.remote.worker import WorkerFlags, serve

    serving = serve(WorkerFlags(**flags, parallel=parallel), _print_to_stderr)
    blocking(until_signalled(serving))


def _print_to_stderr(line: str) -> None:
    print(printable(line), file=sys.stderr, flush=True)
