"""Answers requests through batches, and collects the batches that an earlier process left open.

A request's reservation stands until its result is read. A reply is recorded under the request's own key, and its
caller finds it there, whichever process submitted it.
"""

import asyncio
from collections.abc import Awaitable, Callable, Coroutine, Iterable
from contextlib import nullcontext
from functools import partial
from typing import Any

from tour.journal.open_batch import OpenBatch
from tour.journal.sqlite import Journal
from tour.llm.batches.api import BatchApi
from tour.llm.batches.batch import Batch, record_intent
from tour.llm.batches.courier import NOT_SUBMITTED, Courier
from tour.llm.batches.packing import Reserved, pack, params_of
from tour.llm.batches.rounds import RoundKeeper
from tour.llm.client import Client
from tour.llm.faults import CallFault, Owner, RequestRefused
from tour.llm.pricing import Pricing
from tour.llm.request import Request
from tour.llm.retries import refusal_error
from tour.llm.turns import StoredTurn, Turn
from tour.schema.errors import TourError
from tour.schema.grid import Grid

MAX_UNSERVED = 3  # times that one request may come back without a reply


class Batcher:
    def __init__(self, client: Client, journal: Journal) -> None:
        self.rounds: RoundKeeper[Reserved] = RoundKeeper()
        self._client = client
        self._journal = journal
        # By key. Each gives why its request was not served, if it was not.
        self._outcomes: dict[str, asyncio.Future[CallFault | None]] = {}
        self._errands: set[asyncio.Task[None]] = set()
        self._dispatching = asyncio.create_task(self._dispatch())

    async def close(self) -> None:
        """Open batches go on at the provider."""
        tasks = [self._dispatching, *self._errands]
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)

    def take_up(self, left_open: Iterable[OpenBatch], *, gives_up_if_gone: bool) -> None:
        """Hold their reservations again, and begin to collect them."""
        for recorded in list(left_open):
            batch = Batch(self._journal, recorded, self._pricing_of(recorded))
            for call in batch.calls.values():
                self._client.ledger.hold(call.start.reserved)
                self._outcomes[call.key] = asyncio.get_running_loop().create_future()
            self._start(self._collect_left_open(batch, gives_up_if_gone=gives_up_if_gone))

    async def _collect_left_open(self, batch: Batch, *, gives_up_if_gone: bool) -> None:
        """If some results were read before, the rest are at hand, and the lots of both go on in the same round."""
        is_partly_read = len(batch.calls) < batch.opened.size
        holding_open = self.rounds.expecting() if is_partly_read else nullcontext()
        with holding_open:
            await self._see_through(batch, partial(Courier.take_up, gives_up_if_gone=gives_up_if_gone))

    async def collect_all(self) -> None:
        """Wait for the batches that no lot is waiting for. They are paid for all the same."""
        if self._errands:
            await asyncio.wait(self._errands)
        self._client.raise_if_halted()

    async def recall(self, key: str) -> StoredTurn | None:
        """The reply to a request that has been submitted already. If its batch is open, that is waited for."""
        if key in self._outcomes:
            await asyncio.shield(self._outcomes[key])
        return self._recorded(key)

    async def call(self, request: Request) -> StoredTurn:
        await self._client.providers.prepare(self._client.grid.models[request.model])
        unserved = 0
        while True:
            fault = await self._await_outcome(request)
            stored = self._recorded(request.key)
            if stored:
                return stored
            if fault and fault.cause != NOT_SUBMITTED:
                unserved += 1
                self._give_up_if_hopeless(request, fault, unserved)
            self._client.raise_if_halted()

    def _give_up_if_hopeless(self, request: Request, fault: CallFault, unserved: int) -> None:
        """A round can take a day, so a fault that would only come again is not given another."""
        if fault.owner is Owner.REQUEST:
            raise RequestRefused(f"the provider refused the request: {fault.cause}")
        if fault.lasting:
            self._client.halt(refusal_error(request.model, fault, self._client.routing))
        elif unserved == MAX_UNSERVED:
            self._client.halt(_unserved_error(request, fault.cause))

    async def _await_outcome(self, request: Request) -> CallFault | None:
        """Gives why the request was not served, if it was not."""
        with self.rounds.waiting():
            if request.key not in self._outcomes:
                if self._client.recall(request.key):  # its batch ended while the request was being built
                    return None
                await self._join_round(request)
            return await asyncio.shield(self._outcomes[request.key])

    async def _join_round(self, request: Request) -> None:
        self._client.raise_if_halted()
        amount = self._client.pricing.worst_case(request, batched=True)
        await self._client.ledger.reserve(amount, request.urgency)
        self._outcomes[request.key] = asyncio.get_running_loop().create_future()
        self.rounds.join(Reserved(request, amount))

    def _recorded(self, key: str) -> StoredTurn | None:
        turn_hash = self._client.recall(key)
        if not turn_hash:
            return None
        return StoredTurn(turn_hash, self._journal.load(Turn, turn_hash))

    # From a round to its outcomes

    async def _dispatch(self) -> None:
        while True:
            for reserved in pack(await self.rounds.next_round(), self._client.grid):
                self._start(self._send(reserved))

    def _start(self, errand: Coroutine[Any, Any, None]) -> None:
        task = asyncio.create_task(errand)
        self._errands.add(task)
        task.add_done_callback(self._errands.discard)

    async def _send(self, reserved: list[Reserved]) -> None:
        client = self._client
        try:
            client.raise_if_halted()
            batch = Batch(self._journal, record_intent(self._journal, client.grid, reserved), client.pricing)
        except Exception as error:
            client.halt(error)
            for request, amount in reserved:
                self._settle(request.key, amount, cost=0, fault=CallFault(NOT_SUBMITTED))
            return
        params = {call: params_of(request) for call, (request, _) in zip(batch.calls, reserved, strict=True)}
        deliver = partial(Courier.deliver, params_by_call=params, max_outage_seconds=client.limits.outage_seconds)
        await self._see_through(batch, deliver)

    async def _see_through(self, batch: Batch, errand: Callable[[Courier], Awaitable[None]]) -> None:
        client = self._client
        try:
            api = BatchApi(await client.providers.prepare(batch.model), batch.model)
            await errand(Courier(batch, api, client.halt_signal))
        except Exception as error:
            client.halt(error)  # The callers raise it, since nothing awaits this task.
        # All are settled at one moment, so that the calls for which this makes room go in one round.
        for call in batch.calls.values():
            cost = call.cost if call.has_ended else call.start.reserved
            self._settle(call.key, call.start.reserved, cost, call.fault)

    def _settle(self, key: str, reserved: float, cost: float, fault: CallFault | None) -> None:
        self._client.ledger.settle(reserved, cost)
        self._outcomes.pop(key).set_result(fault)

    def _pricing_of(self, recorded: OpenBatch) -> Pricing:
        """A resume may have changed the grid. The batch is still where it was sent, at the prices of that time."""
        grid = self._journal.load(Grid, recorded.opened.grid)
        if grid.models == self._client.grid.models:
            return self._client.pricing
        return Pricing(grid)


def _unserved_error(request: Request, fault: str) -> TourError:
    message = f"{MAX_UNSERVED} batches in a row did not serve the call {request.key} to {request.model}: {fault}"
    hint = "a resume asks again; with --no-batch it calls directly, and with --routing FILE it takes another grid"
    return TourError(message, hint)
