"""What going on with a run is expected to cost, so that the user can be asked first."""

from dataclasses import dataclass

import networkx as nx

from tour.decide.naming import find_lot
from tour.decide.requests import ChangeRequest, DecisionRequest
from tour.engine.lots import LotState
from tour.engine.state import State
from tour.schema.status import LotKind


@dataclass(frozen=True)
class Price:
    usd: float  # without retries
    lots: list[str]  # those that may call a model; if there are none, going on is free


def price_of(request: DecisionRequest | None, state: State, *, retry_failed: bool = False) -> Price:
    """None stands for a plain resume. Every lot that may turn out stale is counted. Raises InputError."""
    lots = {lot.id for lot in state.lots.values() if lot.status in ("pending", "unverified")}
    lots |= {id for id, family in state.graph.families.items() if family.status == "pending" and not family.members}
    if retry_failed:
        lots |= {id for id, lot in state.graph.nodes.items() if lot.status in ("failed", "blocked")}
        lots = {id for id in lots if _calls_a_model(state.graph[id])}
    if request is None:
        return _priced(lots, state)
    if isinstance(request, ChangeRequest) and not request.lot:
        everything = _priced(set(state.lots), state)
        return Price(everything.usd + state.spending.cost_of("planner"), everything.lots)

    named = find_lot(request.lot, state)
    own = list(state.graph.lots_of([named.id]))
    lots |= {id for id in nx.descendants(state.graph.edges, named.id) if _calls_a_model(state.graph[id])}
    if not isinstance(request, ChangeRequest):
        is_whole = not named.lot.columns
        return _priced(lots - {lot.id for lot in own if is_whole and lot.last_work}, state)
    if request.cell:
        own = own[:1]  # a cell costs at most what a lot does
    return _priced(lots | {lot.id for lot in own}, state)


def _calls_a_model(lot: LotState) -> bool:
    if lot.kind is LotKind.MERGE:
        return bool(lot.lot.judged)
    return lot.kind is not LotKind.FAMILY or not lot.members


def _priced(ids: set[str], state: State) -> Price:
    """A lot that no estimate knows, such as the merged result, is taken to cost what it did before."""
    lots = [lot for id, lot in state.graph.nodes.items() if id in ids]
    return Price(sum(state.estimate_of(lot.id) or lot.cost for lot in lots), [lot.id for lot in lots])
