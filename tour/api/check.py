"""Everything that can be known of a task before a model is called.

What only some tasks need is imported when one does, so that checking a small task stays quick.
"""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from tour.api.batch_rules import check_providers
from tour.api.freezing import freeze, missing_flags
from tour.api.intake import read_task
from tour.api.options import Options
from tour.journal.sqlite import Journal
from tour.plan.estimate import estimate
from tour.schema.estimate import Estimate
from tour.schema.reader import Source
from tour.schema.task import Lot

if TYPE_CHECKING:
    from tour.sandbox.process import CommandResult


@dataclass(frozen=True)
class CheckedTask:
    files: int
    lots: list[Lot]
    estimate: Estimate | None
    budget: float
    notes: list[str]
    warnings: list[str]
    groups: dict[str, list[str]]  # the lots of each family that is known already
    written: list[Lot]  # as the task file has them
    commands: dict[str, "CommandResult"]  # how each ends on the untouched files


async def check_task(given: Path | Source, options: Options) -> CheckedTask:
    """Raises InputError for a fault in the files. What a flag or this machine would mend is a warning."""
    options.validate()
    intake = read_task(given, root_flag=options.root, grid_flag=options.routing)
    task = intake.task
    budget = task.budget if options.budget is None else options.budget
    if options.batch:
        check_providers(intake.routing, task)
    if options.mcp:
        from tour.api.trying import check_tools

        await check_tools(intake, Path(options.mcp))
    with Journal(None, write=True) as journal:
        frozen = await freeze(intake, journal, only=options.only, mount=options.mount)
        lots = frozen.plan.lots if frozen.plan else []
        warnings = list(frozen.warnings)
        for problem in missing_flags(intake, network=options.network, mcp=bool(options.mcp)):
            warnings.append(f"{problem.message}: {problem.hint}")
        results = {}
        if task.setup or any(lot.needs_sandbox for lot in lots) or any(criterion.command for criterion in task.done):
            from tour.api.trying import try_commands

            findings = await try_commands(intake, frozen, options)
            results = findings.results
            for obstacle in findings.obstacles:
                warnings.append(f"{obstacle.message}: {obstacle.hint}" if obstacle.hint else obstacle.message)
        cost = estimate(frozen.plan, planning_cost=0, budget=budget, batch=options.batch) if frozen.plan else None
        groups = frozen.plan.groups if frozen.plan else {}
        files = len(frozen.files.all())
        return CheckedTask(files, lots, cost, budget, frozen.notes, warnings, groups, task.lots, results)
