"""What can happen next to a lot. `lifecycle` chooses one of these, and `driver` performs it."""

from dataclasses import dataclass

from tour.schema.attempt import Attempt, Outcome, Verdict, Work
from tour.schema.status import LotStatus
from tour.schema.task import Lot


@dataclass(frozen=True)
class Wait:
    on: str  # nothing changes for the lot until this node has ended or expanded
    any_member: bool = False  # or, instead, until any one of that family's members has ended


@dataclass(frozen=True)
class DoWork:
    key: str
    attempt: Attempt
    rejected: Outcome | None = None  # the attempt that it is to mend


@dataclass(frozen=True)
class RunChecks:
    fixed: bool  # on the work with its micro-fix


@dataclass(frozen=True)
class Verify:
    fixed: bool
    number: int


@dataclass(frozen=True)
class Reuse:
    """Take an earlier run's work in place of doing it, and its verdict too if that holds."""

    key: str
    attempt: Attempt
    model: str
    work: Work
    verdict: Verdict | None
    run_id: str


@dataclass(frozen=True)
class Conclude:
    """Record what the attempt came to, now that none of its steps is left to take."""

    outcome: Outcome


@dataclass(frozen=True)
class Expand:
    """Make a family's lots, or give the merged result its criteria."""

    repair: Lot | None = None  # instead, add this lot to a merged result that failed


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


@dataclass(frozen=True)
class Fail:
    reason: str
    status: LotStatus = "failed"


@dataclass(frozen=True)
class Block:
    reason: str
    status: LotStatus = "blocked"


StepAction = DoWork | RunChecks | Verify  # these take time, and may cost money
Ending = Accept | Fail | Block
Action = Wait | StepAction | Reuse | Conclude | Expand | Tolerate | Pause | Ending
