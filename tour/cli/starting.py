"""The commands for a newcomer."""

import shlex
from pathlib import Path
from typing import Annotated

import typer

from tour.cli.app import app, command
from tour.cli.flags import Flags
from tour.cli.json_output import JsonOption, errors_as_json, print_json
from tour.cli.tuning import OptionalTask, routing_in_effect
from tour.schema.errors import EXIT_CODES
from tour.schema.text import printable


@command(app, "tour init my-task")
def init(folder: Annotated[Path, typer.Argument(help="Where to write them.")] = Path()) -> None:
    """Write a commented task and grid, with schemas for your editor."""
    from tour.schema.starter import write_starter

    for file in write_starter(folder):
        print(printable(f"Wrote {file}"))
    task_file = shlex.quote(str(folder / "task.yaml"))
    print(printable(f"Next: edit the goal, then tour check {task_file}"))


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
