"""What one part of a plan costs, by role and by lot, and which of its calls wait for batches."""

from collections import defaultdict
from dataclasses import dataclass

from tour.llm.pricing import BATCH_SHARE
from tour.llm.room import least_room
from tour.plan.costs import assumptions
from tour.plan.costs.calls import LikelyCall, LotCalls
from tour.plan.costs.loads import Load, Part
from tour.sampling.rule import clean_sample_size, is_sampled, tolerance_of
from tour.schema.grid import Grid, Model
from tour.schema.members import TRIAL_LOTS
from tour.schema.task import Task


@dataclass
class Wave:
    """The batched calls of one role that are ready together."""

    calls: float = 0
    cost: float = 0
    reserved: float = 0  # by all of them


class Bill:
    """If every lot passes at its first attempt."""

    def __init__(self, part: Part, task: Task, grid: Grid, *, batch: bool) -> None:
        self.part = part
        self.by_role: dict[str, float] = defaultdict(float)
        self.by_lot = {load.id: 0.0 for load in part.loads}
        # By role, in the order of their calls.
        self.trial_waves: dict[str, Wave] = defaultdict(Wave)
        self.waves: dict[str, Wave] = defaultdict(Wave)

        lot = part.lot
        self._calls = LotCalls(lot)
        self._can_wait = batch and lot.can_wait
        self._on_trial: set[str] = set()
        if lot.split or lot.columns:
            self._on_trial = {load.id for load in part.loads[:TRIAL_LOTS]}
        self._models = {
            "worker": grid.models[grid.worker_of(lot.tier).model],
            "scout": grid.models[grid.scout_route.model],
            "screen": grid.models[grid.screen_route.model],
            "verifier": grid.models[grid.verifier_of(lot.tier).model],
        }

        if part.has_worker:
            self._add_work()
        if task.needs_verifier(lot):
            self._add_verification(task)

    @property
    def total(self) -> float:
        return sum(self.by_role.values())

    def _add_work(self) -> None:
        for load in self.part.loads:
            if load.remaining.work:
                self._charge("worker", load, self._calls.work(load))

    def _add_verification(self, task: Task) -> None:
        lot = self.part.lot
        loads = [load for load in self.part.loads if load.remaining.verification]
        for load in filter(self._calls.is_scouted, loads):
            self._charge("scout", load, self._calls.scouting(load))

        is_by_sample = bool(lot.for_each) and is_sampled(lot, task, self.part.items)
        share = 1.0
        if is_by_sample:
            for load in loads:
                self._charge("screen", load, self._calls.whole_verification(load))
            share = _sampled_share(self.part.items, tolerance_of(lot, task))

        pooled = []
        for load in loads:
            if lot.columns and (is_by_sample or load.in_excerpts):
                pooled.append(load)
            else:
                self._charge("verifier", load, self._calls.verification(load), share, is_direct=is_by_sample)
        if pooled:
            calls, average = self._calls.pooled(pooled, share)
            calls_per_item = calls / sum(load.items for load in pooled)
            for load in pooled:
                self._charge("verifier", load, average, calls_per_item * load.items, is_direct=is_by_sample)

    def _charge(self, role: str, load: Load, call: LikelyCall, times: float = 1, *, is_direct: bool = False) -> None:
        model = self._models[role]
        cost = times * call.cost_on(model)
        wave = None if is_direct else self._wave_of(role, load)
        if wave:
            cost *= BATCH_SHARE
            wave.calls += times
            wave.cost += cost
            wave.reserved += times * BATCH_SHARE * _reservation(role, call, model)
        self.by_role[role] += cost
        self.by_lot[load.id] += cost

    def _wave_of(self, role: str, load: Load) -> Wave | None:
        """None if the call is direct."""
        if not self._can_wait:
            return None
        if load.id not in self._on_trial:
            return self.waves[role]
        if self.part.lot.split:
            return None
        return self.trial_waves[role]


def _reservation(role: str, call: LikelyCall, model: Model) -> float:
    prompt = round((call.prefix + call.prompt) * assumptions.RESERVED_PER_TOKEN)
    return model.worst_case(prompt, least_room(role, model))


def _sampled_share(items: int, tolerance: float) -> float:
    """Of the items, those that the verifier sees: the sample, and what the screen disputes."""
    sample = assumptions.SAMPLE_GROWTH * clean_sample_size(items, tolerance)
    return min(1, sample / items + assumptions.SCREEN_DISPUTES)
