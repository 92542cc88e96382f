"""A conversation with a model: the tool loop, each stop reason, and the limits on turns, time and size.

Each call has a key made from its number. A call that the journal already holds is recalled rather than sent, so
running a conversation again is all that it takes to resume it.
"""

from dataclasses import dataclass, field

from tour.journal.ledger import Urgency
from tour.llm import tokens
from tour.llm.client import Client
from tour.llm.handover import handover_note, overflow_note
from tour.llm.history import History
from tour.llm.prompts import Block, fixed, text_block
from tour.llm.request import Request, cache_prefix, gateway_labels, request_body, split_shared
from tour.llm.toolbox import Toolbox, placeholder_results
from tour.llm.turns import Header, Json, Reply, StoredTurn, Turn
from tour.schema.events import Account
from tour.schema.grid import Route

# A conversation starts with this max_tokens, and doubles it whenever a reply is cut.
MAX_TOKENS_BY_ROLE = {"verifier": 8_000, "screen": 8_000, "scout": 8_000}
USUAL_MAX_TOKENS = 16_000
MIN_REPLY_TOKENS = 256  # A prompt that leaves less than this of the context window is not sent.
FULL_CONTEXT_SHARE = 0.9
MAX_PAUSES = 8
MAX_RESENDS = 2
MAX_RESTARTS = 10
_OVERFLOW = "model_context_window_exceeded"
_STOPS_TO_RESEND = (_OVERFLOW, "schema_enforcement_failed")


class Unfinished(Exception):
    """The model refused or reached a cap. That is the model's failure, never the provider's."""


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
        self._max_tokens = min(MAX_TOKENS_BY_ROLE.get(self._role, USUAL_MAX_TOKENS), self.model.max_output)
        self._calls = 0
        self._searches = 0
        self._restarts = 0
        self._seconds = 0.0

        header = self.client.store_header(self.system, self.toolbox.definitions, self.reply_schema)
        self._history = History(header)
        earlier_turns = self.transcript
        self.transcript = []
        for turn_hash in earlier_turns:
            self._keep(self._load(turn_hash))

    async def ask(self, content: list[Block]) -> Reply:
        """Say `content`, and run the tools that the model calls until it has finished."""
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
            elif reply.stop == "tool_use" and reply.tool_uses:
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
            overflowed = reply if reply.stop == _OVERFLOW else None
            if reply.stop == "max_tokens":
                self._double_max_tokens(content)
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

    def _double_max_tokens(self, content: list[Block]) -> None:
        ceiling = min(self.model.max_output, self._context_left(content))
        if self._max_tokens >= ceiling:
            raise Unfinished(f"the reply was cut at the limit of {ceiling:,} tokens")
        self._max_tokens = min(self._max_tokens * 2, ceiling)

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
        """What to send for `content`: the same, unless the context window is full."""
        if not self._history.messages:
            if overflowed:
                return [*content, overflow_note(overflowed)]
            return content
        if overflowed or self._would_fill_context(content):
            return await self._start_over(content)
        return content

    def _would_fill_context(self, content: list[Block]) -> bool:
        likely_reply_tokens = min(self._max_tokens, self.model.context // 8)
        tokens_needed = self._history.size_with(content) + likely_reply_tokens
        return tokens_needed > self.model.context * FULL_CONTEXT_SHARE

    async def _start_over(self, content: list[Block]) -> list[Block]:
        """Drop the history. The new one opens as the first did, plus a summary and the latest message."""
        if self._restarts >= MAX_RESTARTS:
            raise Unfinished(f"it filled the model's context window {self._restarts + 1} times")
        summary = await self._summarise()
        note = handover_note(summary, self._history.tool_uses, content, self.model.context)
        self._history.clear()
        self._restarts += 1
        return [*self._history.opening, note]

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
        return "".join(stored.turn.reply.texts)

    async def _send(self, key: str, content: list[Block], *, structured: bool = True) -> StoredTurn:
        history = self._history
        prompt_tokens = history.size_with(content)
        context_left = self.model.context - prompt_tokens
        if context_left < MIN_REPLY_TOKENS:
            raise Unfinished(f"the prompt does not fit the {self.model.context:,}-token context of {self.route.model}")

        body = request_body(
            self.route,
            history.header,
            history.messages_with(content),
            max_tokens=min(self._max_tokens, context_left),
            labels=gateway_labels(self._role, self.account),
            structured=structured,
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
