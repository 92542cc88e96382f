"""A conversation with a model: the tool loop, each stop reason, and the limits on turns, time and size."""

from dataclasses import dataclass, field

from tour.journal.ledger import Urgency
from tour.llm import tokens
from tour.llm.client import Client, Request
from tour.llm.prompts import Block, fixed, render, text_block
from tour.llm.toolbox import Toolbox
from tour.llm.turns import Header, Json, Reply, Turn
from tour.schema.events import Account
from tour.schema.grid import Route
from tour.schema.text import fingerprint, head_and_tail, one_line

MAX_TOKENS_BY_ROLE = {"verifier": 8_000}  # max_tokens to start with
USUAL_MAX_TOKENS = 16_000
LEAST_MAX_TOKENS = 256
LONG_PREFIX = 4_000
MAX_PAUSES = 8
MAX_RESENDS = 2
MAX_RESTARTS = 10
_CACHE = {"type": "ephemeral"}


class Unfinished(Exception):
    """The model refused or reached a cap. That is the model's failure, never the provider's."""


@dataclass
class Conversation:
    """History is never edited. It is rebuilt from recorded turns, so a resumed one goes on from the same bytes."""

    client: Client
    key: str
    account: Account
    route: Route
    system: str
    toolbox: Toolbox
    reply_schema: Json | None = None
    header_role: str = ""  # on the wire, if that differs from the account's
    transcript: list[str] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.model = self.client.grid.models[self.route.model]
        self._header = self.client.header(self.system, self.toolbox.definitions, self.reply_schema)
        self._messages: list[Json] = []
        self._opening: list[Block] = []
        self._last: Reply | None = None
        self._tokens = self._calls = self._searches = self._restarts = 0
        self._seconds = 0.0
        self._room = min(MAX_TOKENS_BY_ROLE.get(self._role, USUAL_MAX_TOKENS), self.model.max_output)
        earlier, self.transcript = self.transcript, []
        for hash in earlier:
            self._adopt(hash, self.client.record.load(Turn, hash))

    @property
    def _role(self) -> str:
        return self.header_role or self.account.role

    async def ask(self, content: list[Block]) -> Reply:
        """Say `content`, and run the tools that the model calls until it has finished."""
        unanswered = self._last.tool_uses if self._last else []
        content, pauses = [*Toolbox.not_run(unanswered), *content], 0
        while True:
            reply = await self._exchange(content)
            if reply.stop == "refusal":
                raise Unfinished(f"the model refused ({reply.category or 'no category given'})")
            if reply.stop == "pause_turn":
                if (pauses := pauses + 1) > MAX_PAUSES:
                    raise Unfinished(f"the model paused more than {MAX_PAUSES} times")
                # A search that the provider has begun goes on by itself; anything else needs a word from the user.
                searching = bool(reply.content) and reply.content[-1]["type"] == "server_tool_use"
                content = [] if searching else [*Toolbox.not_run(reply.tool_uses), text_block("Go on.")]
            elif reply.stop == "tool_use" and reply.tool_uses:
                content, seconds = await self.toolbox.answer(f"{self.key}/{self._calls}", reply, self.model.context)
                self._seconds += seconds
            else:
                return reply

    async def _exchange(self, content: list[Block]) -> Reply:
        """One turn that can be kept. A reply that is incomplete is paid for and recorded, but not kept."""
        resends, overflowed, cut_short = 0, False, ""
        while True:
            self._within_limits()
            self._calls += 1
            key = f"{self.key}/{self._calls}"
            if hash := self.client.recall(key):
                turn = self.client.record.load(Turn, hash)
            else:
                if overflowed or self._is_full(content):
                    content = await self._start_over(key, content, cut_short)
                hash, turn = await self._send(key, content, self._room)
            reply, content = turn.reply, turn.asked
            self._seconds += reply.seconds
            self._searches += reply.usage.searches if reply.usage else 0
            self._messages = [] if turn.opens else self._messages
            overflowed = reply.stop == "model_context_window_exceeded"
            cut_short = "".join(reply.texts) if overflowed else ""
            if reply.stop == "max_tokens":
                most = min(self.model.max_output, self.model.context - self._size_with(content))
                if self._room >= most:
                    raise Unfinished(f"the reply was cut at the limit of {most:,} tokens")
                self._room = min(self._room * 2, most)
            elif overflowed or reply.stop == "schema_enforcement_failed":
                if (resends := resends + 1) > MAX_RESENDS:
                    raise Unfinished(f"the reply ended in {reply.stop} {resends} times")
            else:
                self._adopt(hash, turn)
                return reply

    def _within_limits(self) -> None:
        limits = self.client.limits
        if self._calls >= limits.turns:
            raise Unfinished(f"it reached the limit of {limits.turns} turns")
        if self._seconds > limits.attempt_seconds:
            raise Unfinished(f"it reached the limit of {limits.attempt_seconds} seconds")
        if self._searches > limits.searches:
            raise Unfinished(f"it passed the limit of {limits.searches} web searches")

    def _adopt(self, hash: str, turn: Turn) -> None:
        if turn.header != self._header.hash:
            self._header = self.client.record.load(Header, turn.header)
        if turn.opens:
            self._messages, self._opening = [], self._opening or turn.asked
        reply = self._last = turn.reply
        known = reply.usage if reply.usage and reply.usage.prompt else None
        self._tokens = known.prompt + known.output if known else self._size_with(turn.asked + reply.content)
        self._messages = self._with(turn.asked)
        if reply.content:
            self._messages.append({"role": "assistant", "content": reply.content})
        self.transcript.append(hash)

    def _with(self, content: list[Block]) -> list[Json]:
        return [*self._messages, *([{"role": "user", "content": content}] if content else [])]

    def _size_with(self, content: list[Block]) -> int:
        return (self._tokens if self._messages else self._header.size) + tokens.of_blocks(content)

    def _is_full(self, content: list[Block]) -> bool:
        needed = self._size_with(content) + min(self._room, self.model.context // 8)
        return bool(self._messages) and needed > self.model.context * 0.9

    async def _start_over(self, key: str, content: list[Block], cut_short: str) -> list[Block]:
        """Leave this conversation for a new one, which opens as it did, plus a summary and the latest message."""
        if not self._messages:
            return [*content, text_block(render("llm/overflowed", start=head_and_tail(cut_short, 2000)))]
        if (restarts := self._restarts + 1) > MAX_RESTARTS:
            raise Unfinished(f"it filled the model's context window {restarts} times")
        uses = [block for message in self._messages for block in message["content"] if block["type"] == "tool_use"]
        share = self.model.context // 10
        text = render(
            "llm/handover",
            summary=head_and_tail(await self._summary(f"{key}/summary"), share),
            calls=head_and_tail("\n".join(one_line(f"{use['name']} {use['input']}", 120) for use in uses), share // 2),
            latest=head_and_tail("\n\n".join(map(Toolbox.text_of, content)), 2 * share),
        )
        self._messages, self._restarts = [], restarts
        return [*self._opening, text_block(text)]

    async def _summary(self, key: str) -> str:
        content = [*Toolbox.not_run(self._last.tool_uses if self._last else []), text_block(fixed("llm/summarise"))]
        if hash := self.client.recall(key):
            return "".join(self.client.record.load(Turn, hash).reply.texts)
        if self.model.context - self._size_with(content) < LEAST_MAX_TOKENS:
            return ""
        return "".join((await self._send(key, content, self._room, structured=False))[1].reply.texts)

    async def _send(self, key: str, content: list[Block], room: int, structured: bool = True) -> tuple[str, Turn]:
        size, header = self._size_with(content), self._header
        if self.model.context - size < LEAST_MAX_TOKENS:
            raise Unfinished(f"the prompt does not fit the {self.model.context:,}-token context of {self.route.model}")
        config: Json = {"effort": self.route.effort} if self.route.effort else {}
        if header.reply_schema and structured:
            config["format"] = {"type": "json_schema", "schema": header.reply_schema}
        labels = {"Role": self._role, "Lot": self.account.lot, "Attempt": self.account.attempt}
        body = {
            "model": self.route.model,
            "max_tokens": min(room, self.model.context - size),
            "system": [text_block(header.system, shared=True)],
            "messages": self._with(content),
            "cache_control": _CACHE,
            "extra_headers": {f"X-Tour-{name}": str(value) for name, value in labels.items() if value},
        }
        body |= {name: value for name, value in [("tools", header.tools), ("output_config", config)] if value}
        begins = Urgency.GO_ON if self._last or self.account.attempt > 1 else Urgency.BEGIN
        shared = [] if self._messages else _shared_start(content)
        long_prefix = tokens.of_blocks(shared) >= LONG_PREFIX
        request = Request(
            key=key,
            account=self.account,
            body=body,
            header=header.hash,
            asked=content,
            prompt_tokens=size,
            new_tokens=tokens.of_blocks(content[len(shared) :]) // 2,
            urgency=Urgency.VERIFY if self._role == "verifier" else begins,
            searches=self.toolbox.searches,
            prefix=fingerprint(header.hash, shared) if long_prefix else "",
        )
        return await self.client.call(request)


def _shared_start(content: list[Block]) -> list[Block]:
    return content[: max((at for at, block in enumerate(content, 1) if "cache_control" in block), default=0)]
