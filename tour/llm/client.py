"""The one door through which a run calls models.

A request is tried until it is answered, or until waiting cannot help. A fault of that request alone then ends only
its conversation. Any other halts the whole run, so that it is never taken for a failure of the model.
"""

import copy
from collections.abc import Awaitable, Callable
from http import HTTPStatus

from tour.journal.ledger import Ledger
from tour.journal.record import Record
from tour.llm.call import Call
from tour.llm.call_log import CallLog
from tour.llm.faults import CallFault, Owner, RequestRefused
from tour.llm.halt import Halt
from tour.llm.pricing import Pricing
from tour.llm.providers import Providers
from tour.llm.request import Request
from tour.llm.retries import Retries, outage_error, refusal_error
from tour.llm.room import ReplyRoom
from tour.llm.turns import Header, Json, Recording, StoredTurn
from tour.schema.errors import TourError
from tour.schema.events import CallEnded
from tour.schema.routing import Routing
from tour.schema.task import Limits


class Client:
    """With a `recording`, replies come from it and nothing is sent."""

    def __init__(
        self,
        record: Record,
        ledger: Ledger,
        routing: Routing,
        limits: Limits,
        providers: Providers,
        recording: Recording | None = None,
        room: ReplyRoom | None = None,
    ) -> None:
        self.record = record
        self.ledger = ledger
        self.routing = routing
        self.grid = routing.grid
        self.limits = limits
        self.providers = providers
        self.recording = recording
        self.room = room or ReplyRoom()
        self.pricing = Pricing(self.grid)
        self._log = CallLog(record, self.pricing)
        self.halt_signal = Halt()
        self._headers: list[Header] = []
        self._models_without_tools: set[str] = set()
        self._other_way: Callable[[Request], Awaitable[StoredTurn]] | None = None
        # Set if batches may hold replies, which a direct call must then not pay for again.
        self.recall_from_batches: Callable[[str], Awaitable[StoredTurn | None]] | None = None
        self.before_call: Callable[[], object] | None = None  # it may raise, and then nothing is sent

    def through(self, other_way: Callable[[Request], Awaitable[StoredTurn]]) -> "Client":
        """A client that shares everything with this one, but has its requests answered in another way."""
        twin = copy.copy(self)
        twin._other_way = other_way
        return twin

    def halt(self, cause: Exception) -> None:
        """Let the calls in flight end, as they are paid for, and make no other."""
        self.halt_signal.set(cause)

    def raise_if_halted(self) -> None:
        self.halt_signal.raise_if_set()

    def store_header(self, system: str, tools: list[Json], reply_schema: Json | None) -> Header:
        """Thousands of conversations share a handful of headers, so each is made and stored only once."""
        for header in self._headers:
            if (header.system, header.tools, header.reply_schema) == (system, tools, reply_schema):
                return header
        header = Header(system=system, tools=tools, reply_schema=reply_schema)
        self._headers.append(header)
        self.record.save(Header, header)
        return header

    def room_for(self, role: str, name: str, prompt_tokens: int, *, searches: int) -> int:
        """A batch holds many calls, a search has several steps, and an uncounted call costs all that it reserved."""
        is_sparing = bool(self._other_way or searches or name in self.pricing.uncounted)
        model = self.grid.models[name]
        return self.room.at_first(role, name, model, prompt_tokens, self.ledger.left, is_sparing=is_sparing)

    def recall(self, key: str) -> str:
        """The hash of the turn recorded under `key`, if any."""
        event = self.record.recall(key)
        return event.turn if isinstance(event, CallEnded) else ""

    async def call(self, request: Request) -> StoredTurn:
        if self.recording:
            return self._replay(request, self.recording)
        if self.before_call:
            self.before_call()
        if self._other_way:
            return await self._other_way(request)
        if self.recall_from_batches:
            stored = await self.recall_from_batches(request.key)
            if stored:
                return stored
        return await self._call_directly(request)

    async def _call_directly(self, request: Request) -> StoredTurn:
        retries = Retries(self.limits.outage_seconds)
        with_tools = request.model not in self._models_without_tools
        about_tools: CallFault | None = None
        while True:
            try:
                if with_tools:
                    return await self._try(request)
                return await self._try_without_tools(request)
            except CallFault as fault:
                if with_tools and self._may_be_about_tools(fault, request):
                    with_tools = False
                    about_tools = fault
                    continue
                if fault.owner is Owner.REQUEST and request.account.role != "planner":  # without a plan, all is lost
                    raise RequestRefused(f"the provider refused the request: {(about_tools or fault).cause}") from fault
                retries.add(fault)
                self._give_up_if_hopeless(request.model, fault, retries)
                await self._wait_to_retry(request.model, fault, retries.wait_seconds)

    async def _try(self, request: Request) -> StoredTurn:
        call = Call(
            request,
            self.grid.models[request.model],
            providers=self.providers,
            ledger=self.ledger,
            pricing=self.pricing,
            log=self._log,
            halt=self.halt_signal,
        )
        return await call.make(self.limits.call_seconds)

    async def _try_without_tools(self, request: Request) -> StoredTurn:
        stored = await self._try(request.without_tools())
        self._models_without_tools.add(request.model)
        self.record.note(f"the server of {request.model} refuses tools, so that model saw only what its prompt held")
        return stored

    def _may_be_about_tools(self, fault: CallFault, request: Request) -> bool:
        """Ollama answers 400, with no code, if the model's template has no tools."""
        has_own_server = bool(self.grid.models[request.model].base_url)
        return (
            fault.status == HTTPStatus.BAD_REQUEST
            and has_own_server
            and request.opens_conversation
            and fault.names_tools
        )

    def _give_up_if_hopeless(self, model: str, fault: CallFault, retries: Retries) -> None:
        if fault.lasting:
            error = refusal_error(model, fault, self.routing)
        elif retries.exhausted:
            error = outage_error(model, fault, retries.tries)
        else:
            return
        self.halt(error)
        raise error from fault

    async def _wait_to_retry(self, model: str, fault: CallFault, seconds: float) -> None:
        reason = fault.cause
        if fault.rate_limited:
            reason = "rate limit"
            # The limit holds for every call to this model, so the others wait too.
            self.providers.pace[model].pause(fault.retry_after or seconds)
        self._log.waiting(model, reason, seconds)
        await self.halt_signal.sleep(seconds)

    def _replay(self, request: Request, recording: Recording) -> StoredTurn:
        if request.key not in recording.replies:
            hint = "this run has gone another way than the recorded one; run it live, or with the recorded grid"
            raise TourError(f"the recording has no reply for {request.key}", hint)
        start = self._log.started(request, reserved=0)
        turn = request.turn_with(recording.replies[request.key])
        return self._log.answered(start, request.key, turn, at_most=0)
