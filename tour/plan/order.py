"""The order among a plan's lots, and what each may find made before it. A family is one node to those that need it."""

from functools import cache
from typing import NamedTuple

import networkx as nx

from tour.plan.families import may_write
from tour.schema import paths
from tour.schema.task import Lot


class _Made(NamedTuple):
    ids: frozenset[str]
    patterns: frozenset[str]


class LotOrder:
    def __init__(self, lots: list[Lot], groups: dict[str, list[str]]) -> None:
        self.lots = {lot.id: lot for lot in lots}
        self._graph: nx.DiGraph[str] = nx.DiGraph()
        self._graph.add_nodes_from([*self.lots, *groups])
        for family, members in groups.items():
            self._graph.add_edges_from((member, family) for member in members)
        for lot in lots:
            self._graph.add_edges_from((need, lot.id) for need in lot.needs if need in self._graph)
        self._before = cache(self._find_before)  # by needs, which the members of a family share

    def __contains__(self, id: str) -> bool:
        return id in self._graph

    def cycle(self) -> list[str]:
        """The ids on one cycle; empty if there is none."""
        if nx.is_directed_acyclic_graph(self._graph):
            return []
        return [edge[0] for edge in nx.find_cycle(self._graph)]

    def in_order(self) -> list[Lot]:
        """Each after those that it needs, and otherwise as they were written."""
        place = {id: number for number, id in enumerate(self.lots)}
        ids = nx.lexicographical_topological_sort(self._graph, lambda id: place.get(id, -1))
        return [self.lots[id] for id in ids if id in self.lots]

    def are_ordered(self, one: Lot, other: Lot) -> bool:
        return one.id in self._before(tuple(other.needs)).ids or other.id in self._before(tuple(one.needs)).ids

    def may_be_made(self, pattern: str, before: Lot | None) -> bool:
        """Whether a lot that comes before this one may write such a path; with no lot, whether any may."""
        needs = tuple(before.needs) if before else tuple(self.lots)
        made = self._before(needs).patterns
        return pattern in made or any(paths.may_overlap(pattern, other) for other in made)

    def _find_before(self, needs: tuple[str, ...]) -> _Made:
        ids = {need for need in needs if need in self._graph}
        to_visit = list(ids)
        while to_visit:
            unseen = set(self._graph.predecessors(to_visit.pop())) - ids
            ids |= unseen
            to_visit += unseen
        lots = [self.lots[id] for id in ids if id in self.lots]
        return _Made(frozenset(ids), frozenset(pattern for lot in lots for pattern in may_write(lot)))
