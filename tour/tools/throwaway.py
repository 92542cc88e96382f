"""The `run` tool for a model that only looks: its commands share one private copy, which is then thrown away."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from tour.files.workspace import Workspace
from tour.sandbox.commands import Commands
from tour.schema.criteria import Criterion
from tour.schema.task import Lot
from tour.tools.editor import Editor
from tour.tools.tool import Tool


@asynccontextmanager
async def throwaway_run_tool(files: Workspace, commands: Commands) -> AsyncIterator[Tool]:
    onlooker = Lot(id="planner", mission="Look at the files.", criteria=[Criterion(text="Changes nothing.")])
    async with Editor(commands.task, onlooker, files, commands, {}) as editor:
        yield editor.run_tool
