"""Turns the planner's reply into a plan, or finds all its faults at once.

The rules of CheckedPlan bind every plan. Those here bind only the planner, and not a user who writes lots.
"""

from collections.abc import Callable, Collection, Iterator

from tour.llm.structured import FaultyReply
from tour.plan.rules import CheckedPlan
from tour.plan.wire import PlanReply, with_hint, without_blanks
from tour.schema.events import Plan
from tour.schema.grid import PLANNER_TIER
from tour.schema.task import Lot

MAX_PLANNED_LOTS = 50  # before for_each
MAX_CRITERIA = 4
_IN_WORDS = ("none", "one", "two")

CheckLots = Callable[[list[Lot]], CheckedPlan]


def accept_plan(reply: PlanReply, tool_names: Collection[str], check: CheckLots) -> Plan:
    """Raises FaultyReply if the plan cannot be used."""
    lots = []
    faults = []
    for planned in reply.lots[:MAX_PLANNED_LOTS]:
        try:
            lot = planned.as_lot()
        except FaultyReply as faulty:
            faults.extend(faulty.faults)
            continue
        lots.append(lot)
        faults.extend(_faults_of(lot, tool_names))

    if not 1 <= len(reply.lots) <= MAX_PLANNED_LOTS:
        faults.append(
            f"the plan has {len(reply.lots)} lots; give 1 to {MAX_PLANNED_LOTS} (use for_each), and no questions"
        )
    for fault in check(lots).faults:
        faults.append(with_hint(fault.message, fault.hint))
    if faults:
        raise FaultyReply(faults)
    return Plan(lots=lots, assumptions=without_blanks(reply.assumptions), risks=without_blanks(reply.risks))


def _faults_of(lot: Lot, tool_names: Collection[str]) -> Iterator[str]:
    least = _least_criteria(lot)
    if not least <= len(lot.criteria) <= MAX_CRITERIA:
        yield f'lot "{lot.id}" has {len(lot.criteria)} criteria; give {_IN_WORDS[least]} to four'
    if lot.tier == PLANNER_TIER:
        yield f'lot "{lot.id}": unknown tier "{lot.tier}"'
    for tool in lot.tools:
        if tool not in tool_names:
            yield f'lot "{lot.id}": unknown tool "{tool}"'


def _least_criteria(lot: Lot) -> int:
    """A table's columns are what it is verified against, and a script cannot do more or less well."""
    if lot.columns:
        return 0
    return 1 if lot.script else 2
