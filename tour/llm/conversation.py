"""A conversation with a model: the tool loop, each stop reason, and the limits on turns, time and size.

Each call has a key made from its number. A call that the journal already holds is recalled rather than sent, so
running a conversation again is all that it takes to resume it.
"""

from dataclasses import dataclass, field

from tour.journal.ledger import Urgency
from tour.llm import tokens
from tour.llm.call import OVERFLOW
from tour.llm.client import Client
from tour.llm.faults import Unfinished
from tour.llm.handover import handover_note, overflow_note
from tour.llm.history import History
from tour.llm.load import RequestLoad, pictures_in, within
from tour.llm.prompts import Block, fixed, text_block
from tour.llm.request import Request, cache_prefix, gateway_labels, request_body, split_shared
from tour.llm.room import least_room
from tour.llm.toolbox import Toolbox, placeholder_results
from tour.llm.turns import Header, Json, Reply, StoredTurn, Turn
from tour.schema.events import Account
from tour.schema.grid import Route

MIN_REPLY_TOKENS = 256  # A prompt that leaves less than this of the context window is not sent.
FULL_CONTEXT_SHARE = 0.9
MAX_PAUSES = 8
MAX_RESENDS = 2
MAX_RESTARTS = 10
_STOPS_TO_RESEND = (OVERFLOW, "schema_enforcement_failed")


