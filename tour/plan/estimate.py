"""What a plan is likely to cost if each lot passes at its first attempt. A guide, never a limit."""

from tour.files.workspace import Workspace
from tour.schema.events import Estimate
from tour.schema.grid import Grid, Usage
from tour.schema.task import Lot, Task

BYTES_PER_TOKEN = 3.5
INSTRUCTIONS = 1_000  # tokens of system prompt, tools and lot
THINKING = 600
DELIVERABLE = 900
VERDICT = 500
EDITING_TURNS = 6
MOST_READ = 60_000


def estimate(lots: list[Lot], task: Task, grid: Grid, files: Workspace, planning: float) -> Estimate:
    by_role, by_lot = {"planner": planning, "worker": 0.0, "verifier": 0.0}, {}
    made: dict[str, int] = {}
    cached: set[tuple[str, str]] = set()
    sizes: dict[str, int] = {}

    def size_of(pattern: str) -> int:
        if pattern not in sizes:
            names = files.select(pattern)
            size = sum(len(files.document(path).text) for path in names[:20]) * max(len(names) / 20, 1)
            sizes[pattern] = int(size / BYTES_PER_TOKEN)
        return sizes[pattern]

    def cost(role: str, model: str, lot: Lot, own: int, output: int, turns: int) -> float:
        new, old = INSTRUCTIONS + own, 0
        for pattern in lot.materials or (["**"] if not lot.needs else []):
            size = min(size_of(pattern), MOST_READ)
            new, old = (new, old + size) if (role + model, pattern) in cached else (new + size, old)
            cached.add((role + model, pattern))
        usage = Usage(cache_write=new, cache_read=old + (new + old) * (turns - 1), output=output + THINKING * turns)
        by_role[role] += (amount := grid.models[model].cost(usage))
        return amount

    for lot in lots:
        most_words = min((each.max_words for each in lot.criteria if each.max_words), default=0)
        least_words = max((each.min_words or 0 for each in lot.criteria), default=0)
        made[lot.id] = int(most_words * 1.5) or max(DELIVERABLE, least_words * 2)
        handed, turns = min(sum(made[need] for need in lot.needs), MOST_READ), EDITING_TURNS if lot.writes else 1
        by_lot[lot.id] = 0.0
        if not lot.script:
            by_lot[lot.id] += cost("worker", grid.worker_of(lot.tier).model, lot, handed, made[lot.id], turns)
        if task.needs_verifier(lot):
            verifier = grid.verifier_of(lot.tier).model
            by_lot[lot.id] += cost("verifier", verifier, lot, handed + made[lot.id], VERDICT, (turns + 1) // 2)
    turns = sum(EDITING_TURNS if lot.writes else 1 for lot in lots if not lot.script)
    alone = Usage(input=INSTRUCTIONS + sum(sizes.values()), output=sum(made.values()) + THINKING * turns)
    return Estimate(by_role=by_role, by_lot=by_lot, top_model_alone=grid.models[grid.planner.model].cost(alone))
