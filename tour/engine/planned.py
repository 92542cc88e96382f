"""The graph that a run starts with: the plan's lots, a node for each family, and the merged result."""

from tour.engine.graph import Graph
from tour.engine.lots import LotState
from tour.schema.arguments import RunArguments
from tour.schema.criteria import Criterion
from tour.schema.events import Planned, Started
from tour.schema.status import LotKind
from tour.schema.task import DONE, Lot


def kind_of_lots(started: Started) -> LotKind:
    return LotKind.WRITTEN if started.task.lots else LotKind.PLANNED


def planned_graph(started: Started, planned: Planned) -> Graph:
    written = started.task.lots or planned.plan.lots
    nodes = nodes_of(planned.lots, planned.groups, written, kind_of_lots(started))
    merged = merged_result(started, nodes)
    return Graph([*nodes, merged] if merged else nodes)


def nodes_of(lots: list[Lot], groups: dict[str, list[str]], written: list[Lot], kind: LotKind) -> list[LotState]:
    family_of = {member: family for family, members in groups.items() for member in members}
    nodes = []
    for lot in lots:
        if lot.for_each:
            nodes.append(LotState(lot, LotKind.FAMILY, tuple(lot.needs), grows=True))
        else:
            nodes.append(LotState(lot, kind, tuple(lot.needs), owner=family_of.get(lot.id, "")))
    by_id = {lot.id: lot for lot in written}
    for family, members in groups.items():
        nodes.append(LotState(by_id[family], LotKind.FAMILY, needs=(), members=tuple(members)))
    return nodes


def _has_merged_check(started: Started, nodes: list[LotState]) -> bool:
    """The one lot of --solo has the whole task's criteria as its own."""
    if not isinstance(started.arguments, RunArguments) or started.arguments.solo:
        return False
    return bool(started.task.done) or any(node.lot.commands for node in nodes)


def merged_result(started: Started, nodes: list[LotState]) -> LotState | None:
    """Its criteria depend on what the lots deliver, so it gets them only when it expands."""
    if not _has_merged_check(started, nodes):
        return None
    lot = Lot(id=DONE, mission=started.task.goal, criteria=[Criterion(text=started.task.goal)])
    needs = tuple(node.id for node in nodes if not node.owner)
    return LotState(lot, LotKind.MERGE, needs, grows=True)
