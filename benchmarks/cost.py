"""What tour would be billed, against the top model alone: python -m benchmarks.cost DATA [WORD ...]

DATA holds `contracts/texts/`, `contracts/labels.csv`, `tickets/tickets.csv` and `tickets/labels.csv`. With words, only
the scenarios whose name has one of them are run. The requests are the product's own, the replies are scripted
(players.py), and the bill is a model (bill.py). So this measures how tour spends tokens, and no model's quality.
"""

import argparse
from collections import Counter
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path
from statistics import mean
from typing import NamedTuple

from benchmarks.bill import Assumptions
from benchmarks.players import SCREEN_MISSES, Players
from benchmarks.rig import rig
from benchmarks.workloads import contracts, rewrites, small_task, tickets

MANY_SEEDS = 8  # where the cost turns on whether a sample happens to meet a fault
ROLES = ("worker", "scout", "screen", "verifier")
USUAL = Assumptions()
OTHERWISE = {
    "no thinking": Assumptions(thinking=0),
    "thinking ×4": Assumptions(thinking=4 * USUAL.thinking),
    "no cache hit": Assumptions(cache_hits=False),
}
LEAST_SHOWN = 0.95  # of the labelled clauses, since a saving that blinds the verifier is none


@dataclass(frozen=True)
class Scenario:
    name: str
    workload: Callable
    wrong: float = 0.03  # the share of first answers
    fields: dict = field(default_factory=dict)  # laid over each lot
    flags: tuple = ()
    screen_misses: float = SCREEN_MISSES
    seeds: int = 3  # each places the errors, and orders the sample


SCENARIOS = [
    *(Scenario(f"contracts, {share:.0%} wrong", contracts, share) for share in (0, 0.03, 0.1, 0.25)),
    Scenario("contracts, --batch", contracts, flags=("--batch",)),
    Scenario("contracts, reading: whole", contracts, fields={"reading": "whole"}),
    Scenario("tickets, 0% wrong", tickets, 0),
    *(Scenario(f"tickets, {share:.0%} wrong", tickets, share, seeds=MANY_SEEDS) for share in (0.03, 0.1)),
    *(Scenario(f"tickets, {share:.0%} wrong", tickets, share) for share in (0.25, 0.5)),
    Scenario("tickets, 10% wrong, blind screen", tickets, 0.1, screen_misses=1),
    Scenario("tickets, --batch", tickets, flags=("--batch",), seeds=MANY_SEEDS),
    Scenario("tickets, verify: always", tickets, fields={"verify": "always"}),
    Scenario("small task", small_task, 0),
    Scenario("rewrites on Sonnet, 0% wrong", rewrites, 0),
    Scenario("rewrites on Sonnet, 25% wrong", rewrites, 0.25),
]


class Played(NamedTuple):
    calls: list
    alone: list
    left_wrong: int  # cells

    def ratio(self, assumed=USUAL, role=None):
        own = [call for call in self.calls if role in (None, call.role)]
        return total(own, assumed) / total(self.alone, assumed)


def total(calls, assumed):
    return sum(call.cost(assumed) for call in calls)


def play(scenario, workload, seed):
    players = Players(workload, scenario.wrong, scenario.screen_misses, seed)
    lots = [lot | scenario.fields for lot in workload.lots]
    with rig(players) as bench:
        for path, content in workload.files.items():
            bench.write(path, content)
        bench.task(lots, goal="Work through the files.", materials=[])
        code = bench.run("--yes", *scenario.flags, seed=seed).code
    assert code == 0, f"{scenario.name}: tour ended with exit {code}"
    sights = Counter(players.sights)
    assert sights[True] >= LEAST_SHOWN * sights.total(), f"{scenario.name}: {sights[False]} clauses were not shown"
    is_sampled = any(lot.get("verify") == "sample" for lot in lots)
    assert is_sampled or not players.left_wrong, f"{scenario.name}: {players.left_wrong} wrong cells were delivered"
    return Played(players.meter.calls, workload.alone, players.left_wrong)


def measure(scenario, data):
    workload = scenario.workload(data)
    seeds = range(1, scenario.seeds + 1) if scenario.wrong else [1]
    runs = [play(scenario, workload, seed) for seed in seeds]
    ratios = [run.ratio() for run in runs]
    row = [f"${total(workload.alone, USUAL):.2f}", f"{mean(ratios):.2f}", f"{min(ratios):.2f}–{max(ratios):.2f}"]
    row += [f"{mean(run.ratio(role=role) for run in runs):.2f}" for role in ROLES]
    row += [f"{mean(run.ratio(assumed) for run in runs):.2f}" for assumed in OTHERWISE.values()]
    return [*row, f"{mean(run.left_wrong for run in runs):.0f}"]


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("words", nargs="*", default=[""])
    arguments = parser.parse_args()
    for folder in ("contracts", "tickets"):
        if not (arguments.data / folder / "labels.csv").is_file():
            parser.error(f"{arguments.data} has no {folder}/labels.csv")
    chosen = [scenario for scenario in SCENARIOS if any(word in scenario.name for word in arguments.words)]
    if not chosen:
        parser.error("no scenario has any of these words in its name")

    headings = ["top model alone", "ratio", "over seeds", *ROLES, *OTHERWISE, "left wrong"]
    width = max(len(scenario.name) for scenario in chosen)
    print(" " * width, *headings, sep="  ")
    with ThreadPoolExecutor(2) as pool:
        rows = pool.map(lambda scenario: measure(scenario, arguments.data), chosen)
        for scenario, row in zip(chosen, rows, strict=True):
            cells = [cell.rjust(len(heading)) for cell, heading in zip(row, headings, strict=True)]
            print(scenario.name.ljust(width), *cells, sep="  ", flush=True)


if __name__ == "__main__":
    main()
