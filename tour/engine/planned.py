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
    written = {lot.id: lot for lot in started.task.lots or planned.plan.lots}
    family_of = {member: family for family, members in planned.groups.items() for member in members}
    nodes = []
    for lot in planned.lots:
        if lot.for_each:
            nodes.append(LotState(lot, LotKind.FAMILY, tuple(lot.needs), grows=True))
        else:
            nodes.append(LotState(lot, kind_of_lots(started), tuple(lot.needs), owner=family_of.get(lot.id, "")))
    for family, members in planned.groups.items():
        nodes.append(LotState(written[family], LotKind.FAMILY, needs=(), members=tuple(members)))
    if _has_merged_check(started, planned):
        nodes.append(_merged_result(started, nodes))
    return Graph(nodes)


def _has_merged_check(started: Started, planned: Planned) -> bool:
    """The one lot of --solo has the whole task's criteria as its own."""
    if not isinstance(started.arguments, RunArguments) or started.arguments.solo:
        return False
    return bool(started.task.done) or any(lot.commands for lot in planned.lots)


def _merged_result(started: Started, nodes: list[LotState]) -> LotState:
    """Its criteria depend on what the lots deliver, so it gets them only when it expands."""
    lot = Lot(id=DONE, mission=started.task.goal, criteria=[Criterion(text=started.task.goal)])
    needs = tuple(node.id for node in nodes if not node.owner)
    return LotState(lot, LotKind.MERGE, needs, grows=True)
