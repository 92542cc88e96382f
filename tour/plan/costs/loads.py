"""A plan as plain numbers: how much each lot reads, decides and writes. Prices come later, from these alone."""

import math
from collections.abc import Iterable
from dataclasses import dataclass

from tour.plan.costs import assumptions
from tour.plan.costs.sizes import NO_SIZE, Size
from tour.schema.criteria import Criterion
from tour.schema.task import Lot


@dataclass(frozen=True, slots=True)
class Remaining:
    """The share of a lot that --reuse leaves to do. Only a table's lot can be partly done."""

    work: float = 1
    verification: float = 1


ALL = Remaining()


@dataclass(frozen=True, slots=True)
class Load:
    """Of one lot."""

    id: str
    own: Size  # the sources that no other lot has
    written: float  # tokens
    decisions: int = 0
    cells: int = 0  # the decisions on which a verifier rules one by one
    shared: Size = NO_SIZE
    sharers: int = 1  # the lots whose prompts begin with the same shared sources
    items: int = 1
    file: str = ""  # the one that it has a piece of
    in_excerpts: bool = False
    remaining: Remaining = ALL

    @property
    def sources(self) -> Size:
        return self.own + self.shared


@dataclass(frozen=True)
class Part:
    """One entry of a plan: a single lot, or a family with a load for each of its lots."""

    lot: Lot
    loads: list[Load]
    has_worker: bool = True
    needs: tuple[str, ...] = ()  # other parts

    @property
    def items(self) -> int:
        """As a sample counts them."""
        if self.lot.columns:
            return sum(load.items for load in self.loads)
        return len(self.loads)


@dataclass(frozen=True, slots=True)
class WordLimits:
    least: float = 0
    most: float = math.inf

    @classmethod
    def of(cls, criteria: Iterable[Criterion]) -> "WordLimits":
        least = 0.0
        most = math.inf
        for criterion in criteria:
            least = max(least, criterion.min_words or 0)
            most = min(most, criterion.max_words or math.inf)
        return cls(least, most)

    def decisions_on(self, items: int) -> int:
        """A reply cannot speak of more items than it has words."""
        return int(min(items, self.most))

    def deliverable(self, source_tokens: float, items: int) -> float:
        """The tokens of a result that is no table. It grows with the sources, so the parts add up to the whole."""
        usual = assumptions.DELIVERABLE + assumptions.DELIVERABLE_SHARE * source_tokens + assumptions.VALUE * items
        at_least = max(usual, self.least * assumptions.TOKENS_PER_WORD)
        return min(at_least, self.most * assumptions.TOKENS_PER_WORD)


def cell_tokens(table: Lot) -> int:
    """A value, and its quote unless the item is a row."""
    if table.split and table.split.rows:
        return assumptions.VALUE
    return assumptions.VALUE + assumptions.QUOTE
