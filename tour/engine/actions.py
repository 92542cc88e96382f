"""What can happen next to a lot. `lifecycle` chooses one of these, and `driver` performs it."""

from dataclasses import dataclass, field
from typing import Literal

from tour.schema.attempt import Attempt, Outcome, Verdict, Work
from tour.schema.decisions import DatedDecision
from tour.schema.status import LotStatus
from tour.schema.task import Lot


@dataclass(frozen=True)
class Wait:
    """Nothing changes for the lot until the node `on` has done what `until` says."""

    on: str
    until: Literal[
        "ended",  # or expanded
        "member rested",  # any one of that family's
        "rested",  # it has ended, or waits in its turn
        "acted",  # it has taken a step or, as a family, moved its members on
    ] = "ended"
    to_pool: tuple[str, ...] = field(default=(), compare=False)  # its items that the family is to have verified


@dataclass(frozen=True)
class DoWork:
    key: str
    attempt: Attempt
    rejected: Outcome | None = None  # the attempt that it is to mend


@dataclass(frozen=True)
class RunChecks:
    fixed: bool  # on the work with its micro-fix


@dataclass(frozen=True)
class Screen:
    items: tuple[str, ...]


@dataclass(frozen=True)
class Scout:
    items: tuple[str, ...]
    fixed: bool


@dataclass(frozen=True)
class Verify:
    fixed: bool
    number: int
    items: dict[str, tuple[str, ...]] = field(default_factory=dict)  # of a table: by lot, its own first


@dataclass(frozen=True)
class Reuse:
    """Take older work in place of doing it, and what was found of it too if that holds."""

    key: str
    attempt: Attempt
    model: str
    work: Work
    verdict: Verdict | None
    screening: Verdict | None
    run_id: str  # empty for an attempt of this run
    acceptance: DatedDecision | None = None  # by which the user accepted it there


@dataclass(frozen=True)
class Conclude:
    """Record what the attempt came to, now that none of its steps is left to take."""

    outcome: Outcome


@dataclass(frozen=True)
class Expand:
    """Make a family's lots, or give the merged result its criteria."""

    repair: Lot | None = None  # instead, add this lot to a merged result that failed


@dataclass(frozen=True)
class Pool:
    """Gather the items that a table's lots wait to have verified into calls."""

    pools: list[dict[str, tuple[str, ...]]]  # each has the items of its lots


@dataclass(frozen=True)
class Draw:
    """Put the items that only the screen has passed in a random order."""

    items: list[str]


@dataclass(frozen=True)
class CallUp:
    """Send these items to the verifier, though the screen passed them."""

    items: dict[str, list[str]]  # by lot


@dataclass(frozen=True)
class CloseSample:
    drawn: int
    most_wrong: int
    is_reached: bool


@dataclass(frozen=True)
class Tolerate:
    """Say of the members that hold a table's disputed cells whether the user's tolerance covers them."""

    members: tuple[str, ...]
    status: LotStatus


@dataclass(frozen=True)
class Pause:
    """A family's first lots all failed, so the user should look before more is spent."""

    family: str
    reason: str


@dataclass(frozen=True)
class Accept:
    reason: str = ""
    status: LotStatus = "verified"
    is_passed_over: bool = False  # it delivers nothing, since what it would write is the user's own


@dataclass(frozen=True)
class Fail:
    reason: str
    status: LotStatus = "failed"


@dataclass(frozen=True)
class Block:
    reason: str
    status: LotStatus = "blocked"


StepAction = DoWork | RunChecks | Screen | Scout | Verify  # these take time, and may cost money
FamilyAction = Pool | Draw | CallUp | CloseSample  # these move on members that wait for their family
Ending = Accept | Fail | Block
Action = Wait | StepAction | FamilyAction | Reuse | Conclude | Expand | Tolerate | Pause | Ending
