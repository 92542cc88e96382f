"""A run in progress: what each of its parts is given."""

import asyncio
from collections.abc import Awaitable, Callable, Coroutine, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

from tour.engine.state import State
from tour.files.workspace import Workspace
from tour.journal.questions import User
from tour.journal.sqlite import Journal
from tour.llm.client import Client
from tour.schema.attempt import Job, Outcome
from tour.schema.grid import Grid
from tour.schema.task import Task
from tour.tools.environment import Environment

T = TypeVar("T")


@dataclass
class Run:
    folder: Path
    journal: Journal
    state: State
    options: Any
    client: Client
    environment: Environment
    user: User
    perform: Callable[[Job], Awaitable[Outcome]]  # the seam: here, or on another machine

    @property
    def untyped_arguments(self) -> dict[str, Any]:
        return dict(self.state.started.arguments)

    @property
    def task(self) -> Task:
        return self.state.started.task

    @property
    def grid(self) -> Grid:
        return self.client.grid

    @property
    def files(self) -> Workspace:
        """The snapshot."""
        return Workspace(self.environment.library, self.state.started.snapshot)

    @property
    def urls(self) -> dict[str, str]:
        return {each.origin: path for path, each in self.state.started.fetched.items()}

    async def side_by_side(self, works: Iterable[Coroutine[Any, Any, T]], most: int | None = None) -> list[T]:
        """If one raises, the others still end first, since their calls are paid for."""
        slots = asyncio.Semaphore(most or self.state.settings.parallel)

        async def in_slot(work: Coroutine[Any, Any, T]) -> T:
            try:
                async with slots:
                    return await work
            finally:
                work.close()

        tasks = [asyncio.create_task(in_slot(work)) for work in works]
        await asyncio.gather(*tasks, return_exceptions=True)
        return [task.result() for task in tasks]
