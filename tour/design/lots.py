"""Runs lots that code built, through the same life cycle as those of any task."""

from tour.engine.planning import adopt
from tour.engine.run import Run
from tour.engine.task_run import open_earlier_run, run_graph
from tour.schema.events import Plan
from tour.schema.task import Lot

WORK_FOLDER = "_tour"  # in the workspace only


async def run_lots(run: Run, lots: list[Lot]) -> bool:
    """Whether all of them were verified."""
    if not lots:
        return True
    with open_earlier_run(run) as earlier:
        if not run.state.planned:
            adopt(Plan(lots=lots), run.state, run.files, run.journal, earlier)
        await run_graph(run, earlier)
    return all(lot.delivers for lot in run.state.lots.values())
