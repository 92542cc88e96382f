"""Everything that can be known of a task before a model is called."""

from dataclasses import dataclass, replace
from pathlib import Path

from tour.api.batch_rules import check_providers
from tour.api.freezing import Frozen, freeze, missing_flags
from tour.api.intake import Intake, read_task
from tour.api.options import Options
from tour.api.provisions import read_grants
from tour.journal.sqlite import Journal
from tour.plan.estimate import estimate
from tour.preflight.trial import Findings, Preflight, one_of_each_family
from tour.sandbox.commands import Commands
from tour.sandbox.process import CommandResult
from tour.schema.errors import InputError, Problem, TourError
from tour.schema.estimate import Estimate
from tour.schema.reader import Source
from tour.schema.task import Lot
from tour.tools.mcp_servers import connected, read_servers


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
    commands: dict[str, CommandResult]  # how each ends on the untouched files


async def check_task(given: Path | Source, options: Options) -> CheckedTask:
    """Raises InputError for a fault in the files. What a flag or this machine would mend is a warning."""
    options.validate()
    intake = read_task(given, root_flag=options.root, grid_flag=options.routing)
    task = intake.task
    budget = task.budget if options.budget is None else options.budget
    if options.batch:
        check_providers(intake.routing, task)
    if options.mcp:
        await _check_tools(intake, Path(options.mcp))
    with Journal(None, write=True) as journal:
        frozen = await freeze(intake, journal, only=options.only, mount=options.mount)
        lots = frozen.plan.lots if frozen.plan else []
        warnings = list(frozen.warnings)
        for problem in missing_flags(intake, network=options.network, mcp=bool(options.mcp)):
            warnings.append(f"{problem.message}: {problem.hint}")
        findings = Findings()
        if task.setup or any(lot.needs_sandbox for lot in lots) or any(criterion.command for criterion in task.done):
            findings = await _try_commands(intake, frozen, options)
        for obstacle in findings.obstacles:
            warnings.append(f"{obstacle.message}: {obstacle.hint}" if obstacle.hint else obstacle.message)
        cost = estimate(frozen.plan, planning_cost=0, budget=budget, batch=options.batch) if frozen.plan else None
        groups = frozen.plan.groups if frozen.plan else {}
        files = len(frozen.files.all())
        return CheckedTask(files, lots, cost, budget, frozen.notes, warnings, groups, task.lots, findings.results)


async def _check_tools(intake: Intake, servers_file: Path) -> None:
    problems = []
    async with connected(read_servers(servers_file)) as servers:
        for index, lot in enumerate(intake.task.lots):
            where = intake.source.where("lots", index, "tools")
            problems += [replace(problem, where=where) for problem in servers.unknown_tools(lot.tools)]
    if problems:
        raise InputError.of(problems)


async def _try_commands(intake: Intake, frozen: Frozen, options: Options) -> Findings:
    task = intake.task.model_copy(update={"mount": frozen.provisions.mounted})
    commands = Commands(
        frozen.files.library.record,
        intake.root,
        task,
        scope="check",
        network=options.network,
        sandbox=not options.no_sandbox,
        checkout=frozen.checkout,
        caches=read_grants(options.mount, intake.root).caches,
    )
    try:
        await commands.prove()
        if commands.distrust:
            return Findings(obstacles=[Problem(commands.distrust)])
        if options.no_preflight:
            return Findings()
        if frozen.plan is None:
            return await Preflight(task, None, frozen.files, commands).run([], task.done)
        lots = one_of_each_family(frozen.plan.lots, frozen.plan.groups.values())
        return await Preflight(task, frozen.plan.lots, frozen.files, commands).run(lots, task.done)
    except TourError as error:
        return Findings(obstacles=error.problems)
    finally:
        await commands.close()
