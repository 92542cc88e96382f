"""Which of the lots that are ready takes the next free slot. It does no I/O."""

import heapq

import networkx as nx

from tour.engine.graph import Graph
from tour.engine.lots import LotState


class ReadyQueue:
    """Begun work comes first. Then comes the longest remaining path, and then the order of the plan."""

    def __init__(self, graph: Graph) -> None:
        self._graph = graph
        self._heap: list[tuple[bool, tuple[int, int], str]] = []
        self._ranks = _ranks(graph)

    def __bool__(self) -> bool:
        return bool(self._heap)

    def add(self, lot: LotState, *, is_begun: bool) -> None:
        heapq.heappush(self._heap, (not is_begun, self._ranks[lot.id], lot.id))

    def peek(self) -> LotState:
        _, _, id = self._heap[0]
        return self._graph[id]

    def pop(self) -> LotState:
        _, _, id = heapq.heappop(self._heap)
        return self._graph[id]

    def rank_again(self) -> None:
        """After the graph has changed."""
        self._ranks = _ranks(self._graph)
        self._heap = sorted((is_new, self._ranks[id], id) for is_new, _, id in self._heap)


def _ranks(graph: Graph) -> dict[str, tuple[int, int]]:
    """The smallest goes first."""
    path_length: dict[str, int] = {}
    for id in reversed(list(nx.topological_sort(graph.edges))):
        path_length[id] = max(map(path_length.__getitem__, graph.edges.successors(id)), default=0)
        node = graph[id]
        is_known_family = id in graph.families and node.members
        if not is_known_family:  # its members are counted, each on its own path
            path_length[id] += 1
    return {id: (-path_length[id], place) for place, id in enumerate(graph.nodes)}
