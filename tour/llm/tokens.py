"""Estimates of size in tokens. They err on the high side, because the budget is reserved from them."""

import json
import re
from typing import Any

PICTURE = 5_000  # an image, or a page of a scan
_TEXT_BLOCK_OVERHEAD = 10
_TOOL_RESULT_OVERHEAD = 60
_CHEAP_BYTES = b"abcdefghijklmnopqrstuvwxyz "


def of_text(text: str) -> int:
    """A token is never less than a byte. Only lower-case letters and spaces are trusted to go two to a token."""
    data = text.encode(errors="replace")
    dear_bytes = len(data.translate(None, delete=_CHEAP_BYTES))
    cheap_bytes = len(data) - dear_bytes
    return dear_bytes + (cheap_bytes + 1) // 2


def of_blocks(blocks: list[dict[str, Any]]) -> int:
    return sum(map(_of_block, blocks))


def _of_block(block: dict[str, Any]) -> int:
    match block.get("type"):
        case "text":
            return _TEXT_BLOCK_OVERHEAD + of_text(block["text"])
        case "tool_result":
            return _TOOL_RESULT_OVERHEAD + of_blocks(block["content"])
        case "image":
            return PICTURE
        case "document":
            return PICTURE * pages_of(block)
        case _:
            return of_text(json.dumps(block, ensure_ascii=False))


def pages_of(scan: dict[str, Any]) -> int:
    """A block has no field for its number of pages, so `prompts.picture` writes that in its `context`."""
    numbers = re.findall(r"\d+", scan["context"])
    return int(numbers[0])
