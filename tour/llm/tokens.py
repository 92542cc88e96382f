"""Estimates of size in tokens, made to err on the high side."""

import json
import re
from typing import Any

PICTURE = 5_000  # an image, or a page of a scan
_CHEAP = b"abcdefghijklmnopqrstuvwxyz "


def of_text(text: str) -> int:
    """A token is never less than a byte. Only lower-case letters and spaces are trusted to go two to a token."""
    data = text.encode(errors="replace")
    return (len(data) + len(data.translate(None, _CHEAP)) + 1) // 2


def of_blocks(blocks: list[dict[str, Any]]) -> int:
    return sum(map(_of_block, blocks))


def _of_block(block: dict[str, Any]) -> int:
    match block.get("type"):
        case "text":
            return 10 + of_text(block["text"])
        case "tool_result":
            return 60 + of_blocks(block["content"])
        case "image":
            return PICTURE
        case "document":
            return PICTURE * int(re.findall(r"\d+", block["context"])[0])
    return of_text(json.dumps(block, ensure_ascii=False))
