"""The two kinds of run that start from a task file: `tour run` and `tour plan`."""

import os
import shlex
from contextlib import AbstractContextManager
from pathlib import Path

from tour.engine import clearance, pilot, preflight
from tour.engine.driver import Driver
from tour.engine.executor import Executor
from tour.engine.plan_file import PLAN_FILE, write_plan, write_revised_plan
from tour.engine.planning import adopt, ask_planner, checked
from tour.engine.reuse import EarlierRun, earlier_run
from tour.engine.revising import plan_revisions
from tour.engine.run import Run
from tour.files.apply import replace_file
from tour.schema.arguments import PlanArguments, RunArguments, TaskArguments
from tour.schema.events import Concluded, Plan, Planned
from tour.schema.text import count


async def run_task(run: Run, arguments: RunArguments) -> bool:
    """Whether every lot and the merged result were verified."""
    if any(criterion.command for criterion in run.task.done) and run.performer.is_local:
        await clearance.prove_sandbox(run.environment.commands)
    with open_earlier_run(run) as earlier:
        await _plan(run, arguments, earlier)
        if run.state.decisions.records:
            await plan_revisions(run)
            write_revised_plan(run.folder / PLAN_FILE, run.state, arguments.grid_file)
        is_verified = await run_graph(run, earlier)
    if run.state.settings.canaries:
        from tour.engine.canaries import Canaries  # it reads figures, whose table is slow to compile

        await Canaries(run.state, run.client, run.environment).release()
    return is_verified


async def plan_task(run: Run, arguments: PlanArguments) -> bool:
    plan = await _plan(run, arguments, earlier=None)
    target = Path(arguments.plan_file)
    if not run.journal.recall("plan/written"):  # from then on it is the user's to edit
        if target.is_file():
            backup = run.folder / "versions" / target.name
            replace_file(backup, target.read_bytes())
            run.journal.note(f"the earlier {target.name} is kept as {backup}")
        write_plan(target, run.state.started, plan, arguments.grid_file)
        run.journal.remember("plan/written", bool, True)
    assert run.state.planned
    shown = os.path.relpath(target)
    headline = f"The plan has {_size_of(run.state.planned)}. Nothing has been run"
    run.journal.emit(Concluded(headline=headline, files=[shown], next=f"tour run {shlex.quote(shown)}"))
    return True


def _size_of(planned: Planned) -> str:
    """A family that expands during the run counts as the lots that it is known to have."""
    sizes = planned.estimate.sizes
    known = sum(sizes[lot.id].lots if lot.id in sizes else 1 for lot in planned.lots)
    return f"at least {count(known, 'lot')}" if planned.estimate.unknown else count(known, "lot")


def open_earlier_run(run: Run) -> AbstractContextManager[EarlierRun | None]:
    return earlier_run(run.state.settings.reuse, run.task, run.files)


async def run_graph(run: Run, earlier: EarlierRun | None) -> bool:
    """Run the plan's lots. Gives whether all that the run was to do has been delivered."""
    state = run.state
    clearance.check_pilot(state)
    lots = clearance.lots_to_do(state)
    clearance.check_tools(lots, run.environment, has_spent=bool(state.spending.tallies))
    if any(lot.needs_sandbox for lot in lots) and run.performer.is_local:
        await clearance.prove_sandbox(run.environment.commands)
    await preflight.before_working(run)
    await clearance.ask_approval(lots, state, run.user, run.folder / PLAN_FILE)

    executor = Executor(state, run.journal, run.environment.library, run.performer, earlier)
    await Driver(state, executor, run.client.ledger, run.client.halt, earlier).run()
    clearance.check_pilot(state)  # again, since a family may have expanded
    return pilot.is_delivered(state)


async def _plan(run: Run, arguments: TaskArguments, earlier: EarlierRun | None) -> Plan:
    """Plan the task, unless that has been done, and leave the plan in the run's folder."""
    if not run.state.planned:
        plan = _plan_at_hand(run, earlier)
        if plan is None:
            plan = await ask_planner(run, arguments.personas, await preflight.before_planning(run))
        adopt(plan, run.state, run.files, run.journal, earlier)
    assert run.state.planned
    write_plan(run.folder / PLAN_FILE, run.state.started, run.state.planned.plan, arguments.grid_file)
    return run.state.planned.plan


def _plan_at_hand(run: Run, earlier: EarlierRun | None) -> Plan | None:
    """One for which no planner need be paid."""
    if run.task.lots:
        return Plan(lots=run.task.lots, assumptions=run.task.assumptions)
    plan = earlier.plan_for(run.task) if earlier else None
    if plan and not checked(run.state, run.files, plan.lots).faults:
        return plan
    return None
