"""All that can happen in a run. An event with a `key` is recorded once, however often the run is resumed."""

from typing import Annotated, Any, Literal

from pydantic import Field

from tour.schema.arguments import Arguments
from tour.schema.attempt import Attempt, Changes, Checks, Fetched, Outcome, Verdict, Work
from tour.schema.batch_events import BatchClosed, BatchOpened, BatchSubmitted
from tour.schema.decisions import DatedDecision, Decided, Decision, RevisionPlanned
from tour.schema.errors import Status
from tour.schema.estimate import Estimate
from tour.schema.event import Event as Event
from tour.schema.excerpts import Scouting
from tour.schema.fields import Data
from tour.schema.grid import Usage
from tour.schema.members import Member
from tour.schema.routing import Routing
from tour.schema.samples import Finding, SampleResult
from tour.schema.status import LotStatus
from tour.schema.surroundings import NO_CHECKOUT, Checkout, Provisions
from tour.schema.task import Lot, Task
from tour.schema.text import distinct


class Started(Event):
    """Freezes all that the run reads from outside."""

    type: Literal["started"] = "started"
    run_id: str
    arguments: Arguments
    version: str
    task: Task
    root: str
    folder: str = ""  # where the run's folder was, by which a copy of the project is noticed
    snapshot: str
    checkout: Checkout = NO_CHECKOUT
    fetched: dict[str, Fetched] = {}  # the task's URL materials
    recording: str = ""  # the hash of the recording that it replays
    replay_note: str = ""
    seed: str = ""  # of the order in which samples are drawn

    @property
    def kind(self) -> str:
        return self.arguments.kind

    @property
    def urls(self) -> dict[str, str]:
        """The path in the snapshot of each URL material."""
        return {page.origin: path for path, page in self.fetched.items()}


class Settings(Data):
    """What a resume may change, and keeps otherwise. Trust is never among it: no file can grant that."""

    budget: float
    routing: Routing
    parallel: int = 8
    only: tuple[str, ...] = ()
    reuse: str = ""
    canaries: int = 0
    batch: bool = False
    round: int = 1  # --retry-failed begins a new one


class Opened(Event):
    """A process took the run up."""

    type: Literal["opened"] = "opened"
    settings: Settings
    sandboxed: bool = True
    provisions: Provisions | None = None  # format 1 had only the task's `mount`
    mounts: str | None = None  # a fingerprint of the provisions, which no snapshot holds; format 1 took none
    assumes_yes: bool = False  # --yes


class Step(Event):
    type: Literal["step"] = "step"
    value: str  # a hash


class Account(Data):
    """Whom a call is charged to."""

    role: str
    lot: str = ""
    attempt: int = 0
    tier: str = ""
    shares: dict[str, int] | None = None  # where `lot` is a family: the items of each lot, which share the cost


class CallStarted(Event):
    type: Literal["call_started"] = "call_started"
    call: str
    account: Account
    model: str
    reserved: float
    batch: str = ""  # the name of the one that holds it
    pending_turn: str = ""  # in a batch, the hash of what was asked


class CallEnded(Event):
    """With a `key`, it is also the step that holds the reply."""

    type: Literal["call_ended"] = "call_ended"
    call: str
    model: str = ""  # the one that answered
    usage: Usage | None = None
    cost: float = 0
    unconfirmed: float = 0
    turn: str = ""  # a hash
    fault: str = ""
    is_refused: bool = False  # the fault is taken to be this request's alone


class Leased(Event):
    """Money set aside for an attempt on another machine."""

    type: Literal["leased"] = "leased"
    lease: str
    amount: float
    order: str  # the hash of what the worker is to do
    closed: bool = False


class PlanReview(Data):
    changes: list[str] = []
    addressed: list[str] = []
    open: list[str] = []


class Plan(Data):
    lots: list[Lot]  # before for_each
    answers: str = ""  # the planner's questions, each with the user's answer
    assumptions: list[str] = []
    risks: list[str] = []
    warnings: list[str] = []
    review: PlanReview | None = None

    def guiding(self, task: Task) -> Task:
        """The task, with what was settled while it was planned. Workers and verifiers must know that too."""
        answers = "\n\n".join(text for text in (task.answers, self.answers) if text)
        assumptions = distinct([*task.assumptions, *self.assumptions])
        return task.model_copy(update={"answers": answers, "assumptions": assumptions})


class Planned(Event):
    type: Literal["planned"] = "planned"
    plan: Plan
    lots: list[Lot]  # each after those that it needs; one that still has `for_each` expands during the run
    groups: dict[str, list[str]] = {}  # the lots of each family that is known already
    estimate: Estimate
    as_source: tuple[str, ...] = ()  # see ReadingRules


class LotAdded(Event):
    """Code built a lot: the merged result's check, or its repair."""

    type: Literal["lot_added"] = "lot_added"
    lot: Lot
    within: str = ""  # the lot that it serves, and that waits for it


class LotEvent(Event):
    """Something happened to one lot or family."""

    lot: str


class FamilyExpanded(LotEvent):
    """A family's lots joined the graph, in place of any that it had."""

    type: Literal["family_expanded"] = "family_expanded"
    members: list[Member]
    joins: bool = False  # code builds its one output from their replies
    fault: str = ""  # why it could not be expanded


class FamilyPaused(LotEvent):
    """Its first lots all failed, and the user was told. That happens once."""

    type: Literal["family_paused"] = "family_paused"


class Pooled(LotEvent):
    """A family's items that wait for the verifier were gathered into calls. Each pool has the items of its lots."""

    type: Literal["pooled"] = "pooled"
    pools: list[dict[str, tuple[str, ...]]]


