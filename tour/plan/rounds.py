"""How many rounds of batches a plan takes under a budget, if nothing is retried. A guide, never a limit.

The rounds are played through as the ledger would fill them: begun work first, and as many calls as can be reserved.
"""

import heapq
import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple


@dataclass(frozen=True)
class CallStage:
    """Calls that are ready together, such as those of a family's workers. Amounts are in USD."""

    calls: int  # none if the stage is direct, and so takes no round
    cost: float  # of all of them
    reserved: float = 0  # by each


@dataclass(frozen=True)
class Chain:
    """A lot or a family. Each of its stages waits for the one before."""

    id: str
    needs: Sequence[str] = ()
    stages: Sequence[CallStage] = ()


class RoundsForecast(NamedTuple):
    rounds: int | None  # None if the budget would run out first
    fewest: int
    budget_for_fewest: float


def forecast_rounds(chains: Sequence[Chain], budget: float, spent: float = 0) -> RoundsForecast:
    unlimited = _Simulation(chains, math.inf, spent)
    fewest = unlimited.count_rounds()
    assert fewest is not None
    rounds = _Simulation(chains, budget, spent).count_rounds()
    return RoundsForecast(rounds, fewest, unlimited.most_committed)


class _Simulation:
    def __init__(self, chains: Sequence[Chain], budget: float, spent: float) -> None:
        self.most_committed = spent  # spent and reserved at one time
        self._chains = chains
        self._budget = budget
        self._spent = spent
        self._ready: list[tuple[int, int]] = []  # a heap of the stage's number, negated, and the chain's
        self._calls_left: dict[int, int] = {}  # in each chain's present stage

        ids = {chain.id for chain in chains}
        self._open_needs = [len(ids.intersection(chain.needs)) for chain in chains]
        self._needed_by: dict[str, list[int]] = {id: [] for id in ids}
        for number, chain in enumerate(chains):
            for need in ids.intersection(chain.needs):
                self._needed_by[need].append(number)

    def count_rounds(self) -> int | None:
        self._enter([(number, 0) for number, needs in enumerate(self._open_needs) if not needs])
        rounds = 0
        while self._ready:
            if not self._play_round():
                return None
            rounds += 1
        return rounds if self._spent <= self._budget else None

    def _play_round(self) -> bool:
        """Whether any call could be reserved."""
        committed = self._spent
        sent = 0
        next_stages = []
        while self._ready:
            negated, number = self._ready[0]
            stage = self._chains[number].stages[-negated]
            calls = _calls_that_fit(self._calls_left[number], stage.reserved, self._budget - committed)
            sent += calls
            committed += calls * stage.reserved
            self._spent += calls * stage.cost / stage.calls
            self._calls_left[number] -= calls
            if self._calls_left[number]:
                break  # no call overtakes one that waits
            heapq.heappop(self._ready)
            next_stages.append((number, -negated + 1))
        self.most_committed = max(self.most_committed, committed)
        self._enter(next_stages)
        return sent > 0

    def _enter(self, reached: list[tuple[int, int]]) -> None:
        """Each of these chains has reached a stage. It goes on at once until it needs a round, or ends."""
        while reached:
            number, stage_number = reached.pop()
            chain = self._chains[number]
            if stage_number == len(chain.stages):
                reached += [(freed, 0) for freed in self._end(chain)]
            elif chain.stages[stage_number].calls:
                self._calls_left[number] = chain.stages[stage_number].calls
                heapq.heappush(self._ready, (-stage_number, number))
            else:
                self._spent += chain.stages[stage_number].cost
                self.most_committed = max(self.most_committed, self._spent)
                reached.append((number, stage_number + 1))

    def _end(self, chain: Chain) -> list[int]:
        """Gives the chains that waited only for this one."""
        freed = []
        for number in self._needed_by[chain.id]:
            self._open_needs[number] -= 1
            if not self._open_needs[number]:
                freed.append(number)
        return freed


def _calls_that_fit(wanted: int, reserved: float, room: float) -> int:
    if not reserved or wanted * reserved <= room:
        return wanted
    return max(math.floor(room / reserved), 0)
