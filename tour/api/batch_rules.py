"""What --batch cannot go with. It is refused before anything is spent."""

from collections.abc import Iterator

from tour.schema.errors import InputError, Problem
from tour.schema.grid import PLANNER_TIER
from tour.schema.routing import Routing
from tour.schema.task import Task

_ALWAYS_DIRECT = ("planner", "reviewer", "author", "synthesizer", "resolver", "personas")  # keys of the grid


def temporal_error() -> InputError:
    hint = "a batch runs at the provider and needs no workers, so leave out --temporal and --store"
    return InputError("a run with --batch cannot use --temporal", hint)


def check_providers(routing: Routing, task: Task) -> None:
    problems = []
    for name in _batched_models(routing, task):
        provider = routing.grid.models[name].provider
        if provider != "anthropic":
            message = f"--batch cannot be used: {name} is served by {provider}, which has no Message Batches API"
            problems.append(Problem(message, "run without batches, or with another grid", routing.lines[name][0]))
    if problems:
        raise InputError.of(problems)


def _batched_models(routing: Routing, task: Task) -> Iterator[str]:
    for location, route in routing.grid.routes():
        if location[0] not in _ALWAYS_DIRECT:
            yield route.model
    planner_may_work = task.on_exhausted == "takeover" or any(lot.tier == PLANNER_TIER for lot in task.lots)
    if planner_may_work:
        yield routing.grid.planner.model
