"""Tries what a run needs: each key, each model and the sandbox.

A fault in one of them is reported, and does not keep the others from being tried.
"""

import asyncio
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from tour.journal.sqlite import Journal
from tour.llm.providers import CallFault, Providers, key_name, require_key
from tour.llm.stream import StreamAccumulator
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
    """Asks for one token of a real reply, since only that shows a retention rule or a spend limit."""
    request = {
        "model": name,
        "max_tokens": 1,
        "messages": [{"role": "user", "content": "Hi"}],
        "extra_headers": {"X-Tour-Role": "doctor"},
    }
    try:
        await providers.stream(routing.grid.models[name], request, StreamAccumulator(), TIMEOUT_SECONDS, lambda _: None)
    except TourError as error:
        return _failed(name, error)
    except CallFault as fault:
        cause = fault.cause
        if fault.blames_model:
            cause += f" (named at {', '.join(routing.lines[name])})"
        return Diagnosis(name, cause, fault.hint or _DEFAULT_CURE)
    return Diagnosis(name)


async def _try_sandbox() -> Diagnosis:
    with Journal(None, write=True) as journal:
        try:
            commands = Commands(journal, _PROBE_ROOT, Task(goal="probe"), scope="doctor", network=False, sandbox=True)
            await commands.prove()
        except TourError as error:
            return _failed("sandbox", error)
    return Diagnosis("sandbox")


def _failed(subject: str, error: TourError) -> Diagnosis:
    problem = error.problems[0]
    return Diagnosis(subject, problem.message, problem.hint)
