"""The user's decisions about a run's lots. They have the last word over any verdict."""

from typing import Literal

from tour.schema.attempt import Changes, Work
from tour.schema.event import Event
from tour.schema.fields import Data
from tour.schema.task import Lot


class CellDecision(Data):
    item: str
    item_key: str  # of a row, its content; a row that moves keeps the user's value
    column: str
    old: str
    new: str | None = None  # None if the cell is sent back
    verifier: str = ""  # the model and effort that had ruled on `old`, if any had
    had_passed: bool = False


class Decision(Data):
    kind: Literal["accept", "reject", "revise"]
    lot: str = ""  # or a family; empty for a revision whose lots the planner picks
    text: str = ""  # why it is accepted, or what is to change
    by: str = ""  # the user's login name
    files: tuple[str, ...] = ()  # those whose bytes the user supplied
    cells: tuple[CellDecision, ...] = ()


class DatedDecision(Data):
    """A decision, with where and when it was made. So one run hands it on to another."""

    decision: Decision
    run: str
    time: float
    changed_inputs: tuple[str, ...] = ()  # those of its lot, since then


class Complaint(Data):
    """What the user wants changed in one lot."""

    text: str
    cell: tuple[str, str] | None = None  # an item and a column; without one, the text becomes a criterion


class Decided(Event):
    """A decision with all its effects, so that a kill leaves either all of it or none."""

    type: Literal["decided"] = "decided"
    decision: Decision
    accepted: dict[str, Work] = {}  # by lot; for a table's lot, its cells with the user's among them
    complaints: dict[str, Complaint] = {}  # by lot or family
    taken: Changes = {}  # the user's edits in the run's folder that it took in, by their paths there


class RevisionPlanned(Event):
    """The planner has said which lots a revision changes or adds."""

    type: Literal["revision_planned"] = "revision_planned"
    number: int  # of the decision, from 1
    complaints: dict[str, Complaint] = {}
    written: list[Lot] = []  # the new lots, before for_each
    lots: list[Lot] = []  # the same, as they run
    groups: dict[str, list[str]] = {}
    costs: dict[str, float] = {}  # as estimated for each new lot
