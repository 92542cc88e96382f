"""Tries what a run needs: each key, each model and the sandbox."""

import asyncio
from pathlib import Path
from typing import NamedTuple

from tour.journal.sqlite import Journal
from tour.llm.providers import CallFault, Providers, key_name, require_key
from tour.llm.stream import StreamAccumulator
from tour.sandbox.commands import Commands
from tour.schema.errors import TourError
from tour.schema.routing import Routing
from tour.schema.task import Task

SECONDS = 60


class Diagnosis(NamedTuple):
    subject: str
    fault: str = ""
    cure: str = ""


async def examine(routing: Routing) -> list[Diagnosis]:
    models, keys, providers = routing.grid.used_models(), {}, Providers()
    for model in models.values():
        try:
            if require_key(model) and key_name(model):
                keys[key_name(model)] = Diagnosis(f"{key_name(model)} is set")
        except TourError as error:
            keys[key_name(model)] = _failed(key_name(model), error)
    reachable = [name for name, model in models.items() if not keys.get(key_name(model), Diagnosis("")).fault]
    try:
        answers = await asyncio.gather(*(_try_model(name, routing, providers) for name in reachable))
    finally:
        await providers.close()
    untried = [Diagnosis(name, "not tried, for lack of a key") for name in models if name not in reachable]
    return [*keys.values(), *answers, *untried, await _try_sandbox()]


def _failed(subject: str, error: TourError) -> Diagnosis:
    return Diagnosis(subject, error.problems[0].message, error.problems[0].hint)


async def _try_model(name: str, routing: Routing, providers: Providers) -> Diagnosis:
    """One token of a real reply: only that shows a retention rule or a spend limit."""
    hello = {"messages": [{"role": "user", "content": "Hi"}], "extra_headers": {"X-Tour-Role": "doctor"}}
    try:
        request = {"model": name, "max_tokens": 1, **hello}
        await providers.stream(routing.grid.models[name], request, StreamAccumulator(), SECONDS, lambda _: None)
    except TourError as error:
        return _failed(name, error)
    except CallFault as fault:
        where = f" (named at {', '.join(routing.lines[name])})" if fault.blames_model else ""
        cure = fault.hint or "check the network and the server's address, or try again later"
        return Diagnosis(name, fault.cause + where, cure)
    return Diagnosis(name)


async def _try_sandbox() -> Diagnosis:
    with Journal(None, write=True) as journal:
        root = Path("/tour-doctor")
        try:
            await Commands(journal, root, Task(goal="probe"), scope="doctor", network=False, sandbox=True).prove()
        except TourError as error:
            return _failed("sandbox", error)
    return Diagnosis("sandbox")
