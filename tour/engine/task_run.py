"""A task from its plan to its merged result."""

import math
import os
import shlex
from pathlib import Path
from typing import Any

from tour.engine.canaries import release_canaries
from tour.engine.climber import Climber
from tour.engine.driver import drive, headroom
from tour.engine.merged import check_merged
from tour.engine.planning import clear_for_work, make_plan, prove_sandbox
from tour.engine.reuse import earlier_run
from tour.engine.run import Run
from tour.engine.state import State
from tour.files.apply import replace_file
from tour.schema.arguments import PlanArguments, RunArguments
from tour.schema.errors import OutOfBudget, Paused
from tour.schema.events import Concluded
from tour.schema.reader import dump_yaml
from tour.schema.task import REPAIR
from tour.schema.text import count, one_line, printable, some, usd


async def run_task(run: Run, arguments: RunArguments) -> bool:
    """Whether every lot and the merged result were verified."""
    if any(criterion.command for criterion in run.task.done) and not run.options.temporal:
        await prove_sandbox(run)
    with earlier_run(run.state.settings.reuse) as earlier:
        await make_plan(run, earlier)
        write_plan(run.state, run.folder / "plan.yaml")
        await clear_for_work(run)
        await drive(run, climber := Climber(run, earlier))
        verified = all(run.state.lots[id].status == "verified" for id in run.state.chosen if id != REPAIR)
        if verified and not run.state.is_pilot and not arguments.solo:
            verified = await check_merged(run, climber)
    if run.state.settings.canaries:
        await release_canaries(run, climber.jobs)
    return verified


async def plan_task(run: Run, arguments: PlanArguments) -> bool:
    await make_plan(run)
    target = Path(arguments.plan_file)
    write_plan(run.state, run.folder / "plan.yaml")
    if not run.journal.recall("plan/written"):  # from then on it is the user's to edit
        if target.is_file():
            replace_file(kept := run.folder / "versions" / target.name, target.read_bytes())
            run.journal.note(f"the earlier {target.name} is kept as {kept}")
        write_plan(run.state, target)
        run.journal.remember("plan/written", bool, True)
    shown = os.path.relpath(target)
    headline = f"The plan has {count(len(run.state.lots), 'lot')}. Nothing has been run"
    run.journal.emit(Concluded(headline=headline, files=[shown], next=f"tour run {shlex.quote(shown)}"))
    return True


def write_plan(state: State, file: Path) -> None:
    """The task with its lots, as a task file that runs from where it is written."""
    assert state.planned
    started, plan = state.started, state.planned.plan
    written: dict[str, Any] = started.task.written() | {"root": os.path.relpath(started.root, file.resolve().parent)}
    if grid := getattr(started.arguments, "grid_file", ""):
        written["routing"] = os.path.relpath(grid, started.root)
    written["lots"] = written.pop("lots", None) or [lot.written() for lot in plan.lots]
    for holder, key in [(written, "done"), *((lot, "criteria") for lot in written["lots"])]:
        if key in holder:
            holder[key] = [each["text"] if each.keys() == {"text"} else each for each in holder[key]]
    notes = "".join(f"# Assumed: {one_line(printable(assumption), 500)}\n" for assumption in plan.assumptions)
    replace_file(file, (notes + dump_yaml(written)).encode())


def budget_pause(run: Run, stop: OutOfBudget) -> Paused:
    """Says what was spent and what is left to do, and offers a budget that should be enough."""
    state, ledger = run.state, run.client.ledger
    lost = f", up to {usd(state.unconfirmed)} is unconfirmed" if state.unconfirmed else ""
    message = (
        f"the budget of {usd(ledger.budget)} cannot cover the next call: {usd(state.cost)} is spent{lost}, "
        f"and that call may cost up to {usd(stop.needed)}"
    )
    if state.last_fault:
        message += f". The last call failed: {state.last_fault}"
    more, hint = max(ledger.spent, 1), "no paid work is lost; a resume goes on from here"
    if state.planned and (left := [id for id in state.chosen if state.lots[id].status == "pending"]):
        costs = [each.cost for each in state.lots.values() if each.status == "verified"]
        expected = sum(state.planned.estimate.by_lot.get(id, 0) for id in left)
        expected = max(expected, len(left) * sum(costs) / max(len(costs), 1))
        more = 1.5 * expected + max(headroom(run, state.lots[id].lot) for id in left)
        hint = f"left to do: {count(len(left), 'lot')} ({some(left, 5)}), estimated at {usd(expected)}"
    return Paused(message, hint, flags=f"--budget {math.ceil((ledger.spent + stop.needed + more) * 2) / 2:g}")
