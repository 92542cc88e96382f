"""The order among a plan's lots, and what each may find made before it. A family is one node to those that need it."""

import heapq
from graphlib import CycleError, TopologicalSorter
from typing import NamedTuple

from tour.plan.families import may_write
from tour.schema import paths
from tour.schema.task import Lot


class _Made(NamedTuple):
    ids: frozenset[str]
    patterns: frozenset[str]


class LotOrder:
    def __init__(self, lots: list[Lot], groups: dict[str, list[str]]) -> None:
        self.lots = {lot.id: lot for lot in lots}
        self._needs: dict[str, list[str]] = {id: [] for id in (*self.lots, *groups)}
        for family, members in groups.items():
            self._needs[family] += members
        for lot in lots:
            self._needs[lot.id] += [need for need in lot.needs if need in self._needs]
        self._made_before: dict[tuple[str, ...], _Made] = {}  # by needs, which the members of a family share

    def __contains__(self, id: str) -> bool:
        return id in self._needs

    def cycle(self) -> list[str]:
        """The ids on one cycle; empty if there is none."""
        try:
            TopologicalSorter(self._needs).prepare()
        except CycleError as error:
            ids: list[str] = error.args[1]
            return ids[:-1]  # it ends where it began
        return []

    def in_order(self) -> list[Lot]:
        """Each after those that it needs, and otherwise as they were written."""
        place = {id: number for number, id in enumerate(self.lots)}
        sorter = TopologicalSorter(self._needs)
        sorter.prepare()
        ready: list[tuple[int, str]] = []
        ordered = []
        while sorter.is_active():
            for id in sorter.get_ready():
                heapq.heappush(ready, (place.get(id, -1), id))
            _, first = heapq.heappop(ready)
            sorter.done(first)
            if first in self.lots:
                ordered.append(self.lots[first])
        return ordered

    def are_ordered(self, one: Lot, other: Lot) -> bool:
        return one.id in self._before(tuple(other.needs)).ids or other.id in self._before(tuple(one.needs)).ids

    def may_be_made(self, pattern: str, before: Lot | None) -> bool:
        """Whether a lot that comes before this one may write such a path; with no lot, whether any may."""
        needs = tuple(before.needs) if before else tuple(self.lots)
        made = self._before(needs).patterns
        return pattern in made or any(paths.may_overlap(pattern, other) for other in made)

    def _before(self, needs: tuple[str, ...]) -> _Made:
        """`functools.cache` on a method would make a cycle, which keeps every lot of a discarded plan in memory."""
        if needs not in self._made_before:
            self._made_before[needs] = self._find_before(needs)
        return self._made_before[needs]

    def _find_before(self, needs: tuple[str, ...]) -> _Made:
        ids = {need for need in needs if need in self._needs}
        to_visit = list(ids)
        while to_visit:
            unseen = set(self._needs.get(to_visit.pop(), ())) - ids
            ids |= unseen
            to_visit += unseen
        lots = [self.lots[id] for id in ids if id in self.lots]
        return _Made(frozenset(ids), frozenset(pattern for lot in lots for pattern in may_write(lot)))
