"""The ledger on its own. Amounts are whole numbers, so that no sum is rounded."""

import asyncio

import pytest

from tour.journal.ledger import Ledger, Urgency
from tour.schema.errors import OutOfBudget


class Callers:
    """Asks a ledger for money as concurrent calls do, and runs the event loop until nothing more can happen."""

    TURNS_TO_COME_TO_REST = 5

    def __init__(self, runner):
        self._runner = runner

    def reserve(self, ledger, amount, urgency=Urgency.BEGIN):
        reservation = self._runner.get_loop().create_task(ledger.reserve(amount, urgency))
        self._come_to_rest()
        return reservation

    def state_of(self, reservation):
        self._come_to_rest()
        if not reservation.done():
            return "waiting"
        if reservation.cancelled():
            return "cancelled"
        try:
            reservation.result()
        except OutOfBudget:
            return "refused"
        return "granted"

    def _come_to_rest(self):
        for _ in range(self.TURNS_TO_COME_TO_REST):
            self._runner.run(asyncio.sleep(0))


@pytest.fixture
def callers():
    with asyncio.Runner() as runner:
        yield Callers(runner)


@pytest.fixture
def ledger():
    return Ledger(budget=10)


def order_of_service(callers, ledger, urgencies):
    """Queues a call for the whole budget at each urgency, in the order given. Gives their names as they are served."""
    ledger.hold(10)
    waiting = {name: callers.reserve(ledger, 10, urgency) for name, urgency in urgencies.items()}
    served = []
    while waiting:
        ledger.settle(10, cost=0)
        (name,) = [name for name in waiting if callers.state_of(waiting[name]) == "granted"]
        served.append(name)
        del waiting[name]
    return served


@pytest.mark.parametrize(("amount", "state"), [(6, "granted"), (7, "granted"), (8, "refused")])
def test_a_reservation_must_fit_in_what_is_not_yet_spent(callers, amount, state):
    reservation = callers.reserve(Ledger(budget=10, spent=3), amount)
    assert callers.state_of(reservation) == state


def test_a_refusal_says_how_much_was_needed(callers, ledger):
    assert callers.reserve(ledger, 11).exception().needed == 11


def test_a_reservation_is_not_spending(callers, ledger):
    callers.reserve(ledger, 6)
    assert ledger.spent == 0
    assert ledger.left == 10


def test_a_free_call_is_granted_even_when_the_budget_is_overspent(callers):
    reservation = callers.reserve(Ledger(budget=10, spent=12), 0)
    assert callers.state_of(reservation) == "granted"


def test_verifiers_are_served_first_then_begun_work_then_new_work(callers, ledger):
    urgencies = {"new": Urgency.BEGIN, "begun": Urgency.GO_ON, "verifier": Urgency.VERIFY}
    assert order_of_service(callers, ledger, urgencies) == ["verifier", "begun", "new"]


@pytest.mark.parametrize("urgency", Urgency)
def test_calls_of_equal_urgency_are_served_as_they_came(callers, ledger, urgency):
    names = ["first", "second", "third", "fourth"]
    assert order_of_service(callers, ledger, dict.fromkeys(names, urgency)) == names


@pytest.mark.parametrize(
    ("urgency", "state"), [(Urgency.VERIFY, "granted"), (Urgency.GO_ON, "waiting"), (Urgency.BEGIN, "waiting")]
)
def test_a_small_call_passes_a_large_one_that_waits_only_if_it_is_more_urgent(callers, ledger, urgency, state):
    callers.reserve(ledger, 6)
    callers.reserve(ledger, 5, Urgency.GO_ON)
    small = callers.reserve(ledger, 1, urgency)
    assert callers.state_of(small) == state


def test_a_call_waits_while_money_is_in_flight_and_gets_what_is_not_spent(callers, ledger):
    callers.reserve(ledger, 6)
    second = callers.reserve(ledger, 6)
    assert callers.state_of(second) == "waiting"
    ledger.settle(6, cost=4)
    assert callers.state_of(second) == "granted"


def test_a_call_is_refused_only_when_the_last_reservation_has_been_settled(callers, ledger):
    callers.reserve(ledger, 5)
    callers.reserve(ledger, 4)
    third = callers.reserve(ledger, 6)
    ledger.settle(5, cost=5)
    assert callers.state_of(third) == "waiting"
    ledger.settle(4, cost=0)
    assert callers.state_of(third) == "refused"


