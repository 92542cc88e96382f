"""Prices parts of a plan, and the two things that a plan is set against: the top model alone, and one verified lot."""

from dataclasses import dataclass, replace

from tour.llm.prompts import PromptBudget
from tour.plan.costs import assumptions
from tour.plan.costs.bill import Bill
from tour.plan.costs.calls import calls_alone
from tour.plan.costs.loads import Part
from tour.plan.costs.workload import Workload
from tour.schema.criteria import Criterion
from tour.schema.grid import Grid
from tour.schema.task import Lot, Task


@dataclass(frozen=True)
class Pricer:
    task: Task
    grid: Grid
    batch: bool = False

    def bill(self, part: Part) -> Bill:
        return Bill(part, self.task, self.grid, batch=self.batch)

    def bills(self, workload: Workload) -> list[Bill]:
        parts = list(workload.parts)
        if workload.merged:
            parts.append(workload.merged)
        return [self.bill(part) for part in parts]

    def top_model_alone(self, workload: Workload) -> float:
        edits = any(part.lot.writes for part in workload.parts)
        calls, average = calls_alone(workload.whole, edits=edits)
        return calls * average.cost_on(self.grid.models[self.grid.planner.model])

    def as_one_lot(self, workload: Workload) -> Workload | None:
        """The same task as one verified lot. None if it is that already, or if one lot could not do it."""
        if workload.unknown or sum(len(part.loads) for part in workload.parts) < 2:
            return None
        lots = [part.lot for part in workload.parts]
        lot = Lot(
            id="whole",
            mission=self.task.goal,
            tier=self._highest_tier(lots),
            writes=[pattern for lot in lots for pattern in lot.writes][:1],  # all that matters is that it edits
            web=any(lot.web for lot in lots),
            tools=[tool for lot in lots for tool in lot.tools],
            criteria=[Criterion(text=self.task.goal)],
        )
        if not self._fits_one_lot(workload, lot.tier):
            return None
        return replace(workload, parts=[Part(lot, [workload.whole])])

    def _highest_tier(self, lots: list[Lot]) -> str:
        """One lot must do the hardest part too."""
        tiers = {lot.tier for lot in lots if not lot.script}
        known = [tier for tier in self.grid.tier_names if tier in tiers]
        return known[-1] if known else self.grid.default

    def _fits_one_lot(self, workload: Workload, tier: str) -> bool:
        """Its worker and its verifier must be shown all the sources, and one reply must hold the result."""
        whole = workload.whole
        worker = self.grid.models[self.grid.worker_of(tier).model]
        verifier = self.grid.models[self.grid.verifier_of(tier).model]
        most_shown = PromptBudget.for_window(min(worker.context, verifier.context)).tokens_left
        if whole.own.tokens + whole.written > most_shown:
            return False
        return whole.written <= worker.max_output and whole.decisions <= assumptions.ONE_LOT_DECISIONS


def total_of(bills: list[Bill]) -> float:
    return sum(bill.total for bill in bills)
