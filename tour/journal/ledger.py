"""The budget as a ceiling: each call's worst case is set aside before the call is made."""

import asyncio
import heapq
import itertools
from enum import IntEnum
from fractions import Fraction
from typing import NamedTuple

from tour.schema.errors import OutOfBudget


class Urgency(IntEnum):
    """The lowest is served first, so that begun work is finished before more is begun."""

    VERIFY = 0
    GO_ON = 1
    BEGIN = 2


class _Waiter(NamedTuple):
    """A call that waits for its reservation. Waiters sort by urgency, then by arrival."""

    urgency: Urgency
    arrival: int
    amount: float
    granted: asyncio.Future[None]


class Ledger:
    """What is spent, and what is reserved for the calls in flight. All amounts are in USD."""

    def __init__(self, budget: float, spent: float = 0) -> None:
        self.budget = budget
        self.spent = spent
        self._reserved = Fraction(0)  # exact, so that no rounding builds up over thousands of calls
        self._reservations = 0
        self._waiters: list[_Waiter] = []  # a heap
        self._arrivals = itertools.count()

    @property
    def left(self) -> float:
        """What is not spent yet, reserved or not."""
        return self.budget - self.spent

    async def reserve(self, amount: float, urgency: Urgency) -> None:
        """Wait until `amount` fits. Raise OutOfBudget once nothing in flight could make room for it."""
        granted = asyncio.get_running_loop().create_future()
        heapq.heappush(self._waiters, _Waiter(urgency, next(self._arrivals), amount, granted))
        self._serve_waiters()
        try:
            await granted
        except asyncio.CancelledError:
            # A caller that is cancelled just after its grant will never settle it.
            if not granted.cancelled() and granted.exception() is None:
                self.settle(amount, cost=0)
            raise

    def hold(self, amount: float) -> None:
        """Set aside an amount whether or not it fits, such as what an earlier process had reserved."""
        self._reserved += Fraction(amount)
        self._reservations += 1

    def raise_to(self, reserved: float, amount: float) -> bool:
        """Enlarge a reservation without waiting, if that fits. Returns whether it did."""
        reserved_by_others = self._reserved - Fraction(reserved)
        if float(reserved_by_others) + amount > self.left:
            return False
        self._reserved = reserved_by_others + Fraction(amount)
        return True

    def settle(self, reserved: float, cost: float) -> None:
        """Replace a reservation by what the call really cost."""
        self._reserved -= Fraction(reserved)
        self._reservations -= 1
        self.spent += cost
        self._serve_waiters()

    def _serve_waiters(self) -> None:
        """Grant or refuse in order. No waiter overtakes one that may yet fit."""
        while self._waiters:
            waiter = self._waiters[0]
            if waiter.granted.cancelled():
                pass
            elif self._fits(waiter.amount):
                self.hold(waiter.amount)
                waiter.granted.set_result(None)
            elif self._reservations:
                return  # a call in flight may cost less than it reserved
            else:
                waiter.granted.set_exception(OutOfBudget(waiter.amount))
            heapq.heappop(self._waiters)

    def _fits(self, amount: float) -> bool:
        if amount == 0:
            return True  # a free call fits even when the budget is overspent
        return amount + float(self._reserved) <= self.left
