"""What the user can ask for, as the command line, the Python API and the review page all put it."""

from dataclasses import dataclass
from typing import Literal

from tour.schema.paths import AnyPath


@dataclass(frozen=True)
class AcceptRequest:
    lot: str
    file: AnyPath | None = None
    cells: tuple[tuple[str, str, str], ...] = ()  # each an item, a column and a value
    why: str = ""
    without: tuple[str, ...] = ()  # the files whose changes are left out


@dataclass(frozen=True)
class ChangeRequest:
    kind: Literal["reject", "revise"]
    lot: str  # empty for a revision whose lots the planner is to pick
    text: str
    cell: tuple[str, str] | None = None  # an item and a column


DecisionRequest = AcceptRequest | ChangeRequest
