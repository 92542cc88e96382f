"""Writes calls to the journal: each start, each end with its cost, and each long wait.

A call that ends without reporting its usage may still be billed. What it may have cost is logged as unconfirmed.
"""

import os
from typing import Any

from tour.journal.record import Record
from tour.llm.pricing import Pricing
from tour.llm.request import Request
from tour.llm.stream import StreamAccumulator
from tour.llm.turns import Reply, StoredTurn, Turn
from tour.schema.events import CallEnded, CallStarted, Waiting
from tour.schema.grid import Usage

MIN_LOGGED_WAIT_SECONDS = 1
_CALL_ID_BYTES = 8


class CallLog:
    def __init__(self, record: Record, pricing: Pricing) -> None:
        self._record = record
        self._pricing = pricing

    def waiting(self, model: str, reason: str, seconds: float) -> None:
        if seconds >= MIN_LOGGED_WAIT_SECONDS:
            self._record.emit(Waiting(on=model, reason=reason, seconds=seconds))

    def started(self, request: Request, reserved: float) -> CallStarted:
        call_id = os.urandom(_CALL_ID_BYTES).hex()
        start = CallStarted(call=call_id, account=request.account, model=request.model, reserved=reserved)
        self._record.emit(start)
        return start

    def answered(self, start: CallStarted, request: Request, reply: Reply, at_most: float) -> StoredTurn:
        """Keep the turn under the request's key, so that a resumed run does not pay for it again."""
        turn = request.turn_with(reply)
        turn_hash = self._record.save(Turn, turn)
        self._ended(start, reply.model, reply.usage, at_most, key=request.key, turn=turn_hash)
        return StoredTurn(turn_hash, turn)

    def failed(self, start: CallStarted, stream: StreamAccumulator, at_most: float, cause: str) -> None:
        self._ended(start, stream.model, stream.usage, at_most, fault=cause)

    def _ended(self, start: CallStarted, model: str, usage: Usage | None, at_most: float, **outcome: Any) -> None:
        if usage:
            self._pricing.note_answer(start.model, model)
            cost = self._pricing.cost(start.model, model, usage)
            unconfirmed = 0.0
        else:
            cost = 0.0
            unconfirmed = at_most
        end = CallEnded(call=start.call, model=model, usage=usage, cost=cost, unconfirmed=unconfirmed, **outcome)
        self._record.emit(end)
