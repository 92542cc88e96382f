"""How much money a lot needs free before it starts, and what to tell the user when the budget runs out."""

import math

from tour.engine import pilot
from tour.engine.state import State
from tour.journal.ledger import Ledger
from tour.llm.pricing import BATCH_SHARE
from tour.llm.room import least_room
from tour.schema.errors import OutOfBudget, Paused
from tour.schema.grid import Model
from tour.schema.task import Lot
from tour.schema.text import count, some, usd

USUAL_PROMPT_TOKENS = 4_000
RETRY_MARGIN = 1.5  # times the expected cost of what is left


def headroom(lot: Lot, state: State) -> float:
    """What a lot's work and its verification would reserve together.

    A round can take a day, so for a lot that waits for batches it is only what the lot is expected to cost. Its
    calls then queue for their reservations, and go in the first round that has room.
    """
    if state.settings.batch and lot.can_wait:
        assert state.planned
        return state.planned.estimate.by_lot.get(lot.id, _usual_reservations(lot, state) * BATCH_SHARE)
    return _usual_reservations(lot, state)


def _usual_reservations(lot: Lot, state: State) -> float:
    grid = state.grid
    amount = 0.0
    if not lot.script:
        amount += _usual_reservation(grid.models[grid.worker_of(lot.tier).model], "worker")
    if state.task.needs_verifier(lot):
        amount += _usual_reservation(grid.models[grid.verifier_of(lot.tier).model], "verifier")
    return amount


def _usual_reservation(model: Model, role: str) -> float:
    return model.worst_case(USUAL_PROMPT_TOKENS, least_room(role, model))


def budget_pause(stop: OutOfBudget, state: State, ledger: Ledger) -> Paused:
    """Says what was spent and what is left to do, and offers a budget that should be enough."""
    spent = f"{usd(state.cost)} is spent"
    if state.spending.unconfirmed:
        spent += f", up to {usd(state.spending.unconfirmed)} is unconfirmed"
    message = (
        f"the budget of {usd(ledger.budget)} cannot cover the next call: {spent}, "
        f"and that call may cost up to {usd(stop.needed)}"
    )
    if state.spending.last_fault:
        message += f". The last call failed: {state.spending.last_fault}"

    pending = [lot.lot for lot in pilot.lots_in_scope(state) if lot.status == "pending"]
    if pending:
        expected = _expected_cost(pending, state)
        more = RETRY_MARGIN * expected + max(headroom(lot, state) for lot in pending)
        names = some([lot.id for lot in pending], 5)
        hint = f"left to do: {count(len(pending), 'lot')} ({names}), estimated at {usd(expected)}"
    else:
        more = max(ledger.spent, 1)
        hint = "no paid work is lost; a resume goes on from here"
    enough = math.ceil((ledger.spent + stop.needed + more) * 2) / 2  # up to the next half dollar
    return Paused(message, hint, flags=f"--budget {enough:g}")


def _expected_cost(pending: list[Lot], state: State) -> float:
    """By the plan's estimate, or by what finished lots have really cost if that is more."""
    assert state.planned
    estimated = sum(state.planned.estimate.by_lot.get(lot.id, 0) for lot in pending)
    costs = [lot.cost for lot in state.lots.values() if lot.delivers]
    if not costs:
        return estimated
    return max(estimated, len(pending) * sum(costs) / len(costs))