class PoolRuled(LotEvent):
    """One call ruled on the items of several of a family's lots."""

    type: Literal["pool_ruled"] = "pool_ruled"
    verdicts: dict[str, Verdict]  # by lot


class SampleEvent(LotEvent):
    """A family's sample moved on."""


class SampleDrawn(SampleEvent):
    type: Literal["sample_drawn"] = "sample_drawn"
    order: list[str]
    findings: dict[str, Finding] = {}  # that an earlier run has paid for


class ItemsCalledUp(SampleEvent):
    """These items of a family passed the screen, and go to the verifier all the same. They are listed by lot."""

    type: Literal["items_called_up"] = "items_called_up"
    items: dict[str, list[str]]


class SampleClosed(SampleEvent):
    type: Literal["sample_closed"] = "sample_closed"
    result: SampleResult


class AttemptStarted(LotEvent):
    type: Literal["attempt_started"] = "attempt_started"
    job: str  # the attempt's key
    attempt: Attempt
    model: str
    is_retry: bool = False  # it is to mend the attempt before it
    reused_from: str = ""  # the id of the run whose work it takes
    decision: Decision | None = None  # by which the user accepted that work
    carried: tuple[DatedDecision, ...] = ()  # the user's decisions about it, or its cells, in an earlier run


class StepEvent(LotEvent):
    """A step of the lot's latest attempt began or ended."""


class WorkEnded(StepEvent):
    type: Literal["work_ended"] = "work_ended"
    work: Work


class ChecksEnded(StepEvent):
    type: Literal["checks_ended"] = "checks_ended"
    checks: Checks
    fixed: bool = False  # it is about the work with its micro-fix


class ScreeningEnded(StepEvent):
    type: Literal["screening_ended"] = "screening_ended"
    verdict: Verdict


class ScoutingEnded(StepEvent):
    type: Literal["scouting_ended"] = "scouting_ended"
    scouting: Scouting
    fixed: bool = False


class VerificationStarted(StepEvent):
    type: Literal["verification_started"] = "verification_started"
    number: int
    fixed: bool = False


class VerificationEnded(StepEvent):
    type: Literal["verification_ended"] = "verification_ended"
    verdict: Verdict
    fixed: bool = False


class AttemptEnded(LotEvent):
    type: Literal["attempt_ended"] = "attempt_ended"
    outcome: Outcome


class LotEnded(LotEvent):
    type: Literal["lot_ended"] = "lot_ended"
    status: LotStatus
    reason: str = ""
    reused_from: str = ""
    is_passed_over: bool = False  # it delivers nothing, since what it would write is the user's own


class FamilyEnded(LotEvent):
    type: Literal["family_ended"] = "family_ended"
    status: LotStatus
    reason: str = ""


class LotConfirmed(LotEvent):
    """After a resume, a lot was found to stand as it had ended."""

    type: Literal["lot_confirmed"] = "lot_confirmed"


class LotReopened(LotEvent):
    """Something that a delivered lot rested on has changed, so one of its steps must be done again."""

    type: Literal["lot_reopened"] = "lot_reopened"


class Doing(LotEvent):
    type: Literal["doing"] = "doing"
    what: str


class Waiting(Event):
    type: Literal["waiting"] = "waiting"
    on: str
    reason: str
    seconds: float


class Noted(Event):
    type: Literal["noted"] = "noted"
    text: str
    warning: bool = True


CanaryResult = Literal["caught", "missed", "unverified"]


class CanaryEnded(Event):
    type: Literal["canary_ended"] = "canary_ended"
    lot: str
    fault: str
    result: CanaryResult


class Proposed(Event):
    """What `apply` is to write, where that is not the lots' own files."""

    type: Literal["proposed"] = "proposed"
    changes: Changes


class Applying(Event):
    """Recorded before the user's files are touched; `before` names their backups in the store."""

    type: Literal["applying"] = "applying"
    root: str
    folder: str = ""  # where the run's folder was
    before: Changes
    after: Changes
    merged: Changes = {}  # the run's own version of each file in `after` that has the user's edits too
    undoing: bool = False
    finished: bool = False


class ResultTable(Data):
    """Its first column names each row, and the others hold figures."""

    columns: list[str]
    rows: list[list[str]]


class Concluded(Event):
    """The result of a run that is not a task, for its report."""

    type: Literal["concluded"] = "concluded"
    headline: str
    table: ResultTable | None = None
    lines: list[str] = []
    files: list[str] = []
    next: str = ""
    data: dict[str, Any] = {}


class Ended(Event):
    type: Literal["ended"] = "ended"
    status: Status
    message: str = ""
    hint: str = ""
    resume: str = ""  # the command that goes on


class Reported(Event):
    """The hash of each report as it was written, for `tour audit`."""

    type: Literal["reported"] = "reported"
    files: dict[str, str]


AnyEvent = Annotated[
    Started
    | Opened
    | Step
    | CallStarted
    | CallEnded
    | Leased
    | BatchOpened
    | BatchSubmitted
    | BatchClosed
    | Planned
    | LotAdded
    | FamilyExpanded
    | FamilyPaused
    | Pooled
    | PoolRuled
    | SampleDrawn
    | ItemsCalledUp
    | SampleClosed
    | AttemptStarted
    | WorkEnded
    | ChecksEnded
    | ScreeningEnded
    | ScoutingEnded
    | VerificationStarted
    | VerificationEnded
    | AttemptEnded
    | LotEnded
    | FamilyEnded
    | LotConfirmed
    | LotReopened
    | Decided
    | RevisionPlanned
    | Doing
    | Waiting
    | Noted
    | CanaryEnded
    | Proposed
    | Applying
    | Concluded
    | Ended
    | Reported,
    Field(discriminator="type"),
]
