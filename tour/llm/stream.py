"""Gathers a stream's events into a reply.

The SDK's own accumulator hides a stream that ends early, and reads a cut tool input as a smaller one.
Plain dictionaries also let each block go back to the API exactly as it came.
"""

import json
import math
import re
from dataclasses import dataclass, field
from typing import Any

from tour.llm.turns import Json
from tour.schema.grid import Usage

MAX_TOKENS_A_SECOND = 1_000  # several times what any model writes
_FIELD_BY_DELTA_TYPE = {"text_delta": "text", "thinking_delta": "thinking", "input_json_delta": "partial_json"}
_STOPS_WITH_WHOLE_INPUTS = ("tool_use", "pause_turn", "end_turn")
_SURROGATE = re.compile("[\ud800-\udfff]")


@dataclass
class StreamAccumulator:
    opened: bool = False  # The provider accepted the request, so it may be billed.
    complete: bool = False
    model: str = ""
    stop: str = ""
    category: str = ""  # of a refusal
    _usage_is_final: bool = False
    _usage: Json = field(default_factory=dict)
    _blocks: dict[int, Json] = field(default_factory=dict)
    _pieces: dict[tuple[int, str], list[str]] = field(default_factory=dict)  # by a block's index and field

    def add(self, event: Json) -> None:
        match event.get("type"):
            case "message_start":
                self._start_message(event["message"])
            case "content_block_start":
                self._blocks[event["index"]] = event["content_block"]
            case "content_block_delta":
                self._extend_block(event["index"], event["delta"])
            case "message_delta":
                self._end_message(event["delta"], event.get("usage") or {})
            case "message_stop":
                self.complete = True

    def _start_message(self, message: Json) -> None:
        self.model = message.get("model") or ""
        self._update_usage(message.get("usage") or {})

    def _extend_block(self, index: int, delta: Json) -> None:
        block = self._blocks[index]
        field_name = _FIELD_BY_DELTA_TYPE.get(delta["type"])
        if field_name:
            self._pieces.setdefault((index, field_name), []).append(delta[field_name])
        elif delta["type"] == "signature_delta":
            block["signature"] = delta["signature"]
        elif delta["type"] == "citations_delta":
            earlier = block.get("citations") or []
            block["citations"] = [*earlier, delta["citation"]]

    def _end_message(self, delta: Json, usage: Json) -> None:
        self.stop = delta.get("stop_reason") or ""
        details = delta.get("stop_details") or {}
        self.category = details.get("category") or ""
        self._usage_is_final = "output_tokens" in usage
        self._update_usage(usage)

    def _update_usage(self, usage: Json) -> None:
        for name, number in usage.items():
            if number is not None:
                self._usage[name] = number

    @property
    def usage(self) -> Usage | None:
        """None until the provider has given its final count, and if that cannot be true, as some gateways' is."""
        if not self._usage_is_final or self.counts_nothing:
            return None
        return self._counted

    @property
    def counts_nothing(self) -> bool:
        counted = self._counted
        has_words = bool(self._pieces) or any(block.get("text") for block in self._blocks.values())
        return self._usage_is_final and (not counted.prompt or (has_words and not counted.output))

    def most_output(self, seconds: float) -> int | None:
        """The most tokens that a reply which has stopped can have had. None if nothing bounds them."""
        if self._usage_is_final:
            return self._counted.output or None
        if any(block["type"] == "server_tool_use" for block in self._blocks.values()):
            return None
        if not self._blocks:
            return 0
        received = sum(len(piece.encode(errors="replace")) for pieces in self._pieces.values() for piece in pieces)
        return received + math.ceil(seconds * MAX_TOKENS_A_SECOND)  # thinking is billed, and may not be streamed

    @property
    def _counted(self) -> Usage:
        return Usage(
            input=self._usage.get("input_tokens", 0),
            output=self._usage.get("output_tokens", 0),
            cache_read=self._usage.get("cache_read_input_tokens", 0),
            cache_write=self._usage.get("cache_creation_input_tokens", 0),
            searches=self._usage.get("server_tool_use", {}).get("web_search_requests", 0),
            is_us_only=self._usage.get("inference_geo") == "us",
        )

    def content(self) -> list[Json]:
        """Raises ValueError if the model asks for a tool with an input that is not whole."""
        blocks = {index: dict(block) for index, block in self._blocks.items()}
        for (index, field_name), pieces in self._pieces.items():
            block = blocks[index]
            if field_name != "partial_json":
                start = block.get(field_name) or ""
                block[field_name] = start + "".join(pieces)
            elif self.stop in _STOPS_WITH_WHOLE_INPUTS:
                block["input"] = json.loads("".join(pieces) or "{}")
        return list(map(well_formed, blocks.values()))


def well_formed(value: Any) -> Any:
    """Replace each half of a surrogate pair that stands alone. JSON can spell one, but UTF-8 cannot."""
    if isinstance(value, str):
        if value.isascii() or not _SURROGATE.search(value):
            return value
        return value.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    if isinstance(value, dict):
        return {well_formed(key): well_formed(item) for key, item in value.items()}
    if isinstance(value, list):
        return [well_formed(item) for item in value]
    return value
