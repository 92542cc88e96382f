"""A run as a person reads it: a family is one line, however many lots it has."""

from collections import Counter
from dataclasses import dataclass

from tour.engine import pilot
from tour.engine.lots import LotState
from tour.engine.state import State
from tour.report.statuses import LOT_STATUSES
from tour.schema.estimate import Estimate, FamilySize
from tour.schema.status import LotKind
from tour.schema.text import distinct


@dataclass
class Line:
    node: LotState  # a lot, or a family
    lots: list[LotState]  # those that it stands for, without any that a pilot left out

    @property
    def is_family(self) -> bool:
        return self.node.kind is LotKind.FAMILY


def lines(state: State) -> list[Line]:
    """In the order of the graph, where a family stands at its first lot."""
    in_scope = set(pilot.lots_in_scope(state))
    left_out = set(pilot.left_out(state))
    by_id: dict[str, Line] = {}
    for node in state.graph.nodes.values():
        if node in in_scope:
            head = family_of(node, state) or node
            by_id.setdefault(head.id, Line(head, [])).lots.append(node)
        elif node.kind is LotKind.FAMILY and not node.members and node.id not in left_out:
            by_id[node.id] = Line(node, [])
    return list(by_id.values())


def with_plain_families_unfolded(folded: list[Line]) -> list[Line]:
    """A family that does not grow is only a short way to write ordinary lots."""
    unfolded = []
    for line in folded:
        if line.node.grows:
            unfolded.append(line)
        else:
            unfolded += [Line(lot, [lot]) for lot in line.lots]
    return unfolded


def families_in_scope(state: State) -> list[LotState]:
    return [line.node for line in lines(state) if line.is_family]


def family_of(lot: LotState, state: State) -> LotState | None:
    return state.graph.families.get(lot.owner)


def needs_of(line: Line, state: State) -> list[str]:
    """The other lines that it needs."""
    needs = distinct(need for lot in (line.node, *line.lots) for need in lot.needs)
    heads = []
    for need in needs:
        node = state.graph[need]
        head = family_of(node, state) or node
        if head is not line.node:
            heads.append(head.id)
    return distinct(heads)


def count_statuses(lots: list[LotState]) -> dict[str, int]:
    counts = Counter(lot.status for lot in lots)
    return {status: counts[status] for status in LOT_STATUSES if counts[status]}


def with_sizes(estimate: Estimate, groups: dict[str, list[str]]) -> Estimate:
    """A run of an earlier release recorded no sizes for its families."""
    sizes = {family: FamilySize(lots=len(members), items=len(members)) for family, members in groups.items()}
    return estimate.model_copy(update={"sizes": sizes | estimate.sizes})
