"""What the state knows of one lot: its place in the graph, its status, and the finished steps of its attempts."""

from dataclasses import dataclass, field
from typing import Generic, TypeVar

from tour.engine.basis import Basis
from tour.engine.inputs import Delivery
from tour.engine.sample import Sample
from tour.schema.attempt import Attempt, Changes, Checks, Outcome, Verdict, Work
from tour.schema.criteria import Criterion
from tour.schema.decisions import Complaint, DatedDecision, Decision
from tour.schema.excerpts import Excerpt, Scouting
from tour.schema.grid import Route
from tour.schema.members import Piece
from tour.schema.status import DELIVERING, LotKind, LotStatus
from tour.schema.task import Lot

T = TypeVar("T")


@dataclass(frozen=True, slots=True)
class Recorded(Generic[T]):
    """What a step gave, and what it rested on."""

    result: T
    basis: Basis
    opening: int  # which of the processes that took the run up recorded it


@dataclass(frozen=True, slots=True, eq=False)
class PooledCall:
    """One verification of the items of several lots. The first of them takes the step for all."""

    items: dict[str, tuple[str, ...]]  # by lot
    bases: dict[str, Basis]
    opening: int
    only: tuple[str, ...]  # the run's --only at the time

    @property
    def leader(self) -> str:
        return next(iter(self.items))


@dataclass(slots=True)
class Version:
    """Exact bytes, and what was found of them."""

    work: Work
    checks: Recorded[Checks] | None = None
    screening: Recorded[Verdict] | None = None
    scouting: Recorded[Scouting] | None = None
    verdict: Recorded[Verdict] | None = None  # for a table, all the rulings so far
    screenings: int = 0  # ended
    scoutings: int = 0  # ended
    verifications: int = 0  # begun
    verifying: Basis | None = None  # of a verification that has begun and not ended
    pooled: PooledCall | None = None  # that it waits for

    @property
    def excerpts(self) -> tuple[Excerpt, ...] | None:
        return self.scouting.result.excerpts if self.scouting else None


@dataclass(slots=True)
class AttemptRecord:
    key: str
    attempt: Attempt
    model: str
    verifier: Route
    basis: Basis  # of its work
    round: int
    began: float
    rejected: Outcome | None  # the attempt that it is to mend
    reused_from: str
    decision: Decision | None = None  # if its work is not a worker's, but what the user accepted
    carried: tuple[DatedDecision, ...] = ()  # the user's decisions about it, or its cells, in an earlier run
    complaints: tuple[Complaint, ...] = ()  # the user's, which it is to answer
    draft: Version | None = None  # None until the work has ended
    fixed: Version | None = None  # the draft with the verifier's micro-fix
    outcome: Outcome | None = None  # None while a step is left to take
    ended: float = 0
    cost: float = 0

    def version(self, *, fixed: bool) -> Version:
        version = self.fixed if fixed else self.draft
        assert version, "only finished work is checked or verified"
        return version

    @property
    def final_version(self) -> Version | None:
        """The one whose bytes the outcome is about."""
        if self.fixed and self.outcome and self.outcome.status == "verified":
            return self.fixed
        return self.draft


