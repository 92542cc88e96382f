"""A look at a family's sample, taken while none of its lots has anything else to do."""

from dataclasses import dataclass
from functools import cached_property
from itertools import takewhile

from tour.engine.lots import LotState
from tour.engine.sample import Sample
from tour.sampling.bound import Draws
from tour.sampling.rule import next_look, tolerated_items


@dataclass
class Look:
    sample: Sample
    members: list[LotState]
    tolerance: float

    @cached_property
    def screened(self) -> dict[str, str]:
        """The items that only the screen has passed, each with its lot."""
        return {item: lot.id for lot in self.members for item in screened_items(lot)}

    @property
    def is_ordered(self) -> bool:
        return self.screened.keys() <= set(self.sample.order)

    @cached_property
    def _population(self) -> list[str]:
        """An item that has left the screened ones in any other way than by being drawn is no part of it."""
        return [item for item in self.sample.order if item in self.screened or item in self.sample.findings]

    @cached_property
    def draws(self) -> Draws:
        """Only a complete start of the order counts, and a missing ruling counts as a rejection."""
        findings = self.sample.findings
        drawn = list(takewhile(findings.__contains__, self._population))
        rejected = [item for item in drawn if findings[item] != "passed"]
        return Draws(len(self._population), len(drawn), len(rejected))

    @cached_property
    def _known_wrong(self) -> int:
        """The items that stayed disputed, and those that were drawn and got no ruling."""
        without_ruling = self.screened.keys() & self.sample.findings.keys()
        return sum(map(_open_items, self.members)) + len(without_ruling)

    @property
    def most_wrong(self) -> int:
        return self._known_wrong + self.draws.most_unseen_faults

    @property
    def allowed(self) -> int:
        return tolerated_items(self.tolerance, sum(lot.items for lot in self.members))

    def next_items(self) -> dict[str, list[str]]:
        """Those to draw next, by lot. None are left once the bound is reached, or the verifier has seen them all."""
        start = self.draws.drawn
        more = next_look(self.draws, self.allowed - self._known_wrong)
        by_lot: dict[str, list[str]] = {}
        for item in self._population[start : start + more]:
            if item not in self.sample.findings:
                by_lot.setdefault(self.screened[item], []).append(item)
        return by_lot


def screened_items(lot: LotState) -> tuple[str, ...]:
    if lot.status == "blocked" or lot.outcome is None:
        return ()
    return lot.outcome.screened


def _open_items(lot: LotState) -> int:
    outcome = lot.outcome
    if lot.status == "blocked" or outcome is None:
        return lot.items
    if outcome.status in ("verified", "screened", "accepted"):
        return 0
    table = outcome.work.table
    if table is None:
        return lot.items
    unruled = {*table.fresh, *table.redone, *table.screened} - outcome.ruled.keys() - set(outcome.screened)
    return len(unruled | {dispute.item for dispute in outcome.disputes})
