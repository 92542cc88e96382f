"""One try at a request: reserve its worst case, wait for its turn, send it, and settle what it cost.

Nothing is sent before its worst case is reserved, and the reservation is settled however the call ends.
"""

import asyncio
import random
from collections.abc import Mapping

from tour.clock import awake_seconds
from tour.journal.ledger import Ledger
from tour.llm.call_log import CallLog
from tour.llm.faults import CallFault, Owner
from tour.llm.halt import Halt
from tour.llm.pricing import Pricing
from tour.llm.providers import Providers
from tour.llm.request import Request
from tour.llm.stream import StreamAccumulator
from tour.llm.turns import Reply, StoredTurn
from tour.schema.grid import Model

OVERFLOW = "model_context_window_exceeded"
KNOWN_STOP_REASONS = {
    "end_turn",
    "stop_sequence",
    "tool_use",
    "max_tokens",
    "pause_turn",
    "refusal",
    OVERFLOW,
    "schema_enforcement_failed",
}
MAX_JITTER_SECONDS = 0.05


class Call:
    """It is made once. A retry is a new call."""

    def __init__(
        self,
        request: Request,
        model: Model,
        *,
        providers: Providers,
        ledger: Ledger,
        pricing: Pricing,
        log: CallLog,
        halt: Halt,
    ) -> None:
        self._request = request
        self._model = model
        self._providers = providers
        self._ledger = ledger
        self._pricing = pricing
        self._log = log
        self._halt = halt
        self._pace = providers.pace[request.model]
        self._stream = StreamAccumulator()
        self._reserved = 0.0
        self._most_output: int | None = None  # in tokens, if the provider has stopped and has not counted them all
        self._cache_written: asyncio.Event | None = None  # Other calls wait for it, if this one writes their prefix.

    async def make(self, max_seconds: int) -> StoredTurn:
        """Raises CallFault if no usable reply comes."""
        self._halt.raise_if_set()
        await self._providers.prepare(self._model)
        self._reserved = self._pricing.worst_case(self._request)
        await self._ledger.reserve(self._reserved, self._request.urgency)
        try:
            await self._wait_for_turn()
            return await self._send(max_seconds)
        finally:
            self._release_cache_readers()
            self._ledger.settle(self._reserved, self._charge())

    async def _wait_for_turn(self) -> None:
        if self._request.cache_prefix:
            self._cache_written = await self._pace.write_or_await_cache(self._request.cache_prefix)
        while not self._halt.is_set():
            self._pace.refill()
            delay = self._pace.delay(self._request.demand)
            if delay <= 0:
                break
            delay += random.uniform(0, MAX_JITTER_SECONDS)
            self._log.waiting(self._request.model, "rate limit", delay)
            await self._halt.sleep(delay)
        self._halt.raise_if_set()

    async def _send(self, max_seconds: int) -> StoredTurn:
        start = self._log.started(self._request, self._reserved)
        began = awake_seconds()
        try:
            await self._receive(max_seconds)
            reply = whole_reply(self._stream, self._request.model, seconds=awake_seconds() - began)
        except CallFault as fault:
            fault.call_seconds = awake_seconds() - began
            fault.was_accepted = self._stream.opened
            if fault.is_reported:
                self._most_output = self._stream.most_output(fault.call_seconds)
            if not fault.is_too_long:
                is_refused = fault.owner is Owner.REQUEST
                self._log.failed(start, self._stream, self._most_billable(), fault.cause, is_refused=is_refused)
                raise
            reply = too_long_reply(self._request.model, fault)
        except asyncio.CancelledError:
            self._stream.opened = True  # The request may well have arrived.
            self._log.failed(start, self._stream, self._most_billable(), "interrupted")
            raise
        if self._stream.counts_nothing:
            self._most_output = self._stream.most_output(reply.seconds)
            self._log.uncounted(self._request.model)
        turn = self._request.turn_with(reply)
        return self._log.answered(start, self._request.key, turn, self._most_billable())

    async def _receive(self, max_seconds: int) -> None:
        with self._pace.sending(self._request.demand) as update_quotas:

            def on_headers(headers: Mapping[str, str]) -> None:
                update_quotas(headers)
                self._release_cache_readers()
                self._reserve_for_stand_in()

            await self._providers.stream(self._model, self._request.body, self._stream, max_seconds, on_headers)

    def _release_cache_readers(self) -> None:
        if self._cache_written:
            self._cache_written.set()

    def _reserve_for_stand_in(self) -> None:
        """If a dearer model is answering, its worst case must fit too, or the call is cut off at once."""
        answering = self._stream.model
        if self._pricing.priced_as(self._request.model, answering) is self._model:
            return
        self._pricing.note_answer(self._request.model, answering)
        worst_case = self._pricing.worst_case(self._request)
        if worst_case <= self._reserved:
            return
        if not self._ledger.raise_to(self._reserved, worst_case):
            raise CallFault(f"{answering} answered in its place, at a price that the budget could not cover")
        self._reserved = worst_case

    def _charge(self) -> float:
        """What counts against the budget: the real cost if it is known, and otherwise the most that it can be."""
        usage = self._stream.usage
        if usage is None:
            return self._most_billable()
        return self._pricing.cost(self._request.model, self._stream.model, usage)

    def _most_billable(self) -> float:
        if not self._stream.opened:
            return 0.0
        if self._most_output is None:
            return self._reserved
        return min(self._pricing.worst_case(self._request, output=self._most_output), self._reserved)


def too_long_reply(model: str, fault: CallFault) -> Reply:
    """Stands for the refusal of a prompt as too long, which is cured as a reply that filled the context window is."""
    return Reply(content=[], stop=OVERFLOW, cause=fault.cause, model=model, usage=None)


def whole_reply(stream: StreamAccumulator, asked_model: str, seconds: float) -> Reply:
    if not stream.complete or not stream.stop:
        raise CallFault("the reply was cut short")
    if stream.stop not in KNOWN_STOP_REASONS:
        raise CallFault(f"unknown stop reason {stream.stop!r}")
    try:
        content = stream.content()
    except (KeyError, TypeError) as error:
        raise CallFault("the reply was malformed") from error
    except ValueError as error:
        raise CallFault("the model wrote a tool call whose JSON is broken", owner=Owner.REQUEST) from error
    return Reply(
        content=content,
        stop=stream.stop,
        category=stream.category,
        model=stream.model or asked_model,
        usage=stream.usage,
        seconds=seconds,
    )
