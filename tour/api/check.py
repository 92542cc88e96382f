"""Everything that can be known of a task before a model is called."""

from dataclasses import dataclass, replace
from pathlib import Path

from tour.api.freezing import freeze, missing_flags
from tour.api.intake import read_task
from tour.api.options import Options
from tour.journal.sqlite import Journal
from tour.plan.estimate import estimate
from tour.sandbox.commands import Commands
from tour.schema.errors import InputError, TourError
from tour.schema.events import Estimate
from tour.schema.task import Lot
from tour.tools.mcp_servers import connected, read_servers, unknown_tools


@dataclass(frozen=True)
class Checked:
    files: int
    lots: list[Lot]
    estimate: Estimate | None
    budget: float
    notes: list[str]
    warnings: list[str]


async def check_task(file: Path, options: Options) -> Checked:
    """Raises InputError for a fault in the files. What a flag or this machine would mend is a warning."""
    intake = read_task(file, root_flag=options.root, grid_flag=options.routing)
    task = intake.task
    if options.mcp:
        async with connected(read_servers(Path(options.mcp))) as tools:
            found = ((at, each) for at, lot in enumerate(task.lots) for each in unknown_tools(lot.tools, tools))
            if problems := [replace(each, where=intake.source.where("lots", at, "tools")) for at, each in found]:
                raise InputError.of(problems)
    with Journal(None, write=True) as journal:
        frozen = await freeze(intake, journal, replace(options, network=True, mcp="any"))
        lots = frozen.plan.lots if frozen.plan else []
        warnings = [*frozen.warnings, *(f"{each.message}: {each.hint}" for each in missing_flags(intake, options))]
        if any(lot.needs_sandbox for lot in lots) or any(each.command for each in task.done):
            sandbox = not options.no_sandbox
            commands = Commands(journal, intake.root, task, scope="check", network=options.network, sandbox=sandbox)
            try:
                await commands.prove()
                warnings += filter(None, [commands.distrust])
            except TourError as error:
                warnings.append(f"{error.problems[0].message}: {error.problems[0].hint}")
        cost = estimate(lots, task, intake.routing.grid, frozen.files, 0) if lots else None
        return Checked(len(frozen.files.all()), lots, cost, task.budget, frozen.notes, warnings)