def test_a_refusal_does_not_stop_a_smaller_call_behind_it(callers, ledger):
    callers.reserve(ledger, 6)
    large = callers.reserve(ledger, 6)
    small = callers.reserve(ledger, 4)
    ledger.settle(6, cost=6)
    assert callers.state_of(large) == "refused"
    assert callers.state_of(small) == "granted"


def test_settling_spends_the_cost_and_not_the_reservation(callers, ledger):
    callers.reserve(ledger, 6)
    ledger.settle(6, cost=2)
    assert ledger.spent == 2
    assert ledger.left == 8


def test_settling_serves_every_waiting_call_that_then_fits(callers, ledger):
    callers.reserve(ledger, 10)
    waiting = [callers.reserve(ledger, 4) for _ in range(3)]
    ledger.settle(10, cost=1)
    assert [callers.state_of(reservation) for reservation in waiting] == ["granted", "granted", "waiting"]


def test_settling_releases_only_one_of_two_equal_reservations(callers, ledger):
    callers.reserve(ledger, 5)
    callers.reserve(ledger, 5)
    ledger.settle(5, cost=0)
    assert callers.state_of(callers.reserve(ledger, 6)) == "waiting"


def test_a_call_that_is_cancelled_while_it_waits_takes_nothing(callers, ledger):
    callers.reserve(ledger, 10)
    cancelled = callers.reserve(ledger, 10)
    behind = callers.reserve(ledger, 10)
    cancelled.cancel()
    ledger.settle(10, cost=0)
    assert callers.state_of(cancelled) == "cancelled"
    assert callers.state_of(behind) == "granted"


def test_a_call_that_is_cancelled_just_as_it_is_granted_gives_the_money_back(callers, ledger):
    callers.reserve(ledger, 10)
    cancelled = callers.reserve(ledger, 10)
    behind = callers.reserve(ledger, 10)
    ledger.settle(10, cost=0)
    cancelled.cancel()
    assert callers.state_of(cancelled) == "cancelled"
    assert callers.state_of(behind) == "granted"
    assert ledger.spent == 0


def test_a_call_that_is_cancelled_just_as_it_is_refused_gives_nothing_back(callers, ledger):
    callers.reserve(ledger, 10)
    cancelled = callers.reserve(ledger, 10)
    ledger.settle(10, cost=1)
    cancelled.cancel()
    assert callers.state_of(cancelled) == "cancelled"
    assert ledger.left == 9


@pytest.mark.parametrize(("amount", "fits"), [(7, True), (8, False)])
def test_a_reservation_can_be_raised_to_what_the_others_leave(callers, ledger, amount, fits):
    callers.reserve(ledger, 3)
    callers.reserve(ledger, 2)
    assert ledger.raise_to(2, amount) is fits


def test_a_raised_reservation_is_held_and_settled_at_its_new_amount(callers, ledger):
    callers.reserve(ledger, 2)
    ledger.raise_to(2, 7)
    second = callers.reserve(ledger, 4)
    assert callers.state_of(second) == "waiting"
    ledger.settle(7, cost=6)
    assert callers.state_of(second) == "granted"


def test_a_raise_replaces_the_reservation_and_does_not_add_to_it(callers, ledger):
    callers.reserve(ledger, 2)
    ledger.raise_to(2, 7)
    assert callers.state_of(callers.reserve(ledger, 3)) == "granted"


def test_a_raise_that_does_not_fit_leaves_the_reservation_as_it_was(callers, ledger):
    callers.reserve(ledger, 2)
    ledger.raise_to(2, 11)
    assert callers.state_of(callers.reserve(ledger, 8)) == "granted"
    assert callers.state_of(callers.reserve(ledger, 1)) == "waiting"


@pytest.mark.parametrize("held", [6, 12], ids=["within the budget", "beyond a lowered budget"])
def test_what_an_earlier_process_reserved_is_in_flight_until_it_is_settled(callers, ledger, held):
    ledger.hold(held)
    reservation = callers.reserve(ledger, 5)
    assert callers.state_of(reservation) == "waiting"
    ledger.settle(held, cost=1)
    assert callers.state_of(reservation) == "granted"
