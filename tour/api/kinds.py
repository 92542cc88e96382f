"""Which function carries out each kind of run. A kind's code is imported only when it runs."""

from typing import assert_never

from tour.api.options import Options
from tour.engine.run import Run
from tour.engine.task_run import plan_task, run_task
from tour.schema import arguments as kinds


async def carry_out(run: Run, options: Options) -> bool:
    """Whether all went well. To resume a run is to call this again."""
    arguments = run.state.started.arguments
    match arguments:
        case kinds.RunArguments():
            return await run_task(run, arguments)
        case kinds.PlanArguments():
            return await plan_task(run, arguments)
        case kinds.CalibrateArguments():
            from tour.measure.calibration import calibrate

            return await calibrate(run, arguments)
        case kinds.ReviewArguments():
            from tour.design.review import review

            return await review(run, arguments, auto_accept=options.auto_accept, decisions=options.decisions)
        case kinds.ResolveArguments():
            from tour.design.resolve import resolve

            return await resolve(run, arguments, auto_accept=options.auto_accept, decisions=options.decisions)
        case kinds.BrainstormArguments():
            from tour.design.brainstorm import brainstorm

            return await brainstorm(run, arguments)
        case kinds.DraftArguments():
            from tour.design.draft import draft

            return await draft(run, arguments)
        case kinds.BootstrapArguments():
            from tour.design.bootstrap import bootstrap

            return await bootstrap(run, arguments, will_apply=options.apply)
        case kinds.DriftArguments():
            from tour.design.drift import drift

            return await drift(run, arguments)
        case _:
            assert_never(arguments)
