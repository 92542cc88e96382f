"""From the bills of a plan with --batch, the rounds that it will wait for."""

import math

from tour.plan.costs.bill import Bill
from tour.plan.rounds import CallStage, Chain, forecast_rounds
from tour.schema.estimate import Rounds


def expected_rounds(bills: list[Bill], budget: float, spent: float) -> Rounds:
    forecast = forecast_rounds([_chain(bill) for bill in bills], budget, spent)
    enough = math.ceil(forecast.budget_for_fewest)
    return Rounds(expected=forecast.rounds, fewest=forecast.fewest, budget_for_fewest=enough)


def _chain(bill: Bill) -> Chain:
    waves = [*bill.trial_waves.values(), *bill.waves.values()]
    direct_cost = bill.total - sum(wave.cost for wave in waves)
    stages = [CallStage(calls=0, cost=direct_cost)]
    for wave in waves:
        calls = max(round(wave.calls), 1)
        stages.append(CallStage(calls, wave.cost, wave.reserved / wave.calls))
    return Chain(bill.part.lot.id, bill.part.needs, stages)
