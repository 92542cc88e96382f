"""Tries what a run needs: each key, each model and the sandbox.

A fault in one of them is reported, and does not keep the others from being tried.
"""

import asyncio
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from tour.journal.sqlite import Journal
from tour.llm.faults import CallFault, Owner
from tour.llm.keys import key_name, require_key
from tour.llm.providers import Providers
from tour.llm.stream import StreamAccumulator
from tour.measure.shapes import small_request
from tour.sandbox import overlays
from tour.sandbox.commands import Commands
from tour.schema.errors import TourError
from tour.schema.grid import Model
from tour.schema.routing import Routing
from tour.schema.task import Task

TIMEOUT_SECONDS = 60
_PROBE_ROOT = Path("/tour-doctor")  # where the sandbox mounts its empty copy; it need not exist
_DEFAULT_CURE = "check the network and the server's address, or try again later"


class Diagnosis(NamedTuple):
    subject: str
    fault: str = ""  # empty if all is well
    cure: str = ""


async def examine(routing: Routing) -> list[Diagnosis]:
    models = routing.grid.used_models()
    keys = _check_keys(models.values())
    faulty_keys = {variable for variable, diagnosis in keys.items() if diagnosis.fault}

    to_try = []
    untried = []
    for name, model in models.items():
        if key_name(model) in faulty_keys:
            untried.append(Diagnosis(name, "not tried, for lack of a key"))
        else:
            to_try.append(name)

    tried = await _try_models(to_try, routing)
    sandbox = await _try_sandbox()
    return [*keys.values(), *tried, *untried, sandbox]


def _check_keys(models: Iterable[Model]) -> dict[str, Diagnosis]:
    """A diagnosis for each environment variable from which one of the models takes its key."""
    diagnoses = {}
    for model in models:
        variable = key_name(model)
        try:
            key = require_key(model)
        except TourError as error:
            diagnoses[variable] = _failed(variable, error)
            continue
        if variable and key:
            diagnoses[variable] = Diagnosis(f"{variable} is set")
    return diagnoses


async def _try_models(names: list[str], routing: Routing) -> list[Diagnosis]:
    providers = Providers()
    try:
        return await asyncio.gather(*(_try_model(name, routing, providers) for name in names))
    finally:
        await providers.close()


async def _try_model(name: str, routing: Routing, providers: Providers) -> Diagnosis:
    """Asks for the start of a real reply, at each effort in the grid, since only that shows what a run would meet."""
    model = routing.grid.models[name]
    routes = {route.effort: route for _, route in routing.grid.routes() if route.model == name}
    try:
        for route in routes.values():
            request = small_request(route, model)
            await providers.stream(model, request, StreamAccumulator(), TIMEOUT_SECONDS, lambda _: None)
    except TourError as error:
        return _failed(name, error)
    except CallFault as fault:
        return _refused(name, fault, routing)
    return Diagnosis(name)


def _refused(name: str, fault: CallFault, routing: Routing) -> Diagnosis:
    """Nothing in so small a request can be to blame, so such a fault is the grid's too."""
    if fault.owner not in (Owner.GRID, Owner.REQUEST):
        return Diagnosis(name, fault.cause, fault.hint or _DEFAULT_CURE)
    cure = fault.hint or "check this model's settings in the grid"
    if fault.names_tools:
        cure = "if its server takes no tools, give this model `tools: false` in the grid"
    return Diagnosis(name, f"{fault.cause} (named at {', '.join(routing.lines[name])})", cure)


async def _try_sandbox() -> Diagnosis:
    with Journal(None, write=True) as journal:
        try:
            commands = Commands(journal, _PROBE_ROOT, Task(goal="probe"), scope="doctor", network=False, sandbox=True)
            await commands.prove()
        except TourError as error:
            return _failed("sandbox", error)
    if not overlays.can_overlay(Path(__file__).parent):
        return Diagnosis(f"sandbox, but {overlays.NO_OVERLAYS}", cure=overlays.HOW_TO_GET_OVERLAYS)
    return Diagnosis("sandbox")


def _failed(subject: str, error: TourError) -> Diagnosis:
    problem = error.problems[0]
    return Diagnosis(subject, problem.message, problem.hint)
