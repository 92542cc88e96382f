"""The budget as a ceiling: each call's worst case is set aside before the call is made."""

import asyncio
import heapq
import itertools
from enum import IntEnum

from tour.schema.errors import OutOfBudget


class Urgency(IntEnum):
    """Begun work is finished before more is begun."""

    VERIFY = 0
    GO_ON = 1
    BEGIN = 2


class Ledger:
    def __init__(self, budget: float, spent: float = 0) -> None:
        self.budget, self.spent = budget, spent
        self._held: list[float] = []
        self._queue: list[tuple[Urgency, int, float, asyncio.Future[None]]] = []
        self._arrivals = itertools.count()

    @property
    def left(self) -> float:
        return self.budget - self.spent

    async def reserve(self, amount: float, urgency: Urgency) -> None:
        """Wait until `amount` fits. Raise OutOfBudget once nothing in flight could make room for it."""
        granted = asyncio.get_running_loop().create_future()
        heapq.heappush(self._queue, (urgency, next(self._arrivals), amount, granted))
        self._serve()
        try:
            await granted
        except asyncio.CancelledError:
            if not granted.cancelled() and not granted.exception():
                self.settle(amount, 0)
            raise

    def hold(self, amount: float) -> None:
        """Set aside what an earlier process had reserved, and is still being spent."""
        self._held.append(amount)

    def raise_to(self, reserved: float, amount: float) -> bool:
        """Enlarge a reservation now, if that fits."""
        if fits := sum(self._held) - reserved + amount <= self.left:
            self._held[self._held.index(reserved)] = amount
        return fits

    def settle(self, reserved: float, cost: float) -> None:
        self._held.remove(reserved)
        self.spent += cost
        self._serve()

    def _serve(self) -> None:
        while self._queue:
            _, _, amount, granted = self._queue[0]
            if granted.cancelled():
                pass
            elif not amount or amount + sum(self._held) <= self.left:
                self.hold(amount)
                granted.set_result(None)
            elif self._held:
                return
            else:
                granted.set_exception(OutOfBudget(amount))
            heapq.heappop(self._queue)
