"""How many rounds of batches a plan is expected to take."""

from hypothesis import given
from hypothesis import strategies as st

from tour.plan.rounds import CallStage, Chain, forecast_rounds

WORK = CallStage(calls=1, cost=0.25, reserved=1)
VERDICT = CallStage(calls=1, cost=0.5, reserved=2)


def lots(number):
    return [Chain(f"n{at}", stages=[WORK, VERDICT]) for at in range(number)]


def test_with_money_enough_each_stage_is_one_round():
    assert forecast_rounds(lots(10), budget=100).rounds == 2


def test_the_budget_for_the_fewest_covers_what_is_spent_and_the_dearest_round():
    assert forecast_rounds(lots(10), budget=100, spent=1).budget_for_fewest == 1 + 10 * 0.25 + 10 * 2


def test_a_tight_budget_takes_more_rounds():
    """After the work, 7.5 is left: the verdicts go three, three, two, one and one at a time."""
    assert forecast_rounds(lots(10), budget=10)[:2] == (6, 2)


def test_a_family_takes_as_many_rounds_as_its_lots_would():
    family = Chain("all", stages=[CallStage(10, 2.5, 1), CallStage(10, 5, 2)])
    assert forecast_rounds([family], budget=10) == forecast_rounds(lots(10), budget=10)


def test_a_budget_that_runs_out_gives_no_number():
    assert forecast_rounds(lots(10), budget=8).rounds is None


def test_a_lot_waits_for_its_needs_and_a_direct_one_takes_no_round():
    direct = Chain("edit", needs=["n0"], stages=[CallStage(calls=0, cost=1)])
    last = Chain("last", needs=["edit"], stages=[WORK, VERDICT])
    assert forecast_rounds([*lots(2), direct, last], budget=100).rounds == 4


@given(st.lists(st.tuples(st.integers(0, 20), st.integers(1, 8), st.booleans()), min_size=1, max_size=8))
def test_the_budget_that_is_offered_does_make_the_fewest(shapes):
    chains = []
    for number, (calls, reserved, is_chained) in enumerate(shapes):
        stage = CallStage(calls, cost=calls * reserved / 4, reserved=reserved)
        chains.append(Chain(str(number), [str(number - 1)] if is_chained else [], [stage, stage]))
    offered = forecast_rounds(chains, budget=1)
    assert forecast_rounds(chains, offered.budget_for_fewest).rounds == offered.fewest
