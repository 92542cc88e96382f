"""The budget stays a ceiling, at half the price."""

import random

import pytest

from tests.llm.batches.scripts import assert_paid_once, first, lots
from tests.project import PRICES, RIGHT, honest, lot
from tests.server import Say, refuse
from tour.journal.sqlite import Journal
from tour.schema.events import CallStarted


def reservations(folder):
    with Journal(folder) as journal:
        return [event.reserved for event in journal.events() if isinstance(event, CallStarted)]


def test_a_batched_call_reserves_half_of_what_a_direct_one_does(project):
    lots(project, 1, budget=2)  # with more, a direct call would take more room
    whole = reservations(project.run(out=project.base / "direct").folder)
    halves = reservations(project.run("--batch").folder)
    assert halves == pytest.approx([amount / 2 for amount in whole], rel=0.001)


def test_a_small_budget_takes_more_rounds(project, server):
    lots(project, 12, budget=0.7)
    assert_paid_once(project.run("--batch"), server)
    assert 1 < max(server.batches.sizes) < 12


def test_a_stand_in_is_priced_as_the_model_that_answered(project):
    project.task(lot("a", criteria={"min_words": 1}), verify="checks")
    usage = {"input_tokens": 100, "cache_creation_input_tokens": 0, "output_tokens": 10}
    report = project.run("--batch", script=first(Say(RIGHT, model="large", usage=usage))).report
    assert report["cost_usd"] == pytest.approx((100 * 4 + 10 * 20) / 2 / 1e6)
    assert "large answered calls that asked for medium." in report["caveats"]


def test_a_pause_for_money_leaves_no_batch_open(project, server):
    lots(project, 12, budget=1)
    run = project.run("--batch", script=lambda request: Say(honest(request), usage={"output_tokens": 99_999}))
    assert (run.code, run.report["unconfirmed_usd"]) == (4, 0)
    assert_paid_once(project.resume("--budget", 10), server)


@pytest.mark.parametrize("seed", range(12))
def test_the_ceiling_holds_over_random_graphs_faults_and_budgets(project, server, seed):
    draw = random.Random(seed)
    ids = [f"n{number}" for number in range(draw.randint(2, 10))]
    needs = {id: draw.sample(ids[:at], draw.randint(0, min(at, 1))) for at, id in enumerate(ids)}
    budget = draw.choice([0.2, 0.5, 1, 3])
    project.task(*(lot(id, needs=needs[id], web=draw.random() < 0.2) for id in ids), budget=budget)

    def script(request):
        tries = len(server.of(request.role, request.lot))
        dice = random.Random(f"{seed} {request.lot} {request.role} {tries}")
        if request.batch and tries < 3 and dice.random() < 0.2:
            return dice.choice([Say(breaks="expired"), refuse(500, "api_error")])
        return Say(honest(request), usage={"output_tokens": dice.choice([10, 3000, 99_999])})

    run = project.run("--batch", "--network", "--parallel", draw.randint(1, 3), script=script)
    assert run.code in (0, 4)
    assert run.report["cost_usd"] == pytest.approx(server.bill(PRICES))
    assert server.bill(PRICES) <= budget
