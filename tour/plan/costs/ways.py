"""The cheaper ways to run a plan. Each is priced as the plan is, and offered only if it really saves."""

from collections.abc import Callable
from dataclasses import replace

from tour.plan.costs.bill import Bill
from tour.plan.costs.changes import CHANGES, Change
from tour.plan.costs.loads import Part
from tour.plan.costs.pricer import Pricer, total_of
from tour.plan.costs.workload import Workload
from tour.schema.estimate import CheaperWay
from tour.schema.grid import PLANNER_TIER
from tour.schema.task import DONE
from tour.schema.text import distinct, some

LEAST_SAVING = 0.01  # USD
LEAST_SHARE_SAVED = 0.05
MOST_NAMED_LOTS = 3

_Edit = Callable[[Part, Pricer], Change | None]


def cheaper_ways(workload: Workload, bills: list[Bill], pricer: Pricer) -> list[CheaperWay]:
    """The largest saving first, and last all those that go together. `bills` are those of the plan as it is."""
    if all(part.lot.tier == PLANNER_TIER for part in workload.parts):
        return []  # it is run to be compared with
    total = total_of(bills)
    ways = []
    edits = []
    for edit in CHANGES:
        edited, changes = _edited(bills, edit, pricer)
        if _is_worthwhile(total, total_of(edited)):
            edits.append(edit)
            ways.append(CheaperWay(choice=_choice(changes), saving=total - total_of(edited), catch=changes[0].catch))

    together = pricer
    bills_together = bills
    if not pricer.batch and _has_batches(pricer):
        batching = replace(pricer, batch=True)
        batched_bills = batching.bills(workload)
        batched = total_of(batched_bills)
        if _is_worthwhile(total, batched):
            together = batching
            bills_together = batched_bills
            ways.append(CheaperWay(choice="--batch", saving=total - batched, catch="each round can take a day"))

    ways.sort(key=lambda way: -way.saving)
    if len(ways) > 1:
        saving = total - _with_all(bills_together, edits, together)
        if saving >= ways[0].saving + LEAST_SAVING:
            ways.append(CheaperWay(choice="all of the above", saving=saving))
    return ways + _one_lot(workload, total, pricer)


def _edited(bills: list[Bill], edit: _Edit, pricer: Pricer) -> tuple[list[Bill], list[Change]]:
    """The bills with the edit made to each lot that it makes cheaper, and those changes."""
    edited = []
    changes = []
    for bill in bills:
        change = None if bill.part.lot.id == DONE else edit(bill.part, pricer)
        if change:
            new_bill = pricer.bill(change.part)
            if new_bill.total <= bill.total * (1 - LEAST_SHARE_SAVED) and bill.total:
                changes.append(change)
                bill = new_bill
        edited.append(bill)
    return edited, changes


def _with_all(bills: list[Bill], edits: list[_Edit], pricer: Pricer) -> float:
    for edit in edits:
        bills, _ = _edited(bills, edit, pricer)
    return total_of(bills)


def _choice(changes: list[Change]) -> str:
    choices = []
    for line in distinct(change.line for change in changes):
        ids = [change.part.lot.id for change in changes if change.line == line]
        choices.append(f"`{line}` on {some(ids, MOST_NAMED_LOTS)}")
    return "; ".join(choices)


def _one_lot(workload: Workload, total: float, pricer: Pricer) -> list[CheaperWay]:
    one_lot = pricer.as_one_lot(workload)
    if one_lot is None:
        return []
    price = total_of(pricer.bills(one_lot))
    if not _is_worthwhile(total, price):
        return []
    choice = f"all the work in one lot of `tier: {one_lot.parts[0].lot.tier}`"
    return [CheaperWay(choice=choice, saving=total - price, catch="the result is verified and retried as a whole")]


def _is_worthwhile(total: float, price: float) -> bool:
    return total - price >= max(LEAST_SAVING, total * LEAST_SHARE_SAVED)


def _has_batches(pricer: Pricer) -> bool:
    """A server of the user's own may have none."""
    models = pricer.grid.used_models().values()
    return all(model.provider == "anthropic" and not model.base_url for model in models)
