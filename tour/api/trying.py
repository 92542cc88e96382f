"""The parts of `tour check` that start other programs: the task's commands, and its MCP servers."""

from dataclasses import replace
from pathlib import Path

from tour.api.freezing import Frozen
from tour.api.intake import Intake
from tour.api.options import Options
from tour.api.provisions import read_grants
from tour.preflight.trial import Findings, Preflight, one_of_each_family
from tour.sandbox.commands import Commands
from tour.schema.errors import InputError, Problem, TourError
from tour.tools.mcp_servers import connected, read_servers


async def check_tools(intake: Intake, servers_file: Path) -> None:
    problems = []
    async with connected(read_servers(servers_file)) as servers:
        for index, lot in enumerate(intake.task.lots):
            where = intake.source.where("lots", index, "tools")
            problems += [replace(problem, where=where) for problem in servers.unknown_tools(lot.tools)]
    if problems:
        raise InputError.of(problems)


async def try_commands(intake: Intake, frozen: Frozen, options: Options) -> Findings:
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
