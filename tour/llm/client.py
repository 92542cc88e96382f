"""Makes one call: reserves its worst case, paces it, retries it, prices it and records it."""

import asyncio
import os
import random
import time
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

from tour.journal.ledger import Ledger, Urgency
from tour.journal.record import Record
from tour.llm.pace import Pace
from tour.llm.providers import CallFault, Providers
from tour.llm.stream import Json, StreamAccumulator
from tour.llm.turns import Header, Recording, Reply, Turn
from tour.schema.errors import TourError
from tour.schema.events import Account, CallEnded, CallStarted, Waiting
from tour.schema.grid import Model, Usage, undated
from tour.schema.routing import Routing
from tour.schema.task import Limits

STOPS = {
    *("end_turn", "stop_sequence", "tool_use", "max_tokens", "pause_turn", "refusal"),
    *("model_context_window_exceeded", "schema_enforcement_failed"),
}
MIN_TRIES = 3
MAX_RATE_LIMITS = 30
SEARCH_RESULT_TOKENS = 15_000


@dataclass(frozen=True)
class Request:
    key: str
    account: Account
    body: Json  # the arguments of messages.create
    header: str
    asked: list[Json]
    prompt_tokens: int
    new_tokens: int  # those that cannot come from the cache
    urgency: Urgency
    searches: int = 0
    prefix: str = ""  # names a long start that other conversations share

    @property
    def need(self) -> dict[str, int]:
        """What it takes from each rate limit."""
        return {"requests": 1, "input-tokens": self.new_tokens, "output-tokens": 1}

    @property
    def opens(self) -> bool:
        return len(self.body["messages"]) == 1

    def without_tools(self) -> "Request":
        return replace(self, body={name: value for name, value in self.body.items() if name != "tools"})

    def turn(self, reply: Reply) -> Turn:
        return Turn(header=self.header, opens=self.opens, asked=self.asked, reply=reply)


