"""Replies in JSON: their schema, their reading, and sending one back with its faults.

A reply reaches the caller only once code has accepted it.
"""

import json
from collections.abc import Callable
from functools import cache
from typing import TypeVar

from pydantic import BaseModel, ValidationError

from tour.llm.conversation import Conversation
from tour.llm.faults import Unfinished
from tour.llm.prompts import Block, render, text_block
from tour.llm.stream import well_formed
from tour.llm.turns import Json, Reply, without_thinking
from tour.schema.text import one_line, unfence

M = TypeVar("M", bound=BaseModel)
T = TypeVar("T")
MAX_FAULTS_SENT_BACK = 30
MAX_FAULTS_IN_MESSAGE = 3
MAX_MESSAGE_CHARACTERS = 600


class FaultyReply(Exception):
    """A reply that code cannot accept."""

    def __init__(self, faults: list[str]) -> None:
        super().__init__("; ".join(faults[:MAX_FAULTS_IN_MESSAGE]))
        self.faults = faults


class NoValidReply(Unfinished):
    """The model's replies stayed faulty."""


@cache
def schema_of(kind: type[BaseModel]) -> Json:
    """The JSON Schema of `kind`, in the subset that structured output takes, with every field required."""
    return _strict(kind.model_json_schema())


def _strict(schema: Json) -> Json:
    strict: Json = {keyword: schema[keyword] for keyword in ("type", "enum", "$ref") if keyword in schema}
    if "items" in schema:
        strict["items"] = _strict(schema["items"])
    if "anyOf" in schema:
        strict["anyOf"] = [_strict(option) for option in schema["anyOf"]]
    for keyword in ("properties", "$defs"):
        if keyword in schema:
            strict[keyword] = {name: _strict(part) for name, part in schema[keyword].items()}
    if "properties" in schema:
        strict["required"] = list(schema["properties"])
        strict["additionalProperties"] = False
    return strict


def read(reply: Reply, kind: type[M]) -> M:
    """The whole text must be the JSON: one dug out of prose could be a quotation of what is being judged."""
    texts = [text for text in reply.texts if text.strip()]
    _, source = unfence(without_thinking(texts[-1]) if texts else "")
    try:
        data = json.loads(source, strict=False)
        return kind.model_validate(well_formed(data))
    except ValidationError as error:
        raise FaultyReply(_faults_of(error)) from None
    except (ValueError, RecursionError):
        raise FaultyReply(["the reply must be one JSON object, with no text around it"]) from None


def _faults_of(error: ValidationError) -> list[str]:
    faults = []
    for detail in error.errors():
        location = ".".join(map(str, detail["loc"])) or "the reply"
        faults.append(f"{location}: {detail['msg']}")
    return faults


async def ask_for(
    conversation: Conversation,
    content: list[Block],
    kind: type[M],
    accept: Callable[[M], T],
    tries: int = 3,
    reminder: Callable[[], str] = str,
) -> T:
    """`accept` makes the result from a reply. If it raises FaultyReply, the model is told and asked again.

    What `reminder` gives follows the faults, to say again what is asked about.
    """
    tries_left = tries
    while True:
        try:
            reply = await conversation.ask(content)
            return accept(read(reply, kind))
        except FaultyReply as faulty:
            tries_left -= 1
            if tries_left == 0:
                raise NoValidReply(one_line(str(faulty), MAX_MESSAGE_CHARACTERS)) from None
            complaint = render("llm/send_back", faults=faulty.faults[:MAX_FAULTS_SENT_BACK])
            content = [text_block(f"{complaint}\n\n{reminder()}".strip())]


def as_it_is(reply: M) -> M:
    """The `accept` for a reply that needs no check beyond its schema."""
    return reply
