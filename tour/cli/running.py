"""The commands that start a run, go on with one, or bring its files home."""

import sys
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from tour.cli.app import OF_ANY_RUN, Flags, RunArgument, TaskArgument, app, command
from tour.schema.errors import InputError, require_extra
from tour.schema.text import count, printable

_WHILE_RUNNING = "yes answers parallel apply only reuse canaries root network no_sandbox mcp temporal store"


@command(app, "tour run task.yaml --budget 2", f"{OF_ANY_RUN} replay solo {_WHILE_RUNNING}")
def run(task: TaskArgument, *, flags: Flags) -> None:
    """Plan a task, delegate its lots, verify them and report."""
    from tour import api
    from tour.cli.launch import launch

    launch(flags, partial(api.run, task))


@command(app, "tour plan task.yaml -o plan.yaml", f"{OF_ANY_RUN} yes answers replay root network mcp")
def plan(
    task: TaskArgument,
    output: Annotated[Path, typer.Option("-o", "--output", metavar="FILE", help="Where to write it.")] = Path(
        "plan.yaml"
    ),
    *,
    flags: Flags,
) -> None:
    """Write a task file with its lots, to edit and run."""
    from tour.api.intake import read_for_plan
    from tour.cli.launch import launch_new

    launch_new(flags, lambda options: read_for_plan(task, output, root_flag=options.root, grid_flag=options.routing))


@command(app, "tour check task.yaml", "routing root only network no_sandbox mcp")
def check(task: TaskArgument, *, flags: Flags) -> None:
    """Validate a task, its grid and its materials. Calls no model."""
    from tour.api.check import check_task
    from tour.api.options import Options
    from tour.api.signals import blocking
    from tour.cli.launch import options_from
    from tour.report import terminal

    found, out = blocking(check_task(task, Options(**options_from(flags)))), terminal.console()
    if found.estimate:
        terminal.say(out, terminal.plan(found.lots, found.estimate, found.budget))
    terminal.say(out, [f"note: {note}" for note in found.notes])
    terminal.say(out, [terminal.text(f"warning: {warning}", "yellow") for warning in found.warnings])
    lots = count(len(found.lots), "lot") if found.lots else "to be planned"
    terminal.say(out, [terminal.text(f"{task} is valid: {count(found.files, 'file')}, {lots}.", "green")])


@command(
    app, "tour resume --budget 20", f"json budget routing junit retry_failed {_WHILE_RUNNING} auto_accept decisions"
)
def resume(run: RunArgument = "", *, flags: Flags) -> None:
    """Go on with a run, without paying again for what is done. --budget is the new total."""
    from tour import api
    from tour.cli.launch import launch

    launch(flags, partial(api.resume, run))


@command(app, "tour apply", "root")
def apply(
    run: RunArgument = "",
    partial: Annotated[bool, typer.Option("--partial", help="Apply the verified lots of a run that is not.")] = False,
    undo: Annotated[bool, typer.Option("--undo", help="Put back what the last apply replaced.")] = False,
    *,
    flags: Flags,
) -> None:
    """Copy a run's accepted changes into its root."""
    from tour.api.files import apply_files

    written = apply_files(run, root=flags.get("root"), partial=partial, undo=undo)
    print(*(printable(f"  {path}") for path in written), sep="\n", end="\n" if written else "", file=sys.stderr)
    done = f"{'Restored' if undo else 'Applied'} {count(len(written), 'file')}."
    print(done if written else "Nothing to write: the files are as they should be.", file=sys.stderr)


@command(app, "tour diff | git apply")
def diff(run: RunArgument = "") -> None:
    """Print a run's accepted changes as a patch."""
    from tour.api.files import patch_of

    for part in patch_of(run):
        sys.stdout.buffer.write(printable(part.decode(errors="replace")).encode() if sys.stdout.isatty() else part)


@command(app, "tour export -o recording.json")
def export(
    run: RunArgument = "",
    output: Annotated[Path, typer.Option("-o", "--output", metavar="FILE", help="Where to write it.")] = Path(
        "recording.json"
    ),
    note: Annotated[
        str, typer.Option(metavar="TEXT", help="Shown with every replay: where the replies came from.")
    ] = "",
) -> None:
    """Save a run's replies as a recording for --replay."""
    from tour.api.files import export_recording

    print(
        printable(f"Wrote {count(export_recording(run, output, note), 'recorded call')} to {output}."), file=sys.stderr
    )


@command(
    app, "tour worker --temporal localhost:7233 --store s3://bucket/tour", "temporal store routing network no_sandbox"
)
def worker(
    parallel: Annotated[int, typer.Option(metavar="N", min=1, help="Attempts that this worker does at once.")] = 4,
    *,
    flags: Flags,
) -> None:
    """Do attempts for runs on other machines."""
    if not {"temporal", "store"} <= flags.keys():
        raise InputError("a worker needs --temporal HOST:PORT and --store URL")
    require_extra("temporal", "temporalio", "fsspec")
    from tour.api.signals import blocking, until_signalled
    from tour.remote.worker import WorkerFlags, serve

    tell = partial(print, file=sys.stderr, flush=True)
    blocking(until_signalled(serve(WorkerFlags(**flags, parallel=parallel), lambda line: tell(printable(line)))))
