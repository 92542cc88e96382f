"""Replies in JSON: their schema, their reading, and sending one back with its faults."""

import json
from collections.abc import Callable
from functools import cache
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

from tour.llm.conversation import Conversation, Unfinished
from tour.llm.prompts import Block, render, text_block
from tour.llm.stream import well_formed
from tour.llm.turns import Json, Reply
from tour.schema.text import one_line, unfence

M = TypeVar("M", bound=BaseModel)
T = TypeVar("T")
MAX_FAULTS_SHOWN = 30


class FaultyReply(Exception):
    """A reply that code cannot accept."""

    def __init__(self, faults: list[str]) -> None:
        super().__init__("; ".join(faults[:3]))
        self.faults = faults


class NoValidReply(Unfinished):
    """The model's replies stayed faulty."""


@cache
def schema_of(kind: type[BaseModel]) -> Json:
    """In the subset that structured output takes, with every field required."""

    def strict(part: Any) -> Any:
        if isinstance(part, list):
            return list(map(strict, part))
        schema = {key: part[key] for key in ("type", "enum", "$ref") if key in part}
        schema |= {key: strict(part[key]) for key in ("items", "anyOf") if key in part}
        schema |= {key: {k: strict(v) for k, v in part[key].items()} for key in ("properties", "$defs") if key in part}
        closed = {"required": list(part.get("properties", ())), "additionalProperties": False}
        return schema | closed if "properties" in part else schema

    result: Json = strict(kind.model_json_schema())
    return result


def read(reply: Reply, kind: type[M]) -> M:
    """The whole text must be the JSON: one dug out of prose could be a quotation of what is being judged."""
    try:
        data = json.loads(unfence(reply.texts[-1] if reply.texts else "")[1], strict=False)
        return kind.model_validate(well_formed(data))
    except ValidationError as error:
        raise FaultyReply(
            [f"{'.'.join(map(str, e['loc'])) or 'the reply'}: {e['msg']}" for e in error.errors()]
        ) from None
    except (ValueError, RecursionError):
        raise FaultyReply(["the reply must be one JSON object, with no text around it"]) from None


async def ask_for(
    conversation: Conversation, content: list[Block], kind: type[M], accept: Callable[[M], T], tries: int = 3
) -> T:
    """`accept` makes the result from a reply, or raises Faulty; then the reply goes back."""
    while True:
        try:
            return accept(read(await conversation.ask(content), kind))
        except FaultyReply as faulty:
            if not (tries := tries - 1):
                raise NoValidReply(one_line(str(faulty), 600)) from None
            content = [text_block(render("llm/send_back", faults=faulty.faults[:MAX_FAULTS_SHOWN]))]


def as_it_is(reply: M) -> M:
    return reply
