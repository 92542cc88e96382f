"""The commands for a newcomer."""

import shlex
import sys
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from tour.cli.app import app, command
from tour.cli.flags import Flags
from tour.cli.json_output import JsonOption, errors_as_json, print_json
from tour.cli.tuning import OptionalTask, routing_in_effect
from tour.schema.errors import EXIT_CODES
from tour.schema.text import printable

_EXAMPLE_HELP = "Write a working task with its materials instead: audit, label, rewrite, migrate or fix."


@command(app, "tour demo", ["json", "events"])
def demo(*, flags: Flags) -> None:
    """Replay a recorded run that turns twelve leases into a workbook. It needs no key, and writes to a new folder."""
    from tour import api
    from tour.api.examples import write_demo
    from tour.cli.launch import run_in_view

    folder = write_demo(Path())
    task = folder / "task.yaml"
    run = folder / "reports" / "replay"
    print(f"Copied the demo's task and leases to {folder}/", file=sys.stderr)
    result = run_in_view(flags, partial(api.run, task, replay=folder / "recording.json", out=run))
    if result.exit_code == 0:
        print(_after_the_demo(task, run), file=sys.stderr)
    raise typer.Exit(result.exit_code)


def _after_the_demo(task: Path, run: Path) -> str:
    return f"""
What to look at next:
  The workbook, with a quote beside each value:  {run / "deliverables" / "leases.xlsx"}
  Each cell's passage, in your browser:          {run / "report.html"}
  The wrong rent, its dispute and its retry:     tour show {run} lease-canal-road | less
  The task that asked for all this:              {task}
  A task to adapt to your own files:             tour init --example audit my-audit"""


@command(app, "tour init --example audit my-audit")
def init(
    folder: Annotated[Path, typer.Argument(help="Where to write them.")] = Path(),
    example: Annotated[str | None, typer.Option(metavar="NAME", help=_EXAMPLE_HELP)] = None,
    as_json: JsonOption = False,
) -> None:
    """Write a commented task and grid, with schemas for your editor."""
    from tour.api.examples import write_example
    from tour.schema.starter import TASK_FILE, write_starter

    task_file = shlex.quote(str(folder / TASK_FILE))
    with errors_as_json(as_json):
        if example is None:
            written = write_starter(folder)
            next_step = f"edit the goal, then tour check {task_file}"
        else:
            written = write_example(example, folder)
            next_step = f"tour check {task_file} shows the plan and its price. The task's comments say what to change."
    if as_json:
        print_json({"task": str(folder / TASK_FILE), "files": [str(file) for file in written]})
        return
    for file in written:
        print(printable(f"Wrote {file}"))
    print(printable(f"Next: {next_step}"))


@command(app, "tour doctor", ["routing"])
def doctor(task: OptionalTask = None, as_json: JsonOption = False, *, flags: Flags) -> None:
    """Check the key, the sandbox and each model of the grid, which is asked for one token."""
    from tour.api.signals import blocking
    from tour.cli.printing import print_diagnoses
    from tour.measure.doctor import examine

    with errors_as_json(as_json):
        in_effect = routing_in_effect(task, flags.get("routing"))
    diagnoses = blocking(examine(in_effect))
    is_well = not any(diagnosis.fault for diagnosis in diagnoses)
    if as_json:
        print_json({"passed": is_well, "diagnoses": [diagnosis._asdict() for diagnosis in diagnoses]})
    else:
        print_diagnoses(diagnoses)
    if not is_well:
        raise typer.Exit(EXIT_CODES["error"])
