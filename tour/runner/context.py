"""A run in progress: what each of its parts is given."""

import asyncio
from collections.abc import Awaitable, Callable, Coroutine, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

from tour.journal.questions import User
from tour.journal.sqlite import Journal
from tour.llm.client import Client
from tour.runner.options import Options
from tour.runner.state import State
from tour.spec.attempt import Job, Outcome
from tour.spec.grid import Grid
from tour.spec.task import Task
from tour.workspace.files import Workspace
from tour.workspace.workshop import Workshop

T = TypeVar("T")


@dataclass
class Run:
    folder: Path
    journal: Journal
    state: State
    options: Options
    client: Client
    shop: Workshop
    user: User
    perform: Callable[[Job], Awaitable[Outcome]]  # the seam: here, or on another machine

    @property
    def task(self) -> Task:
        return self.state.started.task

    @property
    def grid(self) -> Grid:
        return self.client.grid

    @property
    def files(self) -> Workspace:
        """The snapshot."""
        return Workspace(self.shop.library, self.state.started.snapshot)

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
