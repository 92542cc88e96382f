"""How often a sample states a bound that is false, and how large it grows: python -m benchmarks.sampling [TRIALS]

Each trial hides faults among items that the screen has passed, and plays the engine's own looks until they stop. The
bound is broken if more items are then wrong than it states, whether or not it is within the tolerance.
"""

import random
import sys
from bisect import bisect_left
from concurrent.futures import ProcessPoolExecutor
from functools import cache
from statistics import mean
from typing import NamedTuple

from tour.engine.looks import Look
from tour.engine.lots import AttemptRecord, LotState
from tour.engine.sample import Sample
from tour.measure.rates import interval
from tour.sampling.bound import RISK, Draws
from tour.sampling.rule import USUAL_TOLERANCE, next_look, tolerated_items
from tour.schema.attempt import Attempt, Dispute, Outcome, TableWork, Work
from tour.schema.members import Piece
from tour.schema.status import LotKind
from tour.schema.task import Lot

SIZES = (200, 1_000, 4_000)
MOST_THROUGH_THE_ENGINE = 1_000  # items
RATES = (0, 0.02, 0.06, 0.08, 0.2)  # and as many faults as are tolerated, and one more
TRIALS = 1_000
MORE_AT_RISK = 20  # times the trials around the tolerance, where 1,000 cannot tell 4% from 5%
TABLE = Lot(id="rows", mission="Label each row.", for_each="rows.csv", columns={"kind": "What is it about?"})


class Setting(NamedTuple):
    items: int
    faults: int
    mends: bool  # whether a fault that is found is mended, or stays disputed
    trials: int


class Trial(NamedTuple):
    drawn: int
    is_broken: bool


def table_lot(items, screened, disputed):
    """One lot that holds the whole family, as the state would know it between two looks."""
    outcome = Outcome(
        status="rejected" if disputed else "screened",
        work=Work(table=TableWork()),
        screened=tuple(screened),
        disputes=tuple(Dispute(item, "kind", "It is wrong.") for item in disputed),
    )
    attempt = AttemptRecord(
        key="",
        attempt=Attempt(number=1, tier=""),
        model="",
        verifier=None,
        basis=None,
        round=0,
        began=0,
        rejected=None,
        reused_from="",
        outcome=outcome,
    )
    piece = Piece("rows.csv", "rows.csv", items=items)
    return LotState(TABLE, LotKind.WRITTEN, needs=(), piece=piece, attempts=[attempt])


@cache
def look_after(items, drawn, rejected, mends):
    """How many more items the engine draws, and the bound that it would state. Only these counts matter to it."""
    order = [str(number) for number in range(items)]
    wrong = order[:rejected]
    sample = Sample()
    sample.on_drawn(order, {})
    sample.called.update(order[:drawn])
    sample.on_verdict(dict.fromkeys(order[:drawn], "passed") | dict.fromkeys(wrong, "rejected"))
    look = Look(sample, [table_lot(items, order[drawn:], [] if mends else wrong)], USUAL_TOLERANCE)
    return len(look.next_items().get(TABLE.id, [])), look.most_wrong


@cache
def rule_after(items, drawn, rejected, mends):
    """The same from the stopping rule alone, which takes no time for each item."""
    draws = Draws(items, drawn, rejected)
    disputed = 0 if mends else rejected
    return next_look(draws, tolerated_items(USUAL_TOLERANCE, items) - disputed), disputed + draws.most_unseen_faults


def play(items, places, mends):
    """`places` are those of the faults in the order of the draw, lowest first."""
    decide = look_after if items <= MOST_THROUGH_THE_ENGINE else rule_after
    drawn = 0
    while True:
        rejected = bisect_left(places, drawn)
        more, most_wrong = decide(items, drawn, rejected, mends)
        if not more:
            still_wrong = len(places) - rejected if mends else len(places)
            return Trial(drawn, is_broken=still_wrong > most_wrong)
        drawn += more


def simulate(setting):
    chance = random.Random(f"{setting.items}/{setting.faults}/{setting.mends}")
    trials = []
    for _ in range(setting.trials):
        places = sorted(chance.sample(range(setting.items), setting.faults))
        trials.append(play(setting.items, places, setting.mends))
    return sum(trial.is_broken for trial in trials), mean(trial.drawn for trial in trials)


def settings(trials):
    for items in SIZES:
        tolerated = tolerated_items(USUAL_TOLERANCE, items)
        at_risk = {tolerated, tolerated + 1}
        for faults in sorted(at_risk | {round(rate * items) for rate in RATES}):
            for mends in (True, False):
                yield Setting(items, faults, mends, trials * MORE_AT_RISK if faults in at_risk else trials)


def main(trials=TRIALS):
    print(f"{'items':>6} {'faults':>15}  {'found faults':14} {'trials':>7} {'broken':>7} {'mean sample':>12}")
    results = []
    all_settings = list(settings(trials))
    with ProcessPoolExecutor() as pool:
        for setting, (broken, drawn) in zip(all_settings, pool.map(simulate, all_settings), strict=True):
            faults = f"{setting.faults} ({setting.faults / setting.items:.2%})"
            fate = "are mended" if setting.mends else "stay disputed"
            share = broken / setting.trials
            print(
                f"{setting.items:6,} {faults:>15}  {fate:14} {setting.trials:7,} {share:7.2%} {drawn:12,.0f}",
                flush=True,
            )
            results.append((share, *interval(broken, setting.trials)))
    worst, low, high = max(results)
    print(f"At worst the bound broke in {worst:.2%} of trials (95% interval {low:.2%} to {high:.2%}).")
    return 0 if worst < RISK else 1


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
