"""Gathers a stream's events into a reply.

The SDK's own accumulator hides a stream that ends early, and reads a cut tool input as a smaller one.
Plain dictionaries also let each block go back to the API exactly as it came.
"""

import json
import re
from dataclasses import dataclass, field
from typing import Any

from tour.schema.grid import Usage

Json = dict[str, Any]
_APPENDED = {"text_delta": "text", "thinking_delta": "thinking", "input_json_delta": "partial_json"}
_SURROGATE = re.compile("[\ud800-\udfff]")


@dataclass
class StreamAccumulator:
    opened: bool = False  # the provider accepted the request, so it may be billed
    complete: bool = False
    model: str = ""
    stop: str = ""
    category: str = ""
    final_usage: bool = False
    _usage: Json = field(default_factory=dict)
    _blocks: dict[int, Json] = field(default_factory=dict)
    _parts: dict[tuple[int, str], list[str]] = field(default_factory=dict)

    def add(self, event: Json) -> None:
        match event.get("type"):
            case "message_start":
                self.model = event["message"].get("model") or ""
                self._count(event["message"].get("usage"))
            case "content_block_start":
                self._blocks[event["index"]] = event["content_block"]
            case "content_block_delta":
                self._extend(event["index"], event["delta"])
            case "message_delta":
                self.stop = event["delta"].get("stop_reason") or ""
                self.category = (event["delta"].get("stop_details") or {}).get("category") or ""
                self.final_usage = "output_tokens" in (event.get("usage") or {})
                self._count(event.get("usage"))
            case "message_stop":
                self.complete = True

    def _count(self, usage: Json | None) -> None:
        self._usage |= {name: number for name, number in (usage or {}).items() if number is not None}

    def _extend(self, index: int, delta: Json) -> None:
        block = self._blocks[index]
        if name := _APPENDED.get(delta["type"]):
            self._parts.setdefault((index, name), []).append(delta[name])
        elif delta["type"] == "signature_delta":
            block["signature"] = delta["signature"]
        elif delta["type"] == "citations_delta":
            block["citations"] = [*(block.get("citations") or []), delta["citation"]]

    @property
    def usage(self) -> Usage | None:
        if not self.final_usage:
            return None
        return Usage(
            input=self._usage.get("input_tokens", 0),
            output=self._usage["output_tokens"],
            cache_read=self._usage.get("cache_read_input_tokens", 0),
            cache_write=self._usage.get("cache_creation_input_tokens", 0),
            searches=self._usage.get("server_tool_use", {}).get("web_search_requests", 0),
        )

    def content(self) -> list[Json]:
        """Raises ValueError if the model asks for a tool with an input that is not whole."""
        blocks = {index: dict(block) for index, block in self._blocks.items()}
        for (index, name), parts in self._parts.items():
            if name != "partial_json":
                blocks[index][name] = (blocks[index].get(name) or "") + "".join(parts)
            elif self.stop in ("tool_use", "pause_turn", "end_turn"):
                blocks[index]["input"] = json.loads("".join(parts) or "{}")
        # The API refuses an empty text block, even one of its own.
        kept = [block for block in blocks.values() if block["type"] != "text" or block["text"].strip()]
        cleaned: list[Json] = well_formed(kept)
        return cleaned


def well_formed(value: Any) -> Any:
    """JSON can spell half of a surrogate pair, which can be neither stored nor sent."""
    if isinstance(value, str):
        broken = not value.isascii() and _SURROGATE.search(value)
        return value.encode("utf-16", "surrogatepass").decode("utf-16", "replace") if broken else value
    if isinstance(value, dict):
        return {well_formed(key): well_formed(item) for key, item in value.items()}
    return list(map(well_formed, value)) if isinstance(value, list) else value
