"""How often a sample states a bound that is false, and how large it grows: python -m benchmarks.sampling [TRIALS]

Each trial hides faults among items that the screen has passed, and plays the engine's own looks until they stop. The
bound is broken if more items are then wrong than it states, whether or not it is within the tolerance.
"""

import random
import sys
from concurrent.futures import ProcessPoolExecutor
from statistics import mean
from typing import NamedTuple

from tour.engine.looks import Look
from tour.engine.lots import AttemptRecord, LotState
from tour.engine.sample import Sample
from tour.measure.rates import worded
from tour.sampling.bound import RISK
from tour.sampling.rule import USUAL_TOLERANCE, tolerated_items
from tour.schema.attempt import Attempt, Dispute, Outcome, TableWork, Work
from tour.schema.members import Piece
from tour.schema.status import LotKind
from tour.schema.task import Lot

SIZES = (200, 1_000, 4_000)
RATES = (0, 0.02, 0.05, 0.06, 0.08, 0.2)  # and one fault more than is tolerated
TRIALS = 1_000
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


def play(order, wrong, mends):
    """The order is fixed and the faults are placed at random, which comes to the same as a random order."""
    sample = Sample()
    sample.on_drawn(order, {})
    while True:
        screened = [item for item in order if item not in sample.findings]
        disputed = wrong & sample.findings.keys()
        look = Look(sample, [table_lot(len(order), screened, disputed)], USUAL_TOLERANCE)
        drawn = look.next_items().get(TABLE.id)
        if not drawn:
            return Trial(look.draws.drawn, is_broken=len(wrong) > look.most_wrong)
        sample.called.update(drawn)
        sample.on_verdict({item: "rejected" if item in wrong else "passed" for item in drawn})
        if mends:
            wrong = wrong.difference(drawn)


def simulate(setting):
    chance = random.Random(f"{setting.items}/{setting.faults}/{setting.mends}")
    order = [str(number) for number in range(setting.items)]
    trials = [play(order, set(chance.sample(order, setting.faults)), setting.mends) for _ in range(setting.trials)]
    return sum(trial.is_broken for trial in trials), mean(trial.drawn for trial in trials)


def settings(trials):
    for items in SIZES:
        just_too_many = tolerated_items(USUAL_TOLERANCE, items) + 1
        for faults in sorted({just_too_many, *(round(rate * items) for rate in RATES)}):
            yield Setting(items, faults, True, trials)
            yield Setting(items, faults, False, trials)


def main(trials=TRIALS):
    print(f"{'items':>6} {'faults':>15}  {'found faults':14} {'broken':>6} {'mean sample':>12}")
    worst = 0
    all_settings = list(settings(trials))
    with ProcessPoolExecutor() as pool:
        for setting, (broken, drawn) in zip(all_settings, pool.map(simulate, all_settings), strict=True):
            faults = f"{setting.faults} ({setting.faults / setting.items:.2%})"
            fate = "are mended" if setting.mends else "stay disputed"
            print(f"{setting.items:6,} {faults:>15}  {fate:14} {broken / trials:6.1%} {drawn:12,.0f}", flush=True)
            worst = max(worst, broken)
    print(f"At worst the bound broke in {worded(worst, trials)}")
    return 0 if worst / trials < RISK else 1


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
