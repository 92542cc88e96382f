"""One batch as the journal knows it. All that it takes to collect a batch is recorded before that is submitted."""

import os
from collections.abc import Sequence
from dataclasses import dataclass

from tour.journal.open_batch import OpenBatch
from tour.journal.sqlite import Journal
from tour.llm.batches.api import BatchResult
from tour.llm.batches.packing import Reserved
from tour.llm.call import too_long_reply, whole_reply
from tour.llm.call_log import CallLog, new_call
from tour.llm.faults import CallFault, Owner
from tour.llm.pricing import Pricing
from tour.llm.stream import StreamAccumulator
from tour.llm.turns import Json, Reply, Turn
from tour.schema.batch_events import BatchClosed, BatchOpened, BatchSubmitted
from tour.schema.events import CallStarted
from tour.schema.fields import Data
from tour.schema.grid import Grid

_NAME_BYTES = 8


class PendingTurn(Data):
    """A turn that lacks its reply. With it, a later process can record a reply that no conversation is waiting for."""

    key: str
    header: str
    opens: bool
    asked: list[Json]

    def answered(self, reply: Reply) -> Turn:
        return Turn(header=self.header, opens=self.opens, asked=self.asked, reply=reply)


@dataclass
class BatchedCall:
    start: CallStarted
    key: str
    has_ended: bool = False
    fault: CallFault | None = None  # why it ended without a reply
    cost: float = 0


def record_intent(journal: Journal, grid: Grid, reserved: Sequence[Reserved]) -> OpenBatch:
    """It reaches the disk at once, so that not even a power cut can make a resume submit these requests again."""
    name = os.urandom(_NAME_BYTES).hex()
    with journal.together():
        model = reserved[0].request.model
        batch = OpenBatch(BatchOpened(batch=name, size=len(reserved), grid=journal.save(Grid, grid), model=model))
        journal.emit(batch.opened)
        for request, amount in reserved:
            turn = PendingTurn(
                key=request.key, header=request.header_hash, opens=request.opens_conversation, asked=request.asked
            )
            start = new_call(request, amount, batch=name, pending_turn=journal.save(PendingTurn, turn))
            journal.emit(start)
            batch.starts[start.call] = start
    journal.flush()
    return batch


class Batch:
    """Records what becomes of an open batch. `pricing` is that of the grid under which it was opened."""

    def __init__(self, journal: Journal, recorded: OpenBatch, pricing: Pricing) -> None:
        self.opened = recorded.opened
        self.id = recorded.id
        self.model = pricing.priced_as(self.opened.model, self.opened.model)
        self.log = CallLog(journal, pricing)
        self._journal = journal
        self.calls: dict[str, BatchedCall] = {}  # by their ids, which are the custom_ids
        for start in recorded.starts.values():
            self.calls[start.call] = BatchedCall(start, self._pending_turn(start).key)

    @property
    def is_answered(self) -> bool:
        return all(call.has_ended for call in self.calls.values())

    def record_id(self, batch_id: str) -> None:
        self.id = batch_id
        self._journal.emit(BatchSubmitted(batch=self.opened.batch, id=batch_id))

    def record_result(self, result: BatchResult) -> None:
        """The results may be read more than once, and each counts only the first time."""
        call = self.calls.get(result.call)
        if call is None or call.has_ended:
            return
        try:
            reply = _reply_in(result, call.start.model)
        except CallFault as fault:
            self._fail(call, result.reply, fault)
            return
        call.cost = self.log.charge(call.start, result.reply)
        turn = self._pending_turn(call.start).answered(reply)
        self.log.answered(call.start, call.key, turn, at_most=call.cost)
        call.has_ended = True

    def close(self, *, cause: str = "", may_be_billed: bool = False) -> None:
        """Calls that have had no result end here, for this cause."""
        with self._journal.together():
            for call in self.calls.values():
                if not call.has_ended:
                    self._fail(call, StreamAccumulator(opened=may_be_billed), CallFault(cause))
            self._journal.emit(BatchClosed(batch=self.opened.batch, size=self.opened.size, fault=cause))

    def _fail(self, call: BatchedCall, reply: StreamAccumulator, fault: CallFault) -> None:
        call.has_ended = True
        call.fault = fault
        call.cost = self.log.charge(call.start, reply)
        self.log.failed(call.start, reply, call.cost, fault.cause, is_refused=fault.owner is Owner.REQUEST)

    def _pending_turn(self, start: CallStarted) -> PendingTurn:
        return self._journal.load(PendingTurn, start.pending_turn)


def _reply_in(result: BatchResult, model: str) -> Reply:
    """Raises CallFault if it has none."""
    if result.fault is None:
        return whole_reply(result.reply, model, seconds=0)  # waiting counts against no limit
    if result.fault.is_too_long:
        return too_long_reply(model, result.fault)
    raise result.fault
