"""The live graph of a run: lots can join it at any time, and a family is one node to those that need it.

It keeps one invariant: no lot has a status that rests on files which its ancestors no longer deliver.
"""

from collections.abc import Iterable, Iterator

import networkx as nx

from tour.engine.claims import Claims
from tour.engine.inputs import NO_WORK, Delivery
from tour.engine.lots import LotState
from tour.schema.criteria import Criterion
from tour.schema.members import Member
from tour.schema.status import DELIVERING, LotKind, LotStatus
from tour.schema.task import Lot

_LISTED = (LotKind.WRITTEN, LotKind.PLANNED, LotKind.REPAIR)


class Graph:
    def __init__(self, nodes: Iterable[LotState] = ()) -> None:
        self.nodes = {node.id: node for node in nodes}
        self.retired: dict[str, LotState] = {}  # lots that left the graph; their attempts wait for them to return
        self.claims = Claims()
        self._index()

    def _index(self) -> None:
        self.lots = {id: node for id, node in self.nodes.items() if node.kind in _LISTED}
        self.families = {id: node for id, node in self.nodes.items() if node.kind is LotKind.FAMILY}
        self.edges: nx.DiGraph[str] = nx.DiGraph()
        self.edges.add_nodes_from(self.nodes)
        for node in self.nodes.values():
            self.edges.add_edges_from((before, node.id) for before in node.needs + node.members)

    def __getitem__(self, id: str) -> LotState:
        return self.nodes[id]

    def dependents(self, node: LotState) -> Iterator[LotState]:
        return map(self.nodes.__getitem__, self.edges.successors(node.id))

    def are_ordered(self, one: str, other: str) -> bool:
        return nx.has_path(self.edges, one, other) or nx.has_path(self.edges, other, one)

    def is_ancestor(self, one: str, of: str) -> bool:
        return one != of and nx.has_path(self.edges, one, of)

    def lots_of(self, ids: Iterable[str]) -> Iterator[LotState]:
        """The lots that these ids stand for: a family stands for its members."""
        for node in map(self.nodes.__getitem__, ids):
            if node.kind is LotKind.FAMILY:
                yield from map(self.nodes.__getitem__, node.members)
            else:
                yield node

    def deliverers_of(self, ids: Iterable[str]) -> Iterator[LotState]:
        """Like `lots_of`, but a family that joins its members' replies stands for itself."""
        for id in ids:
            if self.nodes[id].joins:
                yield self.nodes[id]
            else:
                yield from self.lots_of([id])

    def deliverers(self) -> Iterator[LotState]:
        """All whose files are the run's deliverables, each after those that it needs."""
        for node in self.nodes.values():
            is_part = bool(node.owner) and self.nodes[node.owner].joins
            if node.joins or (node.kind in _LISTED and not is_part):
                yield node

    def set_members(self, owner: LotState, new: list[Member], kind: LotKind) -> None:
        """Put the new members just before their owner, in place of the members that it had."""
        ids = tuple(member.lot.id for member in new)
        for id in set(owner.members).difference(ids):
            self.set_status(self.nodes[id], "pending")
            self.retired[id] = self.nodes[id]
        members = [self._node_for(member, kind, owner) for member in new]
        replaced = set(owner.members)
        others = [node for node in self.nodes.values() if node.id not in replaced]
        place = others.index(owner)
        if owner.delivers:
            self.set_status(owner, "pending")
        self._reopen_dependents(owner)
        owner.members = ids
        self.nodes = {node.id: node for node in (*others[:place], *members, *others[place:])}
        self._index()

    def _node_for(self, member: Member, kind: LotKind, owner: LotState) -> LotState:
        lot = member.lot
        node = self.nodes.get(lot.id) or self.retired.pop(lot.id, None)
        if node is None:
            return LotState(lot, kind, tuple(lot.needs), owner=owner.id, piece=member.piece)
        node.needs = tuple(lot.needs)
        node.piece = member.piece
        node.delivery = None  # only its owner was built on it, and that is reopened too
        self.redefine(node, with_criteria(lot, node.added_criteria))
        return node

    def add(self, new: list[LotState], merged: LotState | None) -> None:
        """`merged` is the merged result that gathers them with all the others, in place of any that there was."""
        old = self.nodes.get(merged.id) if merged else None
        if old and merged:
            self.set_members(old, [], LotKind.REPAIR)
            self.set_status(old, "pending")
            del self.nodes[old.id]
            old.needs = merged.needs
            old.expansion = None
        self.nodes |= {node.id: node for node in (*new, old or merged) if node}
        self._index()

    def redefine(self, node: LotState, lot: Lot) -> None:
        """Its finished steps stay, and the life cycle finds which of them still hold."""
        if node.lot == lot:
            return
        self.set_status(node, "pending")
        node.lot = lot
        if node.attempts:
            node.attempts[-1].outcome = None

    def set_status(self, node: LotState, status: LotStatus, reason: str = "") -> None:
        delivered = node.delivers
        was_stuck = node.status in ("failed", "unverified")
        self._mark(node, status, reason)
        if delivered != node.delivers:
            self._reopen_dependents(node)
        elif was_stuck and status == "pending":
            self._unblock_dependents(node)
        if status != "pending":
            self.deliveries(node.needs + node.members)  # so that a change in any of them will find this node

    def _mark(self, node: LotState, status: LotStatus, reason: str = "") -> None:
        if node.delivers and status not in DELIVERING:
            self.claims.release(node.id)
        if status == "pending":
            node.is_passed_over = False
        node.status = status
        node.reason = reason
        node.has_ended = status != "pending"
        node.has_ever_ended = node.has_ever_ended or node.has_ended
        if node.delivers and node.kind is not LotKind.MERGE:
            self.claims.add(node.id, node.accepted)

    def _reopen_dependents(self, changed: LotState) -> None:
        """All that was built on `changed` is pending again. Its steps stay, so what still holds costs nothing."""
        to_visit = [changed]
        while to_visit:
            node = to_visit.pop()
            if node.delivery is None:  # nothing has been built on it
                continue
            node.delivery = None
            for dependent in self.dependents(node):
                if dependent.status != "blocked":  # that rests on a failure, not on files
                    self._mark(dependent, "pending")
                to_visit.append(dependent)

    def _unblock_dependents(self, retried: LotState) -> None:
        to_visit = [retried]
        while to_visit:
            for dependent in self.dependents(to_visit.pop()):
                is_failed_family = dependent.kind is LotKind.FAMILY and dependent.status == "failed"
                if dependent.status == "blocked" or is_failed_family:
                    self._mark(dependent, "pending")
                    to_visit.append(dependent)

    def deliveries(self, ids: tuple[str, ...]) -> tuple[Delivery, ...]:
        """What these nodes hand on now. Each keeps the same object until it or an ancestor changes."""
        to_build = [self.nodes[id] for id in ids if self.nodes[id].delivery is None]
        while to_build:
            node = to_build[-1]
            unbuilt = [self.nodes[id] for id in node.needs + node.members if self.nodes[id].delivery is None]
            if unbuilt:
                to_build += unbuilt
                continue
            to_build.pop()
            node.delivery = node.delivery or self._delivery_of(node)
        return self._built(ids)

    def _delivery_of(self, node: LotState) -> Delivery:
        work = node.outcome.work if node.accepted and node.outcome else NO_WORK
        is_joined = node.joins and node.delivers  # then its one file stands for its members' replies
        members = () if is_joined else self._built(node.members)
        return Delivery(node.lot, not node.delivers, work, self._built(node.needs), members)

    def _built(self, ids: tuple[str, ...]) -> tuple[Delivery, ...]:
        deliveries = (self.nodes[id].delivery for id in ids)
        return tuple(delivery for delivery in deliveries if delivery)


def with_criteria(lot: Lot, more: Iterable[Criterion]) -> Lot:
    new = [criterion for criterion in more if criterion not in lot.criteria]
    return lot.model_copy(update={"criteria": [*lot.criteria, *new]}) if new else lot
