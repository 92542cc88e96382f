"""A run in progress, as the top function of each kind of run is given it. That function hands on only what is used."""

from dataclasses import dataclass
from pathlib import Path

from tour.engine.state import State
from tour.engine.steps import Performer
from tour.files.workspace import Workspace
from tour.journal.questions import User
from tour.journal.sqlite import Journal
from tour.llm.client import Client
from tour.schema.grid import Grid
from tour.schema.task import Task
from tour.tools.environment import Environment


@dataclass(frozen=True)
class Run:
    folder: Path
    journal: Journal
    state: State
    client: Client
    environment: Environment
    user: User
    performer: Performer
    has_preflight: bool = True

    @property
    def task(self) -> Task:
        """As the user wrote it."""
        return self.state.started.task

    @property
    def grid(self) -> Grid:
        return self.state.grid

    @property
    def files(self) -> Workspace:
        """The snapshot."""
        return Workspace(self.environment.library, self.state.started.snapshot)
