"""An exchange with a model as the journal keeps it, and a recording of a run's exchanges.

These are stored as JSON, so a field cannot be renamed without breaking the journals of earlier runs.
"""

import math
import re
from functools import cached_property
from typing import Any, Literal, NamedTuple

from tour.llm import tokens
from tour.schema.fields import Data
from tour.schema.grid import Usage
from tour.schema.text import digest

Json = dict[str, Any]
SYSTEM_CHARACTERS_PER_TOKEN = 2.4
TOOLS_OVERHEAD = 700  # tokens of the API's own instructions for tools and formats
_THINKING = re.compile(
    r"""
      \A(?:\s*<(?P<tag>think|thinking)>.*?(?:</(?P=tag)>\s*|\Z))+
    | \A(?:(?!<think(?:ing)?>|```).)*?^</think(?:ing)?>[ ]*\n\s*  # the server's template had opened it in the prompt
    """,
    re.DOTALL | re.MULTILINE | re.VERBOSE,
)


def without_thinking(text: str) -> str:
    """Local servers leave a model's reasoning at the start of its text, in tags."""
    has_tag = "think>" in text or "thinking>" in text
    return _THINKING.sub("", text, count=1) if has_tag else text


class Header(Data):
    """What never changes within a conversation."""

    system: str
    tools: list[Json]
    reply_schema: Json | None = None

    @cached_property
    def hash(self) -> str:
        return digest(self.model_dump_json().encode())

    @cached_property
    def size(self) -> int:
        """In tokens. The system prompt is our own English, so it needs no allowance for denser text."""
        of_system = math.ceil(len(self.system) / SYSTEM_CHARACTERS_PER_TOKEN)
        return of_system + tokens.of_text(self.model_dump_json(exclude={"system"})) + TOOLS_OVERHEAD


class Reply(Data):
    content: list[Json]
    stop: str  # the provider's stop reason
    category: str = ""  # of a refusal
    cause: str = ""  # the provider's words and the request id, if it found the prompt too long
    model: str  # the one that answered
    usage: Usage | None
    seconds: float = 0

    @property
    def texts(self) -> list[str]:
        """The text after the last use of a tool by the provider; a reply with citations comes in pieces."""
        texts: list[str] = []
        for block in self.content:
            if block["type"] == "text":
                texts.append(block["text"])
            elif block["type"].endswith("_tool_result"):
                texts = []
        return texts

    @property
    def text(self) -> str:
        """The answer alone."""
        return without_thinking("".join(self.texts))

    @property
    def to_send_back(self) -> list[Json]:
        """The API refuses a blank text block, even one of its own, and a message that ends in thinking."""
        blocks = [block for block in self.content if block["type"] != "text" or block["text"].strip()]
        while blocks and blocks[-1]["type"] in ("thinking", "redacted_thinking"):
            blocks.pop()
        return blocks

    @property
    def tool_uses(self) -> list[Json]:
        return [block for block in self.content if block["type"] == "tool_use"]


class Turn(Data):
    """One message to the model, and its reply."""

    header: str  # the hash of a Header
    opens: bool  # It is the first of a conversation, or the first since that started over.
    asked: list[Json]
    reply: Reply


class StoredTurn(NamedTuple):
    hash: str
    turn: Turn


class Recording(Data):
    """All that it takes to play a run again without a model."""

    version: Literal[1] = 1
    note: str
    inputs: dict[str, str]  # the fingerprint of the task, and the hash of each material
    answers: dict[str, str] = {}  # the user's
    seed: str = ""  # so that a replay draws the same samples
    assumes_yes: bool | None = None  # --yes skips a table's trial lots, and so changes which items share a call
    replies: dict[str, Reply]  # by the key of the call
