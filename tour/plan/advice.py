"""What is unwise in a plan that could run: dearer tiers than the work needs, or a file that nobody makes.

Advice never makes a plan fail. The planner hears it once. If it does not follow it, code lowers the lots that need no
judgement, and warns the user of a plan that is mostly on the top tier.
"""

from collections.abc import Iterator

from tour.files.workspace import Workspace
from tour.plan.families import may_write
from tour.schema import paths
from tour.schema.criteria import Criterion
from tour.schema.events import Plan
from tour.schema.grid import Grid
from tour.schema.task import Lot

MIN_LOTS_TO_SPREAD = 3  # a smaller plan may be all on the top tier


def tier_advice(lots: list[Lot], grid: Grid) -> Iterator[str]:
    if _is_mostly_on_top_tier(lots, grid):
        yield "most lots are on the top tier: cut the task again so that cheaper tiers do more, or insist"
    for lot in lots:
        if _is_on_too_high_a_tier(lot, grid):
            yield f'lot "{lot.id}" has only mechanical criteria: add a judged one, or it goes to the cheapest tier'


def missing_file_advice(lots: list[Lot], done: list[Criterion], files: Workspace) -> Iterator[str]:
    """Names each file that the `done` criteria check, and that is neither a material nor a lot's to write."""
    for file in _checked_files(done):
        if files.select(file):
            continue
        if not any(_may_write(lot, file) for lot in lots):
            yield f'the criteria for the whole result name "{file}", which no lot makes'


def with_tiers_enforced(plan: Plan, grid: Grid) -> Plan:
    cheapest = grid.tier_names[0]
    lots = []
    warnings = []
    for lot in plan.lots:
        if _is_on_too_high_a_tier(lot, grid):
            lots.append(lot.model_copy(update={"tier": cheapest}))
            warnings.append(f'lot "{lot.id}" was lowered to {cheapest}, since all its criteria are mechanical')
        else:
            lots.append(lot)
    if _is_mostly_on_top_tier(lots, grid):
        warnings.append(f"the planner insists on the top tier, {grid.tier_names[-1]}, for most lots")
    return plan.model_copy(update={"lots": lots, "warnings": warnings})


def _is_mostly_on_top_tier(lots: list[Lot], grid: Grid) -> bool:
    if len(grid.tier_names) == 1 or len(lots) < MIN_LOTS_TO_SPREAD:
        return False
    on_top_tier = [lot for lot in lots if _worker_tier(lot, grid) == grid.tier_names[-1]]
    return len(on_top_tier) > len(lots) / 2


def _is_on_too_high_a_tier(lot: Lot, grid: Grid) -> bool:
    """Work that code alone can check belongs on the cheapest tier."""
    tier = _worker_tier(lot, grid)
    if tier is None:
        return False
    return lot.mechanical and tier != grid.tier_names[0]


def _worker_tier(lot: Lot, grid: Grid) -> str | None:
    """None for a script, which has no worker."""
    if lot.script:
        return None
    return lot.tier or grid.default


def _checked_files(criteria: list[Criterion]) -> list[str]:
    files = []
    for criterion in criteria:
        file = criterion.named_file
        if file and file not in files:
            files.append(file)
    return files


def _may_write(lot: Lot, file: str) -> bool:
    return any(paths.may_overlap(file, pattern) for pattern in may_write(lot))
