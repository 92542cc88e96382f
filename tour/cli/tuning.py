"""The commands that set tour up, and tune its grid."""

import shlex
from collections.abc import Iterator
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

import typer

from tour.cli.app import OF_ANY_RUN, Flags, app, command
from tour.cli.reading import readable
from tour.schema.text import count, printable, usd

OptionalTask = Annotated[Path | None, typer.Argument(help="The task whose grid is meant.", show_default=False)]


class Schema(StrEnum):
    task = "task"
    routing = "routing"
    grid = "grid"


@command(app, "tour init my-task")
def init(folder: Annotated[Path, typer.Argument(help="Where to write them.")] = Path()) -> None:
    """Write a commented task and grid, with schemas for your editor."""
    from tour.schema.starter import write_starter

    print(printable("\n".join(f"Wrote {file}" for file in write_starter(folder))))
    print(printable(f"Next: edit the goal, then tour check {shlex.quote(str(folder / 'task.yaml'))}"))


@command(app, "tour schema routing > routing.schema.json")
def schema(kind: Annotated[Schema, typer.Argument(help="The kind of file.")] = Schema.task) -> None:
    """Print the JSON Schema of a task file or a grid."""
    from tour.schema.starter import json_schema

    print(json_schema(kind), end="")


def _routing(task: Path | None, flags: Flags) -> Any:
    from tour.api.intake import read_task, routing_for

    return (
        read_task(task, grid_flag=flags.get("routing")).routing if task else routing_for(flags.get("routing"), Path())
    )


@command(app, "tour doctor", "routing")
def doctor(task: OptionalTask = None, *, flags: Flags) -> None:
    """Check the key, the sandbox and each model of the grid, which is asked for one token."""
    from tour.api.signals import blocking
    from tour.measure.doctor import examine
    from tour.report import terminal

    findings, out = blocking(examine(_routing(task, flags))), terminal.console()
    for subject, fault, cure in findings:
        line = (
            terminal.text(f"failed  {subject}: {fault}", "red")
            if fault
            else terminal.text(f"ok      {subject}", "green")
        )
        terminal.say(out, [line, *([f"        hint: {cure}"] if cure else [])])
    raise typer.Exit(3 if any(finding.fault for finding in findings) else 0)


@command(app, "tour routing task.yaml", "routing")
def routing(task: OptionalTask = None, *, flags: Flags) -> None:
    """Print the grid in effect, and the file from which each value came."""
    from tour.report import terminal
    from tour.schema.routing import grid_source

    found = _routing(task, flags)
    source, grid = grid_source(Path(found.file) if found.file else None), found.grid

    def rows(value: Any, *place: str | int) -> Iterator[tuple[str, Any, str]]:
        if isinstance(value, dict) or (value and isinstance(value, list) and isinstance(value[0], dict)):
            for key, item in value.items() if isinstance(value, dict) else enumerate(value):
                yield from rows(item, *place, key)
        else:
            shown = ", ".join(value) if isinstance(value, list) else value
            yield ".".join(map(str, place)), shown, source.where(*place).rpartition(":")[0]

    values = grid.model_dump(exclude_unset=True)
    values["models"] = {name: values["models"][name] for name in grid.used_models()}
    terminal.say(terminal.console(), [terminal.table(["key", "value", "from"], rows(values))])


@command(app, "tour stats")
def stats(
    runs: Annotated[
        list[str] | None, typer.Argument(help="Runs, or folders of runs. By default all in reports/.")
    ] = None,
) -> None:
    """Learn from past runs how each starting tier does, and what it costs."""
    from tour.journal.folders import find_runs
    from tour.measure.stats import advice, by_tier
    from tour.report import terminal

    folders = find_runs(runs or [])
    tiers = by_tier(state for _, state in readable(folders))
    rows = [
        (
            name,
            tier.lots,
            f"{tier.first_pass / tier.lots:.0%}",
            tier.escalated,
            tier.verified,
            usd(cost) if cost else "-",
            model,
        )
        for (name, model), tier in tiers.items()
        for cost in [tier.cost_per_verified]
    ]
    table = terminal.table(
        ["starting tier", "lots>", "first pass>", "escalated>", "verified>", "cost per verified>", "model"], rows
    )
    scope = f"From {count(len(folders), 'run')}. Costs include retries and verification; replays are left out."
    terminal.say(
        terminal.console(), [table, scope, *advice(tiers)] if rows else ["No run has a lot to learn from yet."]
    )


@command(app, "tour calibrate cases.jsonl --routing cheaper.yaml", f"{OF_ANY_RUN} parallel")
def calibrate(
    file: Annotated[Path | None, typer.Argument(help="Labelled cases, as JSON Lines. By default tour's own.")] = None,
    split: Annotated[str, typer.Option(metavar="NAME", help="Only the cases of this split, such as test.")] = "",
    *,
    flags: Flags,
) -> None:
    """Measure the verifier's false accepts and false rejects."""
    from tour.api.calibration_intake import read_cases
    from tour.cli.launch import launch_new

    launch_new(flags, lambda options: read_cases(file, split, options.routing))
