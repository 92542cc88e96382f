"""Writes calls to the journal: each start, each end with its cost, and each long wait.

A call that ends without reporting its usage may still be billed. What it may have cost is logged as unconfirmed.
"""

import os
from typing import Any

from tour.journal.record import Record
from tour.llm.pricing import Pricing
from tour.llm.request import Request
from tour.llm.stream import StreamAccumulator
from tour.llm.turns import StoredTurn, Turn
from tour.schema.events import CallEnded, CallStarted, Waiting
from tour.schema.grid import Usage

MIN_LOGGED_WAIT_SECONDS = 1
_CALL_ID_BYTES = 8


def new_call(request: Request, reserved: float, **in_batch: Any) -> CallStarted:
    """Its id is random, so no other try and no other run has the same."""
    call_id = os.urandom(_CALL_ID_BYTES).hex()
    return CallStarted(call=call_id, account=request.account, model=request.model, reserved=reserved, **in_batch)


class CallLog:
    def __init__(self, record: Record, pricing: Pricing) -> None:
        self._record = record
        self._pricing = pricing

    def waiting(self, model: str, reason: str, seconds: float) -> None:
        if seconds >= MIN_LOGGED_WAIT_SECONDS:
            self._record.emit(Waiting(on=model, reason=reason, seconds=seconds))

    def started(self, request: Request, reserved: float) -> CallStarted:
        start = new_call(request, reserved)
        self._record.emit(start)
        return start

    def answered(self, start: CallStarted, key: str, turn: Turn, at_most: float) -> StoredTurn:
        """Keep the turn under the request's key, so that a resumed run does not pay for it again."""
        turn_hash = self._record.save(Turn, turn)
        self._ended(start, turn.reply.model, turn.reply.usage, at_most, key=key, turn=turn_hash)
        return StoredTurn(turn_hash, turn)

    def failed(
        self, start: CallStarted, stream: StreamAccumulator, at_most: float, cause: str, *, is_refused: bool = False
    ) -> None:
        self._ended(start, stream.model, stream.usage, at_most, fault=cause, is_refused=is_refused)

    def uncounted(self, model: str) -> None:
        prices = self._pricing.priced_as(model, model)
        if prices.input or prices.output:
            self._pricing.uncounted.add(model)
            self._record.note(
                f"the server of {model} counts no tokens, so each call counts at the most that it can cost"
            )

    def charge(self, start: CallStarted, stream: StreamAccumulator) -> float:
        """What a call counts for against the budget: its real cost if that is known, and otherwise the most."""
        if stream.usage:
            return self._pricing.cost(start.model, stream.model, stream.usage, batched=bool(start.batch))
        return start.reserved if stream.opened else 0.0

    def _ended(self, start: CallStarted, model: str, usage: Usage | None, at_most: float, **outcome: Any) -> None:
        if usage:
            self._pricing.note_answer(start.model, model)
            cost = self._pricing.cost(start.model, model, usage, batched=bool(start.batch))
            unconfirmed = 0.0
        else:
            cost = 0.0
            unconfirmed = at_most
        end = CallEnded(call=start.call, model=model, usage=usage, cost=cost, unconfirmed=unconfirmed, **outcome)
        self._record.emit(end)
