"""The calls that each role makes for a load, in tokens, and what one costs on a model."""

import math
from dataclasses import dataclass

from tour.plan.costs import assumptions
from tour.plan.costs.loads import Load
from tour.plan.costs.sizes import tokens_in
from tour.schema.grid import Model, Usage
from tour.schema.task import Lot


@dataclass(frozen=True, slots=True)
class LikelyCall:
    """Or a conversation, if it has several turns."""

    prefix: float  # the start of the prompt, which all its `sharers` have
    sharers: int
    prompt: float  # the rest
    reply: float  # with the thinking about its decisions, but not that which every call has
    turns: int = 1

    def cost_on(self, model: Model) -> float:
        """The sharers divide among them the one write of their prefix. What nobody reads again is not cached."""
        plain = 0.0
        cache_write = self.prefix / self.sharers
        cache_read = self.prefix - cache_write
        if self.turns > 1:
            cache_write += self.prompt
        elif self.sharers > 1:
            plain = self.prompt
        else:
            plain = self.prefix + self.prompt
            cache_write = 0
        output = round(self.reply + assumptions.THINKING)
        first = Usage(input=round(plain), cache_write=round(cache_write), cache_read=round(cache_read), output=output)
        cost = model.cost(first)
        if self.turns > 1:
            later = Usage(cache_read=round(self.prefix + self.prompt), output=assumptions.THINKING)
            cost += (self.turns - 1) * model.cost(later)
        return cost


class LotCalls:
    """For the loads of one lot as it is written."""

    def __init__(self, lot: Lot) -> None:
        self._lot = lot
        self._rulings = len(lot.judged) + 1  # the mission gets one too
        self._instructions: float = assumptions.INSTRUCTIONS
        for name, column in lot.columns.items():
            self._instructions += tokens_in(", ".join([name, column.ask, *column.one_of]))

    def work(self, load: Load) -> LikelyCall:
        reply = load.written + load.decisions * assumptions.THINKING_PER_DECISION
        turns = assumptions.EDITING_TURNS if self._lot.writes else 1
        return self._with_whole_sources(load, 0, reply * load.remaining.work, turns)

    def is_scouted(self, load: Load) -> bool:
        if not load.in_excerpts or self._lot.writes:
            return False
        if self._lot.columns:
            return load.own.text / load.items > assumptions.SHORT_SOURCE
        return load.sources.text > assumptions.SHORT_SOURCE

    def scouting(self, load: Load) -> LikelyCall:
        passages = self._points(load) * assumptions.PASSAGES_PER_POINT
        return self._with_whole_sources(load, _to_verify(load), passages * assumptions.QUOTE)

    def whole_verification(self, load: Load) -> LikelyCall:
        """A screen makes the same call."""
        turns = assumptions.REVIEWING_TURNS if self._lot.writes else 1
        return self._with_whole_sources(load, _to_verify(load), self._verdict(load), turns)

    def verification(self, load: Load) -> LikelyCall:
        if not self.is_scouted(load):
            return self.whole_verification(load)
        prefix = self._instructions
        sources = load.sources
        if self._lot.columns:  # only the item is cut down
            prefix += load.shared.tokens
            sources = load.own
        shown = min(sources.text, self._points(load) * assumptions.EXCERPT) + sources.pictures
        return LikelyCall(prefix, load.sharers, assumptions.LOT_PROMPT + shown + _to_verify(load), self._verdict(load))

    def pooled(self, loads: list[Load], share: float) -> tuple[int, LikelyCall]:
        """How many calls it takes to verify that share of a table's loads together, and their average."""
        singles = [self.verification(load) for load in loads]
        cells = share * sum(map(self._points, loads))
        shown = share * sum(single.prompt - assumptions.LOT_PROMPT for single in singles)
        verdicts = share * sum(single.reply for single in singles)
        calls = math.ceil(max(cells / assumptions.POOL_CELLS, shown / assumptions.POOL_TOKENS))
        calls = min(calls, math.ceil(share * sum(load.items for load in loads)))  # an item is never divided
        return calls, LikelyCall(singles[0].prefix, calls, assumptions.LOT_PROMPT + shown / calls, verdicts / calls)

    def _with_whole_sources(self, load: Load, more: float, reply: float, turns: int = 1) -> LikelyCall:
        prompt = assumptions.LOT_PROMPT + load.own.tokens + more
        return LikelyCall(self._instructions + load.shared.tokens, load.sharers, prompt, reply, turns)

    def _points(self, load: Load) -> float:
        """What passages must be found for."""
        if self._lot.columns:
            return load.cells * load.remaining.verification
        return max(self._rulings, load.decisions)

    def _verdict(self, load: Load) -> float:
        cells = load.cells * load.remaining.verification
        on_cells = cells * (assumptions.CELL_RULING + assumptions.THINKING_PER_DECISION)
        if self._lot.columns:
            return on_cells
        return on_cells + self._rulings * assumptions.RULING


def _to_verify(load: Load) -> float:
    return load.written * load.remaining.verification


def calls_alone(whole: Load, *, edits: bool) -> tuple[int, LikelyCall]:
    """How many calls one model takes for the whole task, with the shortest prompt and no check, and their average."""
    reply = whole.written + whole.decisions * assumptions.THINKING_PER_DECISION
    calls = math.ceil(
        max(1, whole.decisions / assumptions.ALONE_DECISIONS, whole.own.tokens / assumptions.ALONE_TOKENS)
    )
    turns = 1
    if edits:
        calls = math.ceil(max(1, whole.own.tokens / assumptions.MOST_BROWSED))
        turns = assumptions.EDITING_TURNS
    return calls, LikelyCall(assumptions.BARE_PROMPT, 1, whole.own.tokens / calls, reply / calls, turns)