class Client:
    def __init__(
        self,
        record: Record,
        ledger: Ledger,
        routing: Routing,
        limits: Limits,
        providers: Providers,
        recording: Recording | None = None,
    ) -> None:
        self.record, self.ledger, self.routing, self.limits = record, ledger, routing, limits
        self.grid, self.providers, self.recording = routing.grid, providers, recording
        self._stand_ins: dict[str, set[str]] = {}
        self._toolless: set[str] = set()
        self._headers: list[Header] = []
        self._halted = asyncio.Event()
        self._cause = TourError("the run was stopped")

    def halt(self, cause: TourError) -> None:
        """Let the calls in flight end, as they are paid for, and make no other."""
        if not self._halted.is_set():
            self._cause = cause
            self._halted.set()

    def header(self, system: str, tools: list[Json], reply_schema: Json | None) -> Header:
        """The stored header with these parts. Thousands of conversations share a handful."""
        for header in self._headers:
            if (header.system, header.tools, header.reply_schema) == (system, tools, reply_schema):
                return header
        self._headers.append(header := Header(system=system, tools=tools, reply_schema=reply_schema))
        self.record.save(Header, header)
        return header

    def recall(self, key: str) -> str:
        """The hash of the turn recorded under `key`, if any."""
        event = self.record.recall(key)
        return event.turn if isinstance(event, CallEnded) else ""

    async def call(self, request: Request) -> tuple[str, Turn]:
        if self.recording:
            return self._replay(request, self.recording)
        name = request.body["model"]
        pace, tries, rate_limits, waited = self.providers.pace[name], 0, 0, 0.0
        toolless = name in self._toolless
        while True:
            try:
                answer = await self._try(request.without_tools() if toolless else request, pace)
                if toolless:
                    self._toolless.add(name)
                    self.record.note(f"the server of {name} refuses tools, so that model saw only what its prompt held")
                return answer
            except CallFault as fault:
                # Ollama answers 400, with no code, if the model's template has no tools.
                if fault.status == 400 and self.grid.models[name].base_url and request.opens and not toolless:
                    toolless = True
                    continue
                tries, rate_limits = tries + (not fault.rate_limited), rate_limits + fault.rate_limited
                backoff = min(0.25 * 2 ** (tries + rate_limits), 8) * random.uniform(0.5, 1)
                wait = max(fault.wait if fault.rate_limited else min(fault.wait, self.limits.outage_seconds), backoff)
                waited += 0 if fault.rate_limited else wait + fault.seconds
                out_of_time = tries >= MIN_TRIES and waited > self.limits.outage_seconds
                if fault.lasting or out_of_time or rate_limits > MAX_RATE_LIMITS:
                    self.halt(error := self._error(name, fault, tries + rate_limits))
                    raise error from fault
                if fault.rate_limited:
                    pace.pause(fault.wait or wait)
                await self._wait(name, "rate limit" if fault.rate_limited else fault.cause, wait)

    def _error(self, name: str, fault: CallFault, tries: int) -> TourError:
        if not fault.lasting:
            hint = "resume when the provider is back; `limits: {outage_seconds: N}` in a task makes it wait longer"
            return TourError(f"{name} failed {tries} times in a row: {fault.cause}", hint)
        first, *others = self.routing.lines[name] if fault.blames_model else [""]
        also = f" (also named at {', '.join(others)})" if others else ""
        return TourError(
            f"the call to {name}{also} was refused: {fault.cause}",
            fault.hint,
            first,
            flags="--routing FILE" if fault.blames_model else "",
        )

    async def _wait(self, name: str, reason: str, seconds: float) -> None:
        if seconds >= 1:
            self.record.emit(Waiting(on=name, reason=reason, seconds=seconds))
        with suppress(TimeoutError):
            await asyncio.wait_for(self._halted.wait(), seconds)

    def raise_if_halted(self) -> None:
        if self._halted.is_set():
            raise self._cause

    def _worst_case(self, request: Request) -> float:
        name, searches = request.body["model"], request.searches
        # Each search adds its results to the prompt, which the model then reads again.
        prompt = sum(request.prompt_tokens + done * SEARCH_RESULT_TOKENS for done in range(searches + 1))
        models = (self.grid.models[each] for each in (name, *self._stand_ins.get(name, ())))
        return max(model.worst_case(prompt, request.body["max_tokens"], searches) for model in models)

    async def _try(self, request: Request, pace: Pace) -> tuple[str, Turn]:
        self.raise_if_halted()
        name = request.body["model"]
        await self.providers.prepare(model := self.grid.models[name])
        await self.ledger.reserve(reserved := self._worst_case(request), request.urgency)
        reply, leading = StreamAccumulator(), None

        def begun(headers: Mapping[str, str]) -> None:
            """If a dearer model is answering, its worst case must fit too, or the call is cut off at once."""
            nonlocal reserved
            answered(headers)
            if self.priced_as(name, reply.model) is not model and (needed := self._worst_case(request)) > reserved:
                if not self.ledger.raise_to(reserved, needed):
                    raise CallFault(f"{reply.model} answered in its place, at a price that the budget could not cover")
                reserved = needed

        try:
            leading = await pace.lead(request.prefix) if request.prefix else None
            while not self._halted.is_set() and (delay := pace.delay(request.need)) > 0:
                await self._wait(name, "rate limit", delay + random.uniform(0, 0.05))
            self.raise_if_halted()
            start = CallStarted(call=os.urandom(8).hex(), account=request.account, model=name, reserved=reserved)
            self.record.emit(start)
            try:
                with pace.sending(request.need, leading) as answered:
                    await self.providers.stream(model, request.body, reply, self.limits.call_seconds, begun)
                return self._keep(request, start, _usable(reply, name, time.time() - start.time), reserved)
            except CallFault as fault:
                fault.seconds = time.time() - start.time
                self.record.emit(
                    self._ending(start, reply.model, reply.usage, reserved * reply.opened, fault=fault.cause)
                )
                raise
            except asyncio.CancelledError:
                reply.opened = True  # the request may well have arrived
                self.record.emit(self._ending(start, reply.model, reply.usage, reserved, fault="interrupted"))
                raise
        finally:
            if leading:
                leading.set()
            cost = self.priced_as(name, reply.model).cost(reply.usage) if reply.usage else reserved * reply.opened
            self.ledger.settle(reserved, cost)

    def priced_as(self, asked: str, answered: str) -> Model:
        """The model that answered, if the grid knows it, with or without a date after its name."""
        name = next((each for each in (answered, undated(answered)) if each in self.grid.models), asked)
        if name != asked:
            self._stand_ins.setdefault(asked, set()).add(name)
        return self.grid.models[name]

    def _ending(self, start: CallStarted, model: str, usage: Usage | None, at_most: float, **more: Any) -> CallEnded:
        cost = self.priced_as(start.model, model).cost(usage) if usage else 0
        unconfirmed = 0 if usage else at_most
        return CallEnded(call=start.call, model=model, usage=usage, cost=cost, unconfirmed=unconfirmed, **more)

    def _keep(self, request: Request, start: CallStarted, reply: Reply, reserved: float = 0) -> tuple[str, Turn]:
        hash = self.record.save(Turn, turn := request.turn(reply))
        self.record.emit(self._ending(start, reply.model, reply.usage, reserved, key=request.key, turn=hash))
        return hash, turn

    def _replay(self, request: Request, recording: Recording) -> tuple[str, Turn]:
        if request.key not in recording.replies:
            hint = "this run has gone another way than the recorded one; run it live, or with the recorded grid"
            raise TourError(f"the recording has no reply for {request.key}", hint)
        start = CallStarted(call=os.urandom(8).hex(), account=request.account, model=request.body["model"], reserved=0)
        self.record.emit(start)
        return self._keep(request, start, recording.replies[request.key])


def _usable(reply: StreamAccumulator, asked: str, seconds: float) -> Reply:
    if not reply.complete or reply.stop not in STOPS:
        raise CallFault(
            f"unknown stop reason {reply.stop!r}" if reply.complete and reply.stop else "the reply was cut short"
        )
    try:
        content = reply.content()
    except (ValueError, KeyError, TypeError) as error:
        raise CallFault("the reply was malformed") from error
    model = reply.model or asked
    return Reply(
        content=content, stop=reply.stop, category=reply.category, model=model, usage=reply.usage, seconds=seconds
    )
