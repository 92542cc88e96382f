"""What a plan is likely to cost if each lot passes at its first attempt. A guide, never a limit."""

from collections.abc import Mapping

from tour.plan.costs.loads import Remaining
from tour.plan.costs.pricer import Pricer, total_of
from tour.plan.costs.waiting import expected_rounds
from tour.plan.costs.ways import cheaper_ways
from tour.plan.costs.workload import measure
from tour.plan.rules import CheckedPlan
from tour.schema.estimate import Estimate, FamilySize
from tour.schema.text import count, usd


def estimate(
    plan: CheckedPlan,
    planning_cost: float,
    *,
    budget: float,
    batch: bool = False,
    remaining: Mapping[str, Remaining] | None = None,
) -> Estimate:
    """`remaining` has the lots that --reuse spares something."""
    workload = measure(plan, remaining or {})
    pricer = Pricer(plan.task, plan.grid, batch)
    bills = pricer.bills(workload)
    by_role = {"planner": planning_cost, "worker": 0.0, "verifier": 0.0}
    by_lot: dict[str, float] = {}
    sizes = {}
    for bill in bills:
        for role, cost in bill.by_role.items():
            by_role[role] = by_role.get(role, 0) + cost
        by_lot |= bill.by_lot
        part = bill.part
        if part.lot.id in plan.previews:  # until it expands, the family stands for its lots
            by_lot[part.lot.id] = bill.total
        if part.lot.for_each:
            sizes[part.lot.id] = FamilySize(lots=len(part.loads), items=sum(load.items for load in part.loads))
    return Estimate(
        by_role=by_role,
        by_lot=by_lot,
        top_model_alone=pricer.top_model_alone(workload),
        sizes=sizes,
        unknown=workload.unknown,
        ways=cheaper_ways(workload, bills, pricer),
        is_batched=batch,
        rounds=expected_rounds(bills, budget, planning_cost) if batch else None,
        is_partly_reused=bool(remaining),
    )


def price_advice(plan: CheckedPlan) -> str:
    """What the planner is told of a plan that is dearer than one verified lot. Empty for any other."""
    workload = measure(plan, {})
    pricer = Pricer(plan.task, plan.grid)
    one_lot = pricer.as_one_lot(workload)
    if one_lot is None:
        return ""
    price = total_of(pricer.bills(workload))
    one_lot_price = total_of(pricer.bills(one_lot))
    if price <= one_lot_price:
        return ""
    lots = count(sum(len(part.loads) for part in workload.parts), "lot")
    return (
        f"this plan, which makes {lots}, is estimated at {usd(price)}, and the same task as one verified lot on "
        f"{one_lot.parts[0].lot.tier} at {usd(one_lot_price)}: make it one lot, or make its pieces larger. "
        "Send the plan unchanged if the result needs this cut, or the user asked for it"
    )
