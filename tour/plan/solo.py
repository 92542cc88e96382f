"""The plan of `--solo`: the whole task as one lot on the planner's model, under the same `done` criteria."""

from tour.plan.placeholders import as_glob
from tour.schema import paths
from tour.schema.criteria import Criterion
from tour.schema.grid import PLANNER_TIER
from tour.schema.task import Lot, Task
from tour.schema.text import distinct


def solo_task(task: Task) -> Task:
    named_files = distinct(criterion.named_file for criterion in task.done if criterion.named_file)
    output = None
    writes = []
    if _needs_tools(task, named_files):
        writes = ["**"]
    elif named_files:
        output = named_files[0]
    lot = Lot(
        id="solo",
        mission=task.goal,
        materials=distinct([*task.materials, *_materials_of_lots(task)]),
        tier=PLANNER_TIER,
        output=output,
        writes=writes,
        web=any(lot.web for lot in task.lots),
        tools=distinct(tool for lot in task.lots for tool in lot.tools),
        criteria=task.done or [Criterion(text="Achieves the whole goal.")],
    )
    return task.model_copy(update={"lots": [lot]})


def _needs_tools(task: Task, named_files: list[str]) -> bool:
    """Whether the result is more than one reply can be."""
    if task.design or any(criterion.command for criterion in task.done):
        return True
    if any(lot.writes for lot in task.lots):
        return True
    return len(named_files) > 1 or any(map(paths.is_glob, named_files))


def _materials_of_lots(task: Task) -> list[str]:
    """What the lots would have read, less what they would have made."""
    read = []
    made: list[str] = []
    for lot in task.lots:
        read += [pattern for pattern in lot.materials if pattern != "$file"]
        if lot.for_each:
            read.append(lot.for_each)
        made += map(as_glob, lot.writable)
    return [pattern for pattern in map(as_glob, read) if pattern not in made]
