"""Runs lots that code built, on the schedule and ladder of any task."""

from tour.engine.climber import Climber
from tour.engine.driver import drive
from tour.engine.planning import adopt, clear_for_work
from tour.engine.reuse import earlier_run
from tour.engine.run import Run
from tour.schema.events import Plan
from tour.schema.task import Lot

WORK_FOLDER = "_tour"  # in the workspace only


async def run_lots(run: Run, lots: list[Lot]) -> bool:
    if not lots:
        return True
    if not run.state.planned:
        adopt(run, Plan(lots=lots))
    await clear_for_work(run)
    with earlier_run(run.state.settings.reuse) as earlier:
        await drive(run, Climber(run, earlier))
    return all(lot.status == "verified" for lot in run.state.lots.values())
