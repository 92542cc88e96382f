"""Which part of the graph --only asks for. A pilot narrows what is done, never what is reported of finished lots."""

from collections.abc import Iterable

import networkx as nx

from tour.engine.graph import Graph
from tour.engine.lots import LotState
from tour.engine.state import State
from tour.plan.families import check_only, member_prefix
from tour.schema.status import LotKind


def selected(state: State) -> set[str]:
    """The nodes that may take steps: those named, all that they need, and what only gathers other lots."""
    graph = state.graph
    if not state.settings.only:
        return set(graph.nodes)
    named = [name for name in state.settings.only if name in graph.nodes]
    to_expand = [family for name in state.settings.only for family in _families_of(name, graph)]
    for family in to_expand:
        named += family.needs
    ids = set(named).union(*(nx.ancestors(graph.edges, name) for name in named))
    ids.update(family.id for family in to_expand)
    ids.update(node.id for node in graph.nodes.values() if _only_gathers(node))
    return ids


def _families_of(name: str, graph: Graph) -> list[LotState]:
    """The families that expand during the run, and of which `name` is or may become a member."""
    return [family for id, family in graph.families.items() if family.grows and name.startswith(member_prefix(id))]


def _only_gathers(node: LotState) -> bool:
    if node.kind is LotKind.FAMILY:
        return not node.grows or node.expansion is not None
    return node.kind in (LotKind.MERGE, LotKind.REPAIR)


def left_out(state: State) -> list[str]:
    """The lots, and the families not yet expanded, that are still to do and that this run is not to do."""
    if not state.settings.only:
        return []
    chosen = selected(state)
    return [id for id, node in state.graph.nodes.items() if id not in chosen and node.status == "pending"]


def is_pilot(state: State) -> bool:
    return bool(left_out(state))


def lots_in_scope(state: State) -> list[LotState]:
    """Those that the run's outcome and reports are about."""
    outside = set(left_out(state))
    return [lot for id, lot in state.lots.items() if id not in outside or lot.has_ever_ended]


def is_delivered(state: State) -> bool:
    """Whether all that the run was to do has ended well. What gathers lots that a pilot left out stays pending."""
    outside = set(left_out(state))
    for id, node in state.graph.nodes.items():
        is_excused = id in outside or (bool(outside) and _only_gathers(node) and node.status == "pending")
        if not node.delivers and not is_excused:
            return False
    return True


def check_only_in(only: Iterable[str], graph: Graph) -> None:
    growing = [id for id, family in graph.families.items() if family.grows and not family.expansion]
    check_only(only, [*graph.families, *graph.lots], growing)
