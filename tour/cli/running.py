"""The commands that start a run, or go on with one."""

from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from tour.cli.app import OutputOption, RunArgument, app, command
from tour.cli.flags import OF_ANY_RUN, Flags
from tour.cli.given_task import OF_A_GOAL, TaskWords, take_task
from tour.cli.json_output import JsonOption, errors_as_json, print_json
from tour.cli.streams import print_to_stderr
from tour.schema.errors import InputError, require_extra

_OF_COMMANDS = ["network", "no_sandbox", "mount", "no_preflight"]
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
    "events",
    "budget",
    "routing",
    "junit",
    "retry_failed",
    *_WHILE_RUNNING,
    "no_batch",
    "auto_accept",
    "decisions",
]
_OF_RUN = [*OF_A_GOAL, *OF_ANY_RUN, "replay", "solo", *_WHILE_RUNNING]
_OF_PLAN = [*OF_A_GOAL, *OF_ANY_RUN, "yes", "answers", "replay", "root", *_OF_COMMANDS, "mcp"]
_OF_CHECK = [*OF_A_GOAL, "budget", "routing", "root", "only", "batch", *_OF_COMMANDS, "mcp"]
_OF_WORKER = ["temporal", "store", "routing", "network", "no_sandbox"]


@command(app, 'tour run --goal "List each lease\'s notice period." leases/ --budget 2', _OF_RUN)
def run(words: TaskWords = None, *, flags: Flags) -> None:
    """Plan a task, delegate its lots, verify them and report."""
    from tour.api.intake import read_task
    from tour.cli.launch import launch_new

    task = take_task(words, flags)
    launch_new(flags, lambda given: read_task(task, root_flag=given.root, grid_flag=given.routing, solo=given.solo))


@command(app, "tour plan task.yaml -o plan.yaml", _OF_PLAN)
def plan(words: TaskWords = None, output: OutputOption = Path("plan.yaml"), *, flags: Flags) -> None:
    """Write a task file with its lots, to edit and run."""
    from tour.api.intake import read_for_plan
    from tour.cli.launch import launch_new

    task = take_task(words, flags)
    launch_new(flags, lambda given: read_for_plan(task, output, root_flag=given.root, grid_flag=given.routing))


@command(app, "tour check task.yaml", _OF_CHECK)
def check(words: TaskWords = None, as_json: JsonOption = False, *, flags: Flags) -> None:
    """Validate a task, its grid and its materials, and try its commands. Calls no model."""
    from tour.api.check import check_task
    from tour.api.options import Options
    from tour.api.signals import blocking
    from tour.cli import checking
    from tour.cli.keywords import api_keywords

    with errors_as_json(as_json):
        task = take_task(words, flags)
        checked = blocking(check_task(task, Options(**api_keywords(flags))))
    if as_json:
        print_json(checking.as_json(checked))
    else:
        checking.print_check(str(task) if isinstance(task, Path) else "The task", checked)


@command(app, "tour resume --budget 20", OF_RESUME)
def resume(run: RunArgument = "", *, flags: Flags) -> None:
    """Go on with a run, without paying again for what is done. --budget is the new total."""
    from tour import api
    from tour.cli.launch import launch

    launch(flags, partial(api.resume, run))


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

    serving = serve(WorkerFlags(**flags, parallel=parallel), print_to_stderr)
    blocking(until_signalled(serving))
