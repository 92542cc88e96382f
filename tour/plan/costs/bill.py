"""What one part of a plan costs, by role and by lot."""

from collections import defaultdict

from tour.plan.costs import assumptions
from tour.plan.costs.calls import LikelyCall, LotCalls
from tour.plan.costs.loads import Load, Part
from tour.sampling.rule import clean_sample_size, is_sampled, tolerance_of
from tour.schema.grid import Grid, Route
from tour.schema.members import TRIAL_LOTS
from tour.schema.task import Task


class Bill:
    """If every lot passes at its first attempt."""

    def __init__(self, part: Part, task: Task, grid: Grid, *, batch: bool) -> None:
        self.part = part
        self.by_role: dict[str, float] = defaultdict(float)
        self.by_lot = {load.id: 0.0 for load in part.loads}
        self._grid = grid
        self._calls = LotCalls(part.lot)
        self._batched: set[str] = set()
        if batch and part.lot.can_wait:
            on_trial = TRIAL_LOTS if part.lot.split else 0
            self._batched = {load.id for load in part.loads[on_trial:]}

        if part.has_worker:
            self._add_work()
        if task.needs_verifier(part.lot):
            self._add_verification(task)

    @property
    def total(self) -> float:
        return sum(self.by_role.values())

    def _add_work(self) -> None:
        worker = self._grid.worker_of(self.part.lot.tier)
        for load in self.part.loads:
            if load.remaining.work:
                self._charge("worker", load, self._cost(worker, self._calls.work(load)))

    def _add_verification(self, task: Task) -> None:
        lot = self.part.lot
        loads = [load for load in self.part.loads if load.remaining.verification]
        for load in filter(self._calls.is_scouted, loads):
            self._charge("scout", load, self._cost(self._grid.scout_route, self._calls.scouting(load)))

        is_by_sample = bool(lot.for_each) and is_sampled(lot, task, self.part.items)
        share = 1.0
        if is_by_sample:
            for load in loads:
                self._charge("screen", load, self._cost(self._grid.screen_route, self._calls.whole_verification(load)))
            share = _sampled_share(self.part.items, tolerance_of(lot, task))

        verifier = self._grid.verifier_of(lot.tier)
        pooled = []
        for load in loads:
            if lot.columns and (is_by_sample or load.in_excerpts):
                pooled.append(load)
            else:
                cost = share * self._cost(verifier, self._calls.verification(load))
                self._charge("verifier", load, cost, is_direct=is_by_sample)
        if pooled:
            calls, average = self._calls.pooled(pooled, share)
            cost_of_an_item = calls * self._cost(verifier, average) / sum(load.items for load in pooled)
            for load in pooled:
                self._charge("verifier", load, cost_of_an_item * load.items, is_direct=is_by_sample)

    def _cost(self, route: Route, call: LikelyCall) -> float:
        return call.cost_on(self._grid.models[route.model])

    def _charge(self, role: str, load: Load, cost: float, *, is_direct: bool = False) -> None:
        if load.id in self._batched and not is_direct:
            cost *= assumptions.BATCH_PRICE
        self.by_role[role] += cost
        self.by_lot[load.id] += cost


def _sampled_share(items: int, tolerance: float) -> float:
    """Of the items, those that the verifier sees: the sample, and what the screen disputes."""
    sample = assumptions.SAMPLE_GROWTH * clean_sample_size(items, tolerance)
    return min(1, sample / items + assumptions.SCREEN_DISPUTES)
