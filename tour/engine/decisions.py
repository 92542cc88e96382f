"""What the state knows of the user's decisions, and which files they have put out of the models' reach."""

from dataclasses import dataclass, field

from tour.engine.graph import Graph
from tour.engine.lots import AttemptRecord, LotState
from tour.schema.attempt import Changes
from tour.schema.decisions import Decision
from tour.schema.status import LotKind
from tour.schema.task import Lot


@dataclass
class DecisionRecord:
    number: int  # from 1
    time: float
    decision: Decision
    judged: dict[str, AttemptRecord]  # the attempt that each lot concerned had last made
    delivered_before: Changes
    taken: Changes  # the user's edits in the run's folder, by their paths there
    planned_lots: list[str] | None = None  # for a revision of the whole run, once the planner has picked them

    @property
    def awaits_planner(self) -> bool:
        return not self.decision.lot and self.planned_lots is None


@dataclass(frozen=True)
class _Ownership:
    lot: str
    number: int  # of the decision; 0 if it came from the run that is reused


@dataclass
class Decisions:
    records: list[DecisionRecord] = field(default_factory=list)
    added_lots: list[Lot] = field(default_factory=list)  # by revisions, as the planner wrote them
    added_costs: dict[str, float] = field(default_factory=dict)
    _owners: dict[str, _Ownership] = field(default_factory=dict)  # of each path whose bytes are the user's own

    def note_own_files(self, lot: LotState, paths: tuple[str, ...]) -> None:
        self._owners = {path: owner for path, owner in self._owners.items() if owner.lot != lot.id}
        self._owners |= dict.fromkeys(paths, _Ownership(lot.id, lot.last_decision))

    def own_files_of(self, lot: LotState) -> list[str]:
        return [path for path, owner in self._owners.items() if owner.lot == lot.id]

    def kept_from(self, lot: LotState, graph: Graph) -> list[str]:
        """The files that this lot must leave alone. Only a later decision about the lot itself lifts that.

        A draft that the user accepted may still be reworked as the plan says, but never by the repair.
        """
        if lot.kind is LotKind.REPAIR and not lot.last_decision:
            return accepted_files(graph)
        kept = []
        for path, owner in self._owners.items():
            is_later_lot = owner.lot in graph.nodes and graph.is_ancestor(owner.lot, of=lot.id)
            if is_later_lot and owner.number >= lot.last_decision:
                kept.append(path)
        return kept


def accepted_files(graph: Graph) -> list[str]:
    """The deliverables that are as they are because the user said so."""
    last_writers = {path: lot for lot in graph.deliverers() for path in lot.accepted}
    return [path for path, lot in last_writers.items() if lot.acceptance or has_decided_cells(lot, graph)]


def has_decided_cells(lot: LotState, graph: Graph) -> bool:
    """For a table, or one of its lots."""
    works = (member.last_work for member in graph.lots_of([lot.id]))
    return bool(lot.lot.columns) and any(work and work.table and work.table.decided for work in works)
