import asyncio

import pytest

from tests.remote.samples import check_step, job, verify_step, work_step
from tour.journal.ledger import Ledger
from tour.remote.funding import reserve_for
from tour.schema.errors import OutOfBudget

HEADROOM = 0.75


def reserve(step, ledger, next_call=0):
    return reserve_for(step, ledger, headroom=HEADROOM, next_call=next_call)


def full_ledger():
    """All of its $1 is reserved."""
    ledger = Ledger(1)
    ledger.hold(1)
    return ledger


def test_a_verification_is_served_first_and_begun_work_before_new_work():
    ledger = full_ledger()
    served = []

    async def take_turn(name, step, next_call=0):
        amount = await reserve(step, ledger, next_call)
        served.append(name)
        ledger.settle(amount, 0)

    async def compete():
        turns = asyncio.gather(
            take_turn("new work", work_step(job())),
            take_turn("a retry", work_step(job(attempt=2))),
            take_turn("work that outgrew its lease", work_step(job()), next_call=0.1),
            take_turn("a verification", verify_step(job())),
            take_turn("a verification that outgrew its lease", verify_step(job()), next_call=0.1),
        )
        await asyncio.sleep(0)
        ledger.settle(1, 0)
        await turns

    asyncio.run(compete())

    assert served == [
        "a verification",
        "a verification that outgrew its lease",
        "a retry",
        "work that outgrew its lease",
        "new work",
    ]


@pytest.mark.parametrize("step", [check_step(job()), work_step(job(script="date"))], ids=["checks", "a script"])
def test_a_step_that_calls_no_model_neither_reserves_money_nor_waits_for_it(step):
    assert asyncio.run(asyncio.wait_for(reserve(step, full_ledger()), 5)) == 0


def test_a_lease_shrinks_to_what_others_have_left_while_it_waited():
    ledger = full_ledger()

    async def wait_while_another_spends():
        waiting = asyncio.create_task(reserve(verify_step(job()), ledger))
        await asyncio.sleep(0)
        ledger.settle(1, cost=0.5)
        return await waiting

    assert asyncio.run(wait_while_another_spends()) == 0.5


def test_the_budget_stops_a_step_only_at_a_call_that_does_not_fit():
    step = work_step(job())
    assert asyncio.run(reserve(step, Ledger(0.5), next_call=0.5)) == 0.5

    with pytest.raises(OutOfBudget) as stop:
        asyncio.run(reserve(step, Ledger(0.5), next_call=0.6))
    assert stop.value.needed == 0.6


def test_an_overspent_budget_still_lets_a_step_recall_its_calls():
    assert asyncio.run(reserve(work_step(job()), Ledger(1, spent=2))) == 0
