"""Which lot to start next. It does no I/O."""

import heapq

from tour.plan.rules import graph_of
from tour.schema.task import Lot


class Schedule:
    """A lot is ready the moment its own needs have ended. The longest remaining path goes first.

    `lots` must list each lot after those that it needs.
    """

    def __init__(self, lots: list[Lot]) -> None:
        self._lots, self._graph = {lot.id: lot for lot in lots}, graph_of(lots)
        self._rank: dict[str, tuple[int, int, str]] = {}
        for index, lot in reversed(list(enumerate(lots))):
            behind = min((self._rank[later][0] for later in self._graph.successors(lot.id)), default=0)
            self._rank[lot.id] = behind - 1, index, lot.id
        self._waiting = {lot.id: len(lot.needs) for lot in lots if lot.needs}
        self._ready = sorted(self._rank[lot.id] for lot in lots if not lot.needs)

    def peek(self) -> Lot | None:
        return self._lots[self._ready[0][2]] if self._ready else None

    def take(self) -> Lot:
        return self._lots[heapq.heappop(self._ready)[2]]

    def end(self, id: str, *, verified: bool) -> dict[str, str]:
        """Note that a lot has ended. Gives each lot that this blocks, with the need that blocks it."""
        blocked, ended = {}, [(id, verified)]
        while ended:
            id, verified = ended.pop()
            for later in (each for each in self._graph.successors(id) if each in self._waiting):
                self._waiting[later] -= 1
                if not verified and not self._lots[later].allow_missing:
                    del self._waiting[later]
                    blocked[later] = id
                    ended.append((later, False))
                elif not self._waiting[later]:
                    heapq.heappush(self._ready, self._rank[later])
        return blocked
