"""A lease is money that a worker may spend on one step. The ledger holds it like one large call.

A lease is in the journal before any worker hears of it, and counts as spent in full until it is closed. Closing it
records what was really spent. So the budget holds whichever machine dies, and a resume finds what was left open.
"""

import asyncio
import json
import os
from collections.abc import Awaitable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from typing import TypeVar

from tour.engine.spending import Spending
from tour.journal.ledger import Ledger
from tour.journal.sqlite import Journal
from tour.remote.protocol import Answer, Ticket
from tour.remote.store import SharedStore
from tour.remote.transfer import Transfer
from tour.remote.workflows import Workflows
from tour.schema.errors import TourError
from tour.schema.events import Event, Leased
from tour.schema.version import __version__
from tour.threads import in_thread

T = TypeVar("T")

GRACE_SECONDS = 1  # for which Ctrl-C waits for Temporal, and then for the store
_LEASE_ID_BYTES = 6


@dataclass
class Leases:
    run_id: str
    journal: Journal
    spending: Spending
    ledger: Ledger
    store: SharedStore
    transfer: Transfer
    workflows: Workflows
    # The tasks that close the leases of an earlier process, each with the key of its lease's attempt.
    _left_open: dict[asyncio.Task[None], str] = field(default_factory=dict, init=False)

    async def spend(self, amount: float, order_hash: str) -> Answer:
        """Lease an amount that has been reserved, and have a worker carry out an order with it."""
        lease_id = f"tour-{self.run_id}-{os.urandom(_LEASE_ID_BYTES).hex()}"
        lease = Leased(lease=lease_id, amount=amount, order=order_hash)
        self.journal.emit(lease)
        ticket = Ticket(version=__version__, run=self.run_id, order=order_hash, lease=lease_id, amount=amount)
        return await self._close_after(self.workflows.run(ticket), lease)

    # Leases that an earlier process left open

    async def take_up_left_open(self) -> None:
        """Hold each in the ledger again, and close it when its workflow has ended."""
        is_over_budget = self.spending.leased > self.ledger.left  # This resume has lowered the budget.
        if is_over_budget:
            for lease in self.spending.leases.values():
                await in_thread(partial(self.store.close_lease, self.run_id, lease.lease))
        for lease in self.spending.leases.values():
            if lease.amount:
                self.ledger.hold(lease.amount)
            closing = asyncio.create_task(self._see_through(lease))
            self._left_open[closing] = self._attempt_key_of(lease)

    async def await_left_open(self, attempt_key: str | None = None) -> None:
        """Wait until those of one attempt are closed, or else all of them."""
        for closing, key in self._left_open.items():
            if attempt_key in (key, None):
                await closing

    async def revoke_left_open(self) -> None:
        for closing in self._left_open:
            closing.cancel()
        await asyncio.gather(*self._left_open, return_exceptions=True)

    async def _see_through(self, lease: Leased) -> None:
        """The answer is not read: it may be a refusal, or the result of a step that no longer holds.

        All that the worker paid for is in the attempt's log, so taking the step again costs nothing.
        """
        await self._close_after(self.workflows.await_end(lease.lease), lease)

    # Closing a lease

    async def _close_after(self, workflow: Awaitable[T], lease: Leased) -> T:
        try:
            outcome = await workflow
        except asyncio.CancelledError:
            await self._revoke(lease)
            raise
        except TourError:  # Temporal is down, and the worker may not be. The lease stays open, for a resume.
            self._settle(lease, spent=lease.amount)
            raise
        await self._close(lease)
        return outcome

    async def _revoke(self, lease: Leased) -> None:
        """If this fails, the lease stays open, for a resume."""
        with suppress(TimeoutError):
            await asyncio.wait_for(self.workflows.cancel(lease.lease), GRACE_SECONDS)
        with suppress(TimeoutError, TourError):
            await asyncio.wait_for(self._close(lease), GRACE_SECONDS)

    async def _close(self, lease: Leased) -> None:
        """The store is told before the log is read, so that no call can slip in between."""
        spent = lease.amount  # unless the log can be read
        try:
            await in_thread(lambda: self.store.close_lease(self.run_id, lease.lease))
            events = await self.transfer.fetch_events(self._attempt_key_of(lease))
            spent_before = self._spent_on_calls()
            self._record_closed(lease, events)
            spent = self._spent_on_calls() - spent_before
        finally:
            self._settle(lease, spent)

    def _record_closed(self, lease: Leased, events: list[Event]) -> None:
        with self.journal.together():
            for event in events:
                self.journal.emit(event)
            self.journal.emit(Leased(lease=lease.lease, amount=lease.amount, order=lease.order, closed=True))

    def _spent_on_calls(self) -> float:
        """By the whole run, and at most."""
        return self.spending.cost + self.spending.unconfirmed - self.spending.leased

    def _settle(self, lease: Leased, spent: float) -> None:
        if lease.amount:
            self.ledger.settle(lease.amount, spent)
        else:
            # Nothing was held. The log may still have told the true cost of a call that an earlier lease left unended.
            self.ledger.spent += spent

    def _attempt_key_of(self, lease: Leased) -> str:
        order = json.loads(self.journal.get(lease.order))
        if "step" not in order:  # In format 1 an order was for a whole attempt.
            return str(order["job"]["key"])
        return str(order["step"]["job"]["key"])
