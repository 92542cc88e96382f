"""Tries the commands that are still to run, and pauses the run if this machine would fail correct work."""

from tour.engine import clearance
from tour.engine.run import Run
from tour.preflight.trial import Findings, Preflight, one_of_each_family
from tour.sandbox.commands import NEEDS_NETWORK
from tour.sandbox.process import CommandResult
from tour.schema.criteria import Criterion
from tour.schema.errors import Paused, Problem, TourError
from tour.schema.task import Lot
from tour.schema.text import distinct

_MAX_TOLD = 5


async def before_planning(run: Run) -> dict[str, CommandResult]:
    """How the commands of the whole result end on the untouched files, for the planner to know."""
    findings = await _try(run, writers=None, lots=[], done=run.state.task.done)
    return findings.results


async def before_working(run: Run) -> None:
    state = run.state
    to_do = clearance.lots_to_do(state)
    done = state.task.done if to_do and not state.settings.only else []
    lots = one_of_each_family(to_do, (family.members for family in state.graph.families.values()))
    writers = [node.lot for node in (*state.lots.values(), *state.graph.families.values())]
    await _try(run, writers, lots, done)


async def _try(run: Run, writers: list[Lot] | None, lots: list[Lot], done: list[Criterion]) -> Findings:
    task = run.state.task
    commands = run.environment.commands
    has_commands = any(lot.needs_sandbox for lot in lots) or any(criterion.command for criterion in done)
    needs_setup = bool(task.setup) and (writers is None or any(lot.writes for lot in lots))
    # Workers on other machines have programs of their own.
    runs_here = run.performer.is_local or commands.need_this_machine
    if not (run.has_preflight and runs_here and (has_commands or needs_setup)):
        return Findings()
    try:
        await commands.prove()
    except TourError:
        return Findings()  # whatever needs the sandbox says so itself
    if commands.distrust:
        return Findings()

    run.journal.note("commands are first tried on the untouched files, which costs nothing", warning=False)
    findings = await Preflight(task, writers, run.files, commands).run(lots, done)
    if findings.obstacles:
        raise _paused(findings.obstacles)
    return findings


def _paused(obstacles: list[Problem]) -> Paused:
    told = obstacles[:_MAX_TOLD]
    message = "; ".join(obstacle.message for obstacle in told)
    if len(obstacles) > len(told):
        message += f"; and {len(obstacles) - len(told)} more, which `tour check` lists"
    hints = distinct([obstacle.hint for obstacle in told])
    if NEEDS_NETWORK in hints:
        return Paused(message, "; ".join(hints), flags="--network")
    return Paused(message, f"{'; '.join(hints)}. If that is no obstacle, pass --no-preflight")
