"""The one loop that starts lots and hears of their ends."""

import asyncio

from tour.engine.climber import Climber
from tour.engine.run import Run
from tour.engine.schedule import Schedule
from tour.llm.conversation import MAX_TOKENS_BY_ROLE, USUAL_MAX_TOKENS
from tour.schema.errors import OutOfBudget, TourError
from tour.schema.task import REPAIR, Lot

USUAL_PROMPT = 4_000  # tokens


def headroom(run: Run, lot: Lot) -> float:
    """What a lot's work and its verification would each reserve."""
    grid = run.grid
    calls = [(grid.worker_of(lot.tier), USUAL_MAX_TOKENS)] if not lot.script else []
    if run.task.needs_verifier(lot):
        calls.append((grid.verifier_of(lot.tier), MAX_TOKENS_BY_ROLE["verifier"]))
    models = ((grid.models[route.model], room) for route, room in calls)
    return sum(model.worst_case(USUAL_PROMPT, min(room, model.max_output)) for model, room in models)


async def drive(run: Run, climber: Climber) -> None:
    """Run the chosen lots until each has ended. After a stop, those in flight get as far as they can."""
    lots = run.state.lots
    schedule = Schedule([lots[id].lot for id in run.state.chosen if id != REPAIR])
    flying: dict[asyncio.Task[bool], tuple[str, float]] = {}
    landed: asyncio.Queue[asyncio.Task[bool]] = asyncio.Queue()
    stops: list[TourError] = []

    def may_start(lot: Lot) -> bool:
        """With little money, fewer lots fly, so that each one that is begun can also be verified."""
        promised = sum(amount for _, amount in flying.values()) + headroom(run, lot)
        return not flying or (len(flying) < run.state.settings.parallel and promised <= run.client.ledger.left)

    try:
        while True:
            while not stops and (lot := schedule.peek()) and may_start(lot):
                task = asyncio.create_task(climber.climb(lots[lot.id], climber.jobs.first(schedule.take())))
                task.add_done_callback(landed.put_nowait)
                flying[task] = lot.id, headroom(run, lot)
            if not flying:
                break
            id, _ = flying.pop(task := await landed.get())
            try:
                for blocked, need in schedule.end(id, verified=task.result()).items():
                    climber.end(lots[blocked], "blocked", f'it needs "{need}", which is {lots[need].status}')
            except TourError as stop:
                stops.append(stop)
                if not isinstance(stop, OutOfBudget):
                    run.client.halt(stop)
    finally:
        for task in flying:
            task.cancel()
        await asyncio.gather(*flying, return_exceptions=True)
    if stops:
        raise min(stops, key=lambda stop: isinstance(stop, OutOfBudget))