@dataclass(slots=True, eq=False)
class LotState:
    """A node of the graph: a lot, or a family of lots."""

    lot: Lot
    kind: LotKind
    needs: tuple[str, ...]
    members: tuple[str, ...] = ()  # the lots that it expanded into, and waits for
    owner: str = ""  # the node of which it is a member
    piece: Piece | None = None  # what it is about, as a member of a family that grew

    grows: bool = False  # it expands during the run, once its needs have ended
    expansion: Recorded[str] | None = None  # its result is the fault that kept it from expanding, if any
    joins: bool = False  # it delivers one file, which code builds from its members' replies
    was_paused: bool = False  # because its first members all failed
    fits_one_call: bool = False  # one pooled verification has held all its lots
    sample: Sample | None = None  # of a family that is verified by one

    last_decision: int = 0  # the number of the user's latest decision about it
    attempts_before_decision: int = 0
    complaints: tuple[Complaint, ...] = ()  # the user's, until a worker has answered them
    added_criteria: tuple[Criterion, ...] = ()  # from the user's complaints
    is_passed_over: bool = False  # what it would write is the user's own

    status: LotStatus = "pending"
    reason: str = ""
    reused_from: str = ""
    has_ended: bool = False  # since the run was last taken up; a status from before that may be stale
    has_ever_ended: bool = False
    activity: str = ""  # empty unless it is in flight
    attempts: list[AttemptRecord] = field(default_factory=list)
    delivery: Delivery | None = None  # kept by the graph, once a later lot has asked for it

    @property
    def id(self) -> str:
        return self.lot.id

    @property
    def delivers(self) -> bool:
        return self.status in DELIVERING

    @property
    def has_worker(self) -> bool:
        """Whether a model does its work. A script or code would only do the same again, so neither is retried."""
        return not self.lot.script and self.kind not in (LotKind.FAMILY, LotKind.MERGE)

    @property
    def outcome(self) -> Outcome | None:
        """Of its latest attempt that has one."""
        for attempt in reversed(self.attempts):
            if attempt.outcome:
                return attempt.outcome
        return None

    @property
    def accepted(self) -> Changes:
        has_own_files = self.kind is not LotKind.FAMILY or self.joins
        if has_own_files and self.delivers and self.outcome and not self.is_passed_over:
            return self.outcome.work.changes
        return {}

    @property
    def acceptance(self) -> AttemptRecord | None:
        """The attempt that the user accepted whole, while that is their last word. A table's cells go one by one."""
        if len(self.attempts) <= self.attempts_before_decision or self.lot.columns:
            return None
        return self.attempts[-1] if self.attempts[-1].decision else None

    @property
    def worker_attempts(self) -> list[AttemptRecord]:
        """Without those that only stand for what the user accepted."""
        return [attempt for attempt in self.attempts if not attempt.decision]

    @property
    def last_version(self) -> Outcome | None:
        """Its latest work with all that was found of it, even if its examination was cut short."""
        for attempt in reversed(self.attempts):
            if attempt.outcome:
                return attempt.outcome
            if attempt.draft:
                work = attempt.draft.work
                verdict = attempt.draft.verdict.result if attempt.draft.verdict else Verdict()
                screened = work.table.screened if work.table else ()
                return Outcome(
                    status="unverified",
                    work=work,
                    ruled=verdict.ruled,
                    disputes=verdict.disputes,
                    close_passes=verdict.close_passes,
                    screened=screened,
                )
        return None

    @property
    def sent_back(self) -> Outcome | None:
        """Its last version, as the worker that answers the user's complaints is to see it."""
        last = self.last_version
        if last is None:
            return None
        reason = " ".join(f"The user asks: {complaint.text}" for complaint in self.complaints)
        work = last.work.model_copy(update={"transcript": ()})
        return last.model_copy(update={"status": "rejected", "reason": reason, "work": work})

    @property
    def last_work(self) -> Work | None:
        """Its latest, whatever came of it."""
        for attempt in reversed(self.attempts):
            if attempt.final_version:
                return attempt.final_version.work
        return None

    @property
    def items(self) -> int:
        """A lot that is no table is ruled on as a whole, so it is one."""
        return self.piece.items if self.piece and self.lot.columns else 1

    @property
    def disputed_items(self) -> set[str]:
        """For a table's lot whose ladder has ended, those with a cell that stayed disputed."""
        if self.status not in ("failed", "accepted") or not self.outcome:
            return set()
        return {dispute.item for dispute in self.outcome.disputes}

    @property
    def looked_at(self) -> set[str]:
        """The paths and globs that its last worker and verifier read."""
        version = self.attempts[-1].final_version if self.attempts else None
        if version is None:
            return set()
        if version.verdict is None:
            return set(version.work.looked_at)
        return {*version.work.looked_at, *version.verdict.result.looked_at}

    @property
    def cost(self) -> float:
        return sum(attempt.cost for attempt in self.attempts)
