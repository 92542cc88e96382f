"""What a request weighs apart from its tokens, against the provider's limits on bytes, pictures and pages."""

from collections.abc import Iterator
from dataclasses import dataclass

from tour.llm import tokens
from tour.llm.prompts import Block, text_block
from tour.schema.grid import Model

_MOST_BYTES = {"anthropic": 32_000_000, "foundry": 32_000_000, "vertex": 30_000_000, "bedrock": 20_000_000}
_SPARE_BYTES = 1_000_000  # for the system prompt, the tools and the JSON around it all
MOST_PICTURES = 100
MOST_PAGES = 600
_LEFT_OUT = "(Not shown: this request has no room for another picture. Read it again by itself.)"


@dataclass(frozen=True, slots=True)
class RequestLoad:
    size: int = 0  # in bytes
    pictures: int = 0
    pages: int = 0

    @classmethod
    def of(cls, blocks: list[Block]) -> "RequestLoad":
        return sum(map(_load_of, blocks), cls())

    @classmethod
    def most(cls, model: Model) -> "RequestLoad":
        return cls(_MOST_BYTES[model.provider] - _SPARE_BYTES, MOST_PICTURES, MOST_PAGES)

    def __add__(self, other: "RequestLoad") -> "RequestLoad":
        return RequestLoad(self.size + other.size, self.pictures + other.pictures, self.pages + other.pages)

    def is_within(self, limit: "RequestLoad") -> bool:
        return self.size <= limit.size and self.pictures <= limit.pictures and self.pages <= limit.pages


def _load_of(block: Block) -> RequestLoad:
    match block["type"]:
        case "tool_result":
            return RequestLoad.of(block["content"])
        case "image":
            return RequestLoad(len(block["source"]["data"]), pictures=1)
        case "document":
            return RequestLoad(len(block["source"]["data"]), pages=tokens.pages_of(block))
        case "text":
            return RequestLoad(len(block["text"].encode(errors="replace")))
        case _:
            return RequestLoad(len(str(block)))


def is_picture(block: Block) -> bool:
    return block["type"] in ("image", "document")


def pictures_in(blocks: list[Block]) -> Iterator[Block]:
    for block in blocks:
        if block["type"] == "tool_result":
            yield from pictures_in(block["content"])
        elif is_picture(block):
            yield block


def within(content: list[Block], before: RequestLoad, limit: RequestLoad) -> list[Block]:
    """`content`, with a note in place of each picture for which the request has no room."""
    if (before + RequestLoad.of(content)).is_within(limit):
        return content
    load = before + RequestLoad.of(_without_pictures(content, kept=[]))
    kept = []
    for picture in pictures_in(content):
        if (load + _load_of(picture)).is_within(limit):
            load += _load_of(picture)
            kept.append(picture)
    return _without_pictures(content, kept)


def _without_pictures(blocks: list[Block], kept: list[Block]) -> list[Block]:
    lighter = []
    for block in blocks:
        if block["type"] == "tool_result":
            lighter.append(block | {"content": _without_pictures(block["content"], kept)})
        elif is_picture(block) and not any(block is picture for picture in kept):
            lighter.append(text_block(_LEFT_OUT))
        else:
            lighter.append(block)
    return lighter
