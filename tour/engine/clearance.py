"""Stops a run before any work is paid for, if its plan needs something that the run lacks."""

from pathlib import Path

from tour.engine import pilot
from tour.engine.state import State
from tour.journal.questions import Question, User
from tour.sandbox.commands import Commands
from tour.schema.errors import InputError, Paused, TourError
from tour.schema.task import Lot
from tour.schema.text import some, usd
from tour.tools.environment import Environment


def lots_to_do(state: State) -> list[Lot]:
    """A family that has not expanded yet stands for its members."""
    chosen = pilot.selected(state)
    unexpanded = [family for family in state.graph.families.values() if family.grows and not family.expansion]
    return [node.lot for node in (*state.lots.values(), *unexpanded) if node.id in chosen and not node.delivers]


def check_pilot(state: State) -> None:
    """The plan is paid for by now, so a wrong id pauses the run instead of ending it."""
    try:
        pilot.check_only_in(state.settings.only, state.graph)
    except InputError as error:
        raise Paused(error.problems[0].message, error.problems[0].hint, flags="--only ID") from None


def check_tools(lots: list[Lot], environment: Environment, *, has_spent: bool) -> None:
    needing_web = [lot.id for lot in lots if lot.web]
    if needing_web and not environment.commands.network:
        raise Paused(f"the plan needs the web, for {some(needing_web)}", "allow it with --network", flags="--network")
    names = (name for lot in lots for name in lot.tools)
    for problem in environment.servers.unknown_tools(names):
        # Bad input promises that no model was called.
        error_type = TourError if has_spent else InputError
        raise error_type(problem.message, problem.hint)


async def prove_sandbox(commands: Commands) -> None:
    await commands.prove()
    if commands.distrust:
        commands.record.note(f"no `command` check can count: {commands.distrust}")


async def ask_approval(lots: list[Lot], state: State, user: User, plan_file: Path) -> None:
    """Only in a terminal, before any work has begun, and for an estimate above half the budget."""
    assert state.planned
    if not user.terminal or any(lot.attempts for lot in state.lots.values()):
        return
    budget = state.settings.budget
    total = state.cost + sum(state.planned.estimate.by_lot.get(lot.id, 0) for lot in lots)
    if total <= budget / 2:
        return
    text = f"The estimate, {usd(total)}, is more than half the budget of {usd(budget)}. Go on?"
    answer = await user.answer("approval", Question("plan", text, ("yes", "no"), "yes", passing="no"))
    if answer != "yes":
        raise Paused("the plan was not approved", f"edit and run {plan_file}, or go on as it is")
