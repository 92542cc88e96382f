"""Works out what a lot starts from, given the state of the others."""

from collections import Counter

import networkx as nx

from tour.engine.state import State
from tour.files.workspace import Files
from tour.plan.rules import graph_of
from tour.schema.attempt import Attempt, Job
from tour.schema.task import REPAIR, Lot

SMALL_SNAPSHOT = 40_000  # bytes
SHARED_SNAPSHOT = 150_000  # if several lots work from it, the cache makes it cheaper shown than read


class Jobs:
    def __init__(self, state: State, snapshot: Files) -> None:
        self.state = state
        lots = [each.lot for each in state.lots.values()]
        self._task = state.started.task.model_copy(update={"lots": []})
        self._graph = graph_of(lots)
        self._order = {lot.id: at for at, lot in enumerate(lots)}
        self._readers = Counter(material for lot in lots for material in lot.materials)
        most = SHARED_SNAPSHOT if sum(not lot.materials and not lot.needs for lot in lots) > 1 else SMALL_SNAPSHOT
        small = len(snapshot) <= 20 and sum(entry.size for entry in snapshot.values()) <= most
        self._small_snapshot = tuple(snapshot) if small else ()

    def ancestors(self, lot: Lot) -> list[str]:
        if lot.id == REPAIR:
            return lot.needs
        return sorted(nx.ancestors(self._graph, lot.id), key=self._order.__getitem__) if lot.needs else []

    def first(self, lot: Lot) -> Job:
        """The job of the lot's first attempt, still without its key."""
        lots = self.state.lots
        inherited = {path: entry for id in self.ancestors(lot) for path, entry in lots[id].accepted.items()}
        handed = {path: need for need in lot.needs for path in lots[need].accepted if inherited[path]}
        common = [each for each in lot.materials if self._readers[each] > 1]
        common += [path for path, need in handed.items() if self._graph.out_degree(need) > 1]
        return Job(
            key="",
            task=self._task,
            lot=lot,
            attempt=Attempt(1, lot.tier),
            snapshot=self.state.started.snapshot,
            inherited=inherited,
            handed=tuple(handed),
            gaps=tuple(need for need in lot.needs if lots[need].status != "verified"),
            # A lot that names no materials works from the task's.
            shared=tuple(sorted(common)) if lot.materials or lot.needs else self._small_snapshot,
        )
