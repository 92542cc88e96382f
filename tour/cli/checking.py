"""What `tour check` prints, in words or as JSON."""

from typing import Any

from tour.api.check import CheckedTask
from tour.report import plan_view, terminal
from tour.schema.command_output import headline
from tour.schema.estimate import Estimate
from tour.schema.text import count, one_line


def print_check(subject: str, checked: CheckedTask) -> None:
    out = terminal.console()
    size = "to be planned"
    if checked.estimate:
        lots = plan_view.fold_families(checked.lots, checked.groups, checked.written)
        terminal.say(out, plan_view.plan(lots, checked.estimate, checked.budget))
        size = plan_view.plan_size(lots, checked.estimate)
    for command, result in checked.commands.items():
        ending = "passes" if result.passed else f"fails ({one_line(headline(str(result)))})"
        terminal.say(out, [f"on the untouched files, `{one_line(command)}` {ending}"])
    for note in checked.notes:
        terminal.say(out, [f"note: {note}"])
    for warning in checked.warnings:
        terminal.say(out, [terminal.text(f"warning: {warning}", "yellow")])

    files = count(checked.files, "file")
    terminal.say(out, [terminal.text(f"{subject} is valid: {files}, {size}.", "green")])


def as_json(checked: CheckedTask) -> dict[str, Any]:
    """A task without lots has no estimate until it is planned."""
    estimate = checked.estimate
    lots = plan_view.fold_families(checked.lots, checked.groups, checked.written)
    return {
        "errors": [],
        "files": checked.files,
        "lots": [lot.written() for lot in lots],
        "budget_usd": checked.budget,
        "estimate_usd": estimate.total if estimate else None,
        "top_model_alone_estimate_usd": estimate.top_model_alone if estimate else None,
        "not_estimated": estimate.unknown if estimate else [],
        "cheaper_ways": _cheaper_ways(estimate) if estimate else [],
        "commands": [
            {"command": command, "passed": result.passed, "ending": result.ending, "output": result.output}
            for command, result in checked.commands.items()
        ],
        "notes": checked.notes,
        "warnings": checked.warnings,
    }


def _cheaper_ways(estimate: Estimate) -> list[dict[str, Any]]:
    ways = []
    for way in estimate.ways:
        ways.append({"choice": way.choice, "estimate_usd": estimate.total - way.saving, "catch": way.catch})
    return ways