@dataclass
class Conversation:
    """`transcript` holds the hashes of the turns that are kept. Given an earlier one, the conversation goes on."""

    client: Client
    key: str
    account: Account
    route: Route
    system: str
    toolbox: Toolbox
    reply_schema: Json | None = None
    header_role: str = ""  # the role on the wire, if that differs from the account's
    transcript: list[str] = field(default_factory=list)
    needs_tools: bool = False  # its job cannot be done in one turn
    shares_system: bool = False  # later conversations have its system prompt, though they open otherwise

    def __post_init__(self) -> None:
        self.model = self.client.grid.models[self.route.model]
        self._role = self.header_role or self.account.role
        self._max_tokens = least_room(self._role, self.model)  # it doubles whenever a reply is cut
        self._was_cut = False
        self._calls = 0
        self._searches = 0
        self._restarts = 0
        self._seconds = 0.0

        tools = self.toolbox.definitions if self.model.tools else []
        header = self.client.store_header(self.system, tools, self.reply_schema)
        self._history = History(header)
        earlier_turns = self.transcript
        self.transcript = []
        for turn_hash in earlier_turns:
            self._keep(self._load(turn_hash))

    async def ask(self, content: list[Block]) -> Reply:
        """Say `content`, and run the tools that the model calls until it has finished."""
        if self.needs_tools and not self.model.tools:
            raise Unfinished(f"this lot needs tools, and the grid gives {self.route.model} none")
        content = placeholder_results(self._history.unanswered_tool_uses) + content
        pauses = 0
        while True:
            reply = await self._exchange(content)
            if reply.stop == "refusal":
                category = reply.category or "no category given"
                raise Unfinished(f"the model refused ({category})")
            if reply.stop == "pause_turn":
                pauses += 1
                if pauses > MAX_PAUSES:
                    raise Unfinished(f"the model paused more than {MAX_PAUSES} times")
                content = _continuation(reply)
            elif reply.tool_uses:  # some gateways say `end_turn` even then
                content = await self._run_tools(reply)
            else:
                return reply

    async def _run_tools(self, reply: Reply) -> list[Block]:
        results, seconds = await self.toolbox.answer(self._call_key, reply, self.model.context)
        self._seconds += seconds
        return results

    async def _exchange(self, content: list[Block]) -> Reply:
        """Get one reply that can be kept. One that is incomplete is paid for and recorded, but not kept."""
        resends = 0
        overflowed: Reply | None = None
        while True:
            stored = await self._next_turn(content, overflowed)
            reply = stored.turn.reply
            content = stored.turn.asked  # It differs from what was passed if the conversation started over.
            overflowed = reply if reply.stop == OVERFLOW else None
            if reply.stop == "max_tokens":
                self._double_max_tokens(content, reply)
            elif reply.stop in _STOPS_TO_RESEND:
                resends += 1
                if resends > MAX_RESENDS:
                    raise Unfinished(f"the reply ended in {reply.stop} {resends} times")
            else:
                self._keep(stored)
                return reply

    async def _next_turn(self, content: list[Block], overflowed: Reply | None) -> StoredTurn:
        """Recall or make the next call. `overflowed` is the last reply, if it ran out of context window."""
        self._check_limits()
        self._calls += 1
        stored = self._recall(self._call_key)
        if stored is None:
            content = await self._fit_context(content, overflowed)
            stored = await self._send(self._call_key, content)

        reply = stored.turn.reply
        self._seconds += reply.seconds
        if reply.usage:
            self._searches += reply.usage.searches
        if stored.turn.opens:
            self._history.clear()  # A recalled turn may be one with which the conversation started over.
        return stored

    @property
    def is_at_end_of_recording(self) -> bool:
        recording = self.client.recording
        return recording is not None and f"{self.key}/{self._calls + 1}" not in recording.replies

    @property
    def _call_key(self) -> str:
        return f"{self.key}/{self._calls}"

    def _check_limits(self) -> None:
        limits = self.client.limits
        if self._calls >= limits.turns:
            raise Unfinished(f"it reached the limit of {limits.turns} turns")
        if self._seconds > limits.attempt_seconds:
            raise Unfinished(f"it reached the limit of {limits.attempt_seconds} seconds")
        if self._searches > limits.searches:
            raise Unfinished(f"it passed the limit of {limits.searches} web searches")

    def _double_max_tokens(self, content: list[Block], cut: Reply) -> None:
        if cut.usage and not cut.usage.searches:  # a reply that is recalled may have had more room than is known here
            self._max_tokens = max(self._max_tokens, cut.usage.output)
        ceiling = min(self.model.max_output, self._context_left(content))
        if self._max_tokens >= ceiling:
            raise Unfinished(f"the reply was cut at the limit of {ceiling:,} tokens")
        self._max_tokens = min(self._max_tokens * 2, ceiling)
        self._was_cut = True

    def _recall(self, key: str) -> StoredTurn | None:
        turn_hash = self.client.recall(key)
        return self._load(turn_hash) if turn_hash else None

    def _load(self, turn_hash: str) -> StoredTurn:
        return StoredTurn(turn_hash, self.client.record.load(Turn, turn_hash))

    def _keep(self, stored: StoredTurn) -> None:
        if stored.turn.header != self._history.header.hash:
            # A conversation goes on under the system prompt and the tools with which it was recorded.
            self._history.header = self.client.record.load(Header, stored.turn.header)
        self._history.add(stored.turn)
        self.transcript.append(stored.hash)

    def _context_left(self, content: list[Block]) -> int:
        return self.model.context - self._history.size_with(content)

    async def _fit_context(self, content: list[Block], overflowed: Reply | None) -> list[Block]:
        """What to send for `content`: the same, unless the context window or the request is full."""
        history = self._history
        limit = RequestLoad.most(self.model)
        if not history.messages and overflowed and not overflowed.content:
            problem = f"the provider finds the prompt too long for {self.route.model}; lower its `context`"
            raise Unfinished(f"{problem}: {overflowed.cause}" if overflowed.cause else problem)
        if not history.messages and overflowed:
            content = [*content, overflow_note(overflowed)]
        elif history.messages:
            is_too_heavy = not (history.load + RequestLoad.of(content)).is_within(limit)
            if overflowed or is_too_heavy or self._would_fill_context(content):
                content = await self._start_over(content, keeps_pictures=not overflowed)
        return within(content, history.load, limit)

    def _would_fill_context(self, content: list[Block]) -> bool:
        likely_reply_tokens = min(least_room(self._role, self.model), self.model.context // 8)
        tokens_needed = self._history.size_with(content) + likely_reply_tokens
        return tokens_needed > self.model.context * FULL_CONTEXT_SHARE

    async def _start_over(self, content: list[Block], *, keeps_pictures: bool) -> list[Block]:
        """Drop the history. The new one opens as the first did, plus a summary and the latest message."""
        if self._restarts >= MAX_RESTARTS:
            raise Unfinished(f"it filled the model's context window {self._restarts + 1} times")
        summary = await self._summarise()
        note = handover_note(summary, self._history.tool_uses, content, self.model.context)
        self._history.clear()
        self._restarts += 1
        opening = [*self._history.opening, note]
        latest = list(pictures_in(content))
        if not keeps_pictures or self._would_fill_context([*opening, *latest]):
            return opening
        # They were just asked for, so the pictures of the opening give way to them.
        return [*within(opening, RequestLoad.of(latest), RequestLoad.most(self.model)), *latest]

    async def _summarise(self) -> str:
        """The model's own account of its work so far. It is empty if there is no space left to ask for one."""
        key = f"{self._call_key}/summary"
        stored = self._recall(key)
        if stored is None:
            content = placeholder_results(self._history.unanswered_tool_uses)
            content.append(text_block(fixed("llm/summarise")))
            if self._context_left(content) < MIN_REPLY_TOKENS:
                return ""
            stored = await self._send(key, content, structured=False)
        return stored.turn.reply.text

    async def _send(self, key: str, content: list[Block], *, structured: bool = True) -> StoredTurn:
        history = self._history
        prompt_tokens = history.size_with(content)
        context_left = self.model.context - prompt_tokens
        if context_left < MIN_REPLY_TOKENS:
            raise Unfinished(f"the prompt does not fit the {self.model.context:,}-token context of {self.route.model}")

        room = self.client.room_for(self._role, self.route.model, prompt_tokens, searches=self.toolbox.searches)
        self._max_tokens = max(self._max_tokens, room) if self._was_cut else room
        body = request_body(
            self.route,
            history.header,
            history.messages_with(content),
            max_tokens=min(self._max_tokens, context_left),
            labels=gateway_labels(self._role, self.account),
            structured=structured and self.model.structured,
            is_cached=self.needs_tools or bool(history.tool_uses),
            shares_system=self.shares_system,
        )
        shared: list[Block] = []
        own = content
        if not history.messages:
            shared, own = split_shared(content)
        request = Request(
            key=key,
            account=self.account,
            body=body,
            header_hash=history.header.hash,
            asked=content,
            prompt_tokens=prompt_tokens,
            uncached_tokens=tokens.of_blocks(own) // 2,  # The estimate errs high, which would slow the pace.
            urgency=self._urgency(),
            max_searches=self.toolbox.searches,
            cache_prefix=cache_prefix(history.header, shared),
        )
        return await self.client.call(request)

    def _urgency(self) -> Urgency:
        if self._role in ("verifier", "scout", "screen"):
            return Urgency.VERIFY
        if self._history.last_reply or self.account.attempt > 1:
            return Urgency.GO_ON
        return Urgency.BEGIN


def _continuation(paused: Reply) -> list[Block]:
    """A search that the provider has begun goes on by itself. Any other pause needs a word from the user."""
    if paused.content and paused.content[-1]["type"] == "server_tool_use":
        return []
    return [*placeholder_results(paused.tool_uses), text_block("Go on.")]
