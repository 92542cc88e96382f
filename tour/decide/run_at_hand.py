"""The run that a decision is about, with all that is needed to check a request against it."""

import getpass
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from tour.engine.lots import LotState
from tour.engine.state import State
from tour.files.workspace import Library, Workspace
from tour.journal.record import Record
from tour.report.folder import RunFolder
from tour.schema.attempt import Changes
from tour.schema.decisions import Decision
from tour.schema.errors import InputError

MAX_TEXT = 10_000  # characters


@dataclass
class RunAtHand:
    path: Path
    record: Record  # the user's files are stored there, and no event is recorded
    state: State
    warnings: list[str] = field(default_factory=list)  # to record with the decision

    @cached_property
    def folder(self) -> RunFolder:
        return RunFolder(self.path, self.record, self.state)

    @cached_property
    def library(self) -> Library:
        return Library(self.record, started=self.state.started)

    @cached_property
    def deliverables(self) -> Changes:
        """The state gathers them from every lot, which is too slow to do for each lot of a family."""
        return self.state.deliverables

    def inputs_of(self, lot: LotState) -> Workspace:
        return Workspace(self.library, self.state.started.snapshot, self.state.basis_of(lot).inputs.inherited)

    def family_of(self, lot: LotState) -> LotState | None:
        return self.state.graph.families.get(lot.owner)

    def lots_of(self, lot: LotState) -> list[LotState]:
        """A family stands for its members."""
        return list(self.state.graph.lots_of([lot.id]))


def signed(decision: Decision) -> Decision:
    """Raises InputError for a text that is too long."""
    if len(decision.text) > MAX_TEXT:
        raise InputError(f"the text is longer than the limit of {MAX_TEXT:,} characters")
    return decision.model_copy(update={"text": decision.text.strip(), "by": _login()})


def _login() -> str:
    with suppress(KeyError, OSError):  # a container may run as a user who has no name
        return getpass.getuser()
    return ""
