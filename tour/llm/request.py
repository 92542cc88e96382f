"""What a conversation asks the client to send, and the form that it takes on the wire."""

from dataclasses import dataclass, replace

from tour.journal.ledger import Urgency
from tour.llm import tokens
from tour.llm.prompts import Block, text_block
from tour.llm.turns import Header, Json, Reply, Turn
from tour.schema.events import Account
from tour.schema.grid import Route
from tour.schema.text import fingerprint

LONG_PREFIX_TOKENS = 4_000  # A shorter prefix saves too little to be worth waiting for.


@dataclass(frozen=True)
class Request:
    """One call to make, with what the client needs to pace it, price it and record it."""

    key: str  # of the step in the journal
    account: Account
    body: Json  # the arguments of the SDK's messages.create
    header_hash: str
    asked: list[Block]  # what this call adds to the conversation
    prompt_tokens: int
    uncached_tokens: int
    urgency: Urgency
    max_searches: int = 0
    cache_prefix: str = ""  # the fingerprint of a long start that other conversations share

    @property
    def model(self) -> str:
        name: str = self.body["model"]
        return name

    @property
    def max_tokens(self) -> int:
        limit: int = self.body["max_tokens"]
        return limit

    @property
    def demand(self) -> dict[str, int]:
        """What the call takes from each of the provider's rate limits."""
        return {"requests": 1, "input-tokens": self.uncached_tokens, "output-tokens": 1}

    @property
    def opens_conversation(self) -> bool:
        return len(self.body["messages"]) == 1

    def without_tools(self) -> "Request":
        body = dict(self.body)
        body.pop("tools", None)
        return replace(self, body=body)

    def turn_with(self, reply: Reply) -> Turn:
        return Turn(header=self.header_hash, opens=self.opens_conversation, asked=self.asked, reply=reply)


def request_body(
    route: Route,
    header: Header,
    messages: list[Json],
    *,
    max_tokens: int,
    labels: dict[str, str],
    structured: bool,
    is_cached: bool,
    shares_system: bool = False,
) -> Json:
    """The arguments of messages.create. The header's reply schema applies only if `structured` is set.

    A cache entry that nobody reads is a loss. So the system prompt is marked only if other conversations open as this
    one does or `shares_system` says that they have it too, and the whole prompt only if `is_cached` says that this one
    is likely to go on.
    """
    shared, _ = split_shared(messages[0]["content"])
    body: Json = {
        "model": route.model,
        "max_tokens": max_tokens,
        "system": [text_block(header.system, shared=shares_system or bool(shared))],
        "messages": messages,
        "extra_headers": labels,
    }
    if is_cached:
        body["cache_control"] = {"type": "ephemeral"}
    if header.tools:
        body["tools"] = header.tools

    output_config: Json = {}
    if route.effort:
        output_config["effort"] = route.effort
    if header.reply_schema and structured:
        output_config["format"] = {"type": "json_schema", "schema": header.reply_schema}
    if output_config:
        body["output_config"] = output_config
    return body


def gateway_labels(role: str, account: Account) -> dict[str, str]:
    """The HTTP headers by which a gateway can attribute the cost of a call."""
    labels = {"X-Tour-Role": role, "X-Tour-Lot": account.lot, "X-Tour-Attempt": account.attempt}
    return {name: str(value) for name, value in labels.items() if value}


def split_shared(content: list[Block]) -> tuple[list[Block], list[Block]]:
    """Part an opening message into the blocks that other conversations have too, and its own."""
    shared_count = 0
    for number, block in enumerate(content, 1):
        if "cache_control" in block:
            shared_count = number
    return content[:shared_count], content[shared_count:]


def cache_prefix(header: Header, shared: list[Block]) -> str:
    """A name for the start of a conversation, or none if that start is short."""
    if tokens.of_blocks(shared) < LONG_PREFIX_TOKENS:
        return ""
    return fingerprint(header.hash, shared)
