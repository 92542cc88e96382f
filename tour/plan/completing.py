"""Fills in what a written lot leaves to defaults, so that a lot in a run means one thing only."""

from tour.files.workspace import Workspace
from tour.schema import paths
from tour.schema.criteria import Criterion
from tour.schema.task import Lot, Task
from tour.schema.text import distinct


def completed(lot: Lot, task: Task, default_tier: str, files: Workspace, urls: dict[str, str]) -> Lot:
    """`urls` gives the path in the snapshot of each URL material."""
    materials = [urls.get(material, material) for material in lot.materials]
    if task.design:
        materials.insert(0, task.design)
    filled_in = {
        "tier": lot.tier or default_tier,
        "needs": distinct(lot.needs),
        "materials": distinct(materials),
        "criteria": [with_paths(criterion, urls) for criterion in lot.criteria],
    }
    return with_folders(lot.model_copy(update=filled_in), files)


def with_folders(lot: Lot, files: Workspace) -> Lot:
    """A name in `writes` that is a folder gets its slash."""
    if not lot.writes:
        return lot
    writes = []
    for pattern in lot.writes:
        is_folder = not paths.is_glob(pattern) and files.select(f"{pattern}/")
        writes.append(f"{pattern}/" if is_folder else pattern)
    return lot.model_copy(update={"writes": writes})


def with_paths(criterion: Criterion, urls: dict[str, str]) -> Criterion:
    if not urls or not criterion.figures_from:
        return criterion
    sources = [urls.get(source, source) for source in criterion.figures_from]
    return criterion.model_copy(update={"figures_from": sources})
