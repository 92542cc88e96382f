"""The stated model by which the cost benchmark bills a request. No figure in it comes from a live call."""

import hashlib
import json
from dataclasses import dataclass

from tests.server import CACHE_MINIMUM, words_of
from tour.schema.grid import Usage
from tour.schema.routing import load_routing

GRID = load_routing(None, consented=False).grid
TOP_MODEL = GRID.tiers[-1].model
CHARACTERS_A_TOKEN = 2.5
BATCH_PRICE = 0.5


@dataclass(frozen=True)
class Assumptions:
    thinking: int = 400  # tokens in each call, of any model
    cache_hits: bool = True  # otherwise each marked prefix is written again

    def thought(self, cells):
        """Each cell that a call decides takes a tenth as much again."""
        return round(self.thinking * (1 + cells / 10))


@dataclass(frozen=True, kw_only=True)
class Call:
    """Sizes are in characters, so that one run can be billed under several assumptions."""

    role: str = ""
    model: str = TOP_MODEL
    prompt: int
    marked: int = 0  # the start of the prompt that is to be cached
    cached: int = 0  # the start of that which an earlier call has written
    reply: int
    cells: int = 0
    is_batched: bool = False

    def cost(self, assumed):
        cached = self.cached if assumed.cache_hits else 0
        usage = Usage(
            input=tokens(self.prompt - self.marked),
            cache_write=tokens(self.marked - cached),
            cache_read=tokens(cached),
            output=tokens(self.reply) + assumed.thought(self.cells),
        )
        cost = GRID.models[self.model].cost(usage)
        return cost * BATCH_PRICE if self.is_batched else cost


def tokens(characters):
    return round(characters / CHARACTERS_A_TOKEN)


def compact(data):
    return data if isinstance(data, str) else json.dumps(data, separators=(",", ":"), ensure_ascii=False)


class Meter:
    """Notes each call. An entry of the cache can be read as soon as its request has come, but never in a batch."""

    def __init__(self):
        self.calls = []
        self._cache = set()

    def add(self, request, role, reply, cells):
        prompt, marked, cached = self._measure(request)
        self.calls.append(
            Call(
                role=role,
                model=request.model,
                prompt=prompt,
                marked=marked,
                cached=0 if request.batch else cached,
                reply=len(compact(reply)),
                cells=cells,
                is_batched=bool(request.batch),
            )
        )

    def _measure(self, request):
        """The tools and the reply's schema count as prompt. The model and the effort are part of a cached prefix."""
        config = request.body.get("output_config", {})
        prefix = hashlib.sha1(compact([request.model, config]).encode())
        size = len(compact(config.get("format", "")))
        marked = cached = hit = 0
        for block in request.blocks:
            text = compact(block) if "input_schema" in block else words_of(block)
            prefix.update(text.encode())
            size += len(text)
            if prefix.digest() in self._cache:
                hit = size
            ends_a_cached_prompt = "cache_control" in request.body and block is request.blocks[-1]
            if ("cache_control" in block or ends_a_cached_prompt) and tokens(size) >= CACHE_MINIMUM:
                marked = size
                cached = hit
                if not request.batch:
                    self._cache.add(prefix.digest())
        return size, marked, cached
