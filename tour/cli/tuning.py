"""The commands that show the grid, and help to tune it."""

from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from tour.cli.app import app, command
from tour.cli.flags import OF_ANY_RUN, Flags
from tour.cli.json_output import JsonOption, errors_as_json, print_json
from tour.schema.errors import InputError

if TYPE_CHECKING:
    from tour.schema.routing import Routing

OptionalTask = Annotated[Path | None, typer.Argument(help="The task whose grid is meant.", show_default=False)]


class SchemaKind(StrEnum):
    task = "task"
    routing = "routing"
    grid = "grid"  # another word for routing


class ReadingChoice(StrEnum):
    whole = "whole"
    excerpts = "excerpts"


@command(app, "tour schema routing > routing.schema.json")
def schema(kind: Annotated[SchemaKind, typer.Argument(help="The kind of file.")] = SchemaKind.task) -> None:
    """Print the JSON Schema of a task file or a grid."""
    from tour.schema.starter import json_schema

    print(json_schema(kind), end="")


@command(app, "tour routing task.yaml", ["routing"])
def routing(task: OptionalTask = None, as_json: JsonOption = False, *, flags: Flags) -> None:
    """Print the grid in effect, and the file from which each value came."""
    from tour.cli.printing import grid_values, print_grid
    from tour.schema.routing import grid_source

    with errors_as_json(as_json):
        in_effect = routing_in_effect(task, flags.get("routing"))
    own_file = Path(in_effect.file) if in_effect.file else None
    values = grid_values(in_effect.grid, grid_source(own_file))
    if as_json:
        print_json({"values": [{"key": key, "value": value, "from": place} for key, value, place in values]})
    else:
        print_grid(values)


@command(app, "tour stats")
def stats(
    runs: Annotated[
        list[str] | None, typer.Argument(help="Runs, or folders of runs. By default all in reports/.")
    ] = None,
) -> None:
    """Learn from past runs how each starting tier does, what it costs, and how often you overruled each verifier."""
    from tour.cli.printing import print_overruling, print_stats
    from tour.cli.states import readable_states
    from tour.journal.folders import find_runs
    from tour.journal.sqlite import Journal
    from tour.measure.overruling import Overruling
    from tour.measure.stats import TierStats, add_to_tiers

    folders = find_runs(runs or [])
    tiers: dict[tuple[str, str], TierStats] = {}
    overruling = Overruling()
    for folder, state in readable_states(folders):
        add_to_tiers(tiers, state)
        with Journal(folder) as journal:
            overruling.add_run(state, journal)
    print_stats(tiers, run_count=len(folders))
    print_overruling(overruling)


@command(app, "tour calibrate cases.jsonl --screen --reading whole --reading excerpts", [*OF_ANY_RUN, "parallel"])
def calibrate(
    cases: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[FILE | RUNS]",
            help="Labelled cases, as JSON Lines; by default tour's own. With --from-runs, runs or folders of runs.",
        ),
    ] = None,
    from_runs: Annotated[
        bool, typer.Option("--from-runs", help="Take your decisions as the cases; by default those in reports/.")
    ] = False,
    split: Annotated[str, typer.Option(metavar="NAME", help="Only the cases of this split, such as test.")] = "",
    verifier: Annotated[
        list[str] | None,
        typer.Option(metavar="MODEL[:EFFORT]", help="Measure this verifier, not the grid's. Repeat it to compare."),
    ] = None,
    reading: Annotated[
        list[ReadingChoice] | None,
        typer.Option(case_sensitive=False, help="How each verifier reads the sources. Give both to compare."),
    ] = None,
    screen: Annotated[bool, typer.Option("--screen", help="Measure the grid's screen too.")] = False,
    *,
    flags: Flags,
) -> None:
    """Measure the verifier's false accepts and false rejects, or compare verifiers with their cost."""
    from tour.api.calibration_intake import read_cases, read_decisions
    from tour.api.calibration_variants import VariantFlags
    from tour.cli.launch import launch_new

    variants = VariantFlags(verifier or [], [choice.value for choice in reading or []], screen)
    names = cases or []
    if from_runs and split:
        raise InputError("--split and --from-runs do not go together", "your decisions have no splits")
    if from_runs:
        launch_new(flags, lambda options: read_decisions(names, options.routing, variants))
    if len(names) > 1:
        raise InputError("give one file of cases", "add --from-runs if these are runs")
    file = Path(names[0]) if names else None
    launch_new(flags, lambda options: read_cases(file, split, options.routing, variants))


def routing_in_effect(task_file: Path | None, grid_flag: Path | None) -> "Routing":
    """The grid that this task would get or, without one, a task in the current folder."""
    from tour.api.intake import read_task, routing_for

    if task_file is None:
        return routing_for(grid_flag, Path())
    return read_task(task_file, grid_flag=grid_flag).routing
