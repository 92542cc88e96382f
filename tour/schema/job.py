"""All that a step of an attempt is given. It is plain data, so the step can run on another machine."""

from dataclasses import dataclass, field
from typing import Literal

from tour.schema.attempt import Attempt, Changes, CheckResult, Entry, Fetched, Outcome, Work
from tour.schema.decisions import Complaint
from tour.schema.excerpts import Excerpt
from tour.schema.members import Piece
from tour.schema.status import LotKind
from tour.schema.task import Lot, Task


@dataclass(frozen=True)
class EarlierLot:
    """An ancestor whose files a lot may change, and whose criteria therefore still matter."""

    lot: Lot
    files: tuple[str, ...]  # those that it wrote; none if only its links can be affected
    inherited: Changes  # what it started from, where its checks read their sources
    fetched: dict[str, Fetched]


@dataclass(frozen=True, kw_only=True)
class Job:
    key: str  # of the attempt; stable across resumes
    task: Task
    lot: Lot
    kind: LotKind = LotKind.WRITTEN
    attempt: Attempt
    snapshot: str
    inherited: Changes = field(default_factory=dict)  # the accepted changes of its ancestors
    handed: tuple[str, ...] = ()  # the files of the lots that it needs
    gaps: tuple[str, ...] = ()  # needs that delivered nothing
    shared: tuple[str, ...] = ()  # its materials that other lots have too
    earlier_lots: tuple[EarlierLot, ...] = ()
    piece: Piece | None = None  # for a member of a family; `inherited` then holds its overlay
    family: Lot | None = None  # of a table's lot, with its placeholders
    unsplit: Entry | None = None  # the whole file, of which its piece is a part
    has_peers: bool = False  # other workers begin as its worker does, so that beginning is worth caching
    has_verified_peers: bool = False  # the same, for its verifier
    is_joined: bool = False  # code joins its reply with those of its family
    joined_into: str = ""  # the file that they become
    batched: bool = False  # its calls wait for batches; to keep one step direct, give that step a job without this

    @property
    def unsplit_files(self) -> Changes:
        """Laid over its inputs, this puts the whole file back in place of its piece."""
        if self.piece is None or self.unsplit is None:
            return {}
        return {self.piece.file: self.unsplit}

    @property
    def makes_word(self) -> bool:
        """Whether its reply becomes a Word file, or a part of one."""
        return (self.joined_into or self.lot.reply_file or "").lower().endswith(".docx")

    @property
    def makes_workbook(self) -> bool:
        return (self.joined_into or self.lot.reply_file or "").lower().endswith(".xlsx")

    @property
    def may_break_earlier_checks(self) -> bool:
        """Only the user can mean a later lot to undo an earlier one, as in "draft, then shorten"."""
        return self.kind is LotKind.WRITTEN


@dataclass(frozen=True)
class WorkStep:
    job: Job
    rejected: Outcome | None = None  # the attempt that this one is to mend
    carried: Work | None = None  # for a table: the cells that an earlier run has paid for
    retries_tolerated: bool = False  # for a table: cells that an earlier run tolerated are asked for too
    complaints: tuple[Complaint, ...] = ()  # the user's, which this attempt is to answer
    name: Literal["work"] = "work"


@dataclass(frozen=True)
class CheckStep:
    job: Job
    work: Work
    name: Literal["check"] = "check"


@dataclass(frozen=True)
class ScoutStep:
    job: Job
    key: str
    work: Work
    items: tuple[str, ...] = ()  # of a table, those that the verifier is to rule on
    name: Literal["scout"] = "scout"


@dataclass(frozen=True)
class TableShare:
    """The items of one lot in a verification of a table's cells."""

    job: Job
    work: Work
    items: tuple[str, ...]
    excerpts: tuple[Excerpt, ...] | None = None


@dataclass(frozen=True)
class VerifyStep:
    job: Job
    key: str  # a verification that is repeated gets a new one
    work: Work
    checks: tuple[CheckResult, ...]
    role: Literal["verifier", "screen"] = "verifier"
    excerpts: tuple[Excerpt, ...] | None = None  # None unless a scout went first
    items: tuple[str, ...] = ()  # of a table, those to rule on
    pooled: tuple[TableShare, ...] = ()  # the other lots of its table that the same call rules on
    name: Literal["verify"] = "verify"

    @property
    def shares(self) -> tuple[TableShare, ...]:
        return (TableShare(self.job, self.work, self.items, self.excerpts), *self.pooled)
