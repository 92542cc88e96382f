"""An attempt as data: what goes in and what comes out, with files as hashes, so that it can run anywhere."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

from tour.schema.fields import Data
from tour.schema.task import Lot, Task

MISSION = "mission"


class Entry(NamedTuple):
    """A file in the content store."""

    hash: str
    mode: int
    size: int
    target: str = ""  # for a link in the snapshot: it always reads as that file does


Changes = dict[str, Entry | None]  # None deletes the path


class Fetched(Data):
    """A page or a tool's result, kept so that the verifier reads what the worker read."""

    entry: Entry
    origin: str
    time: str
    moved_to: str = ""

    @property
    def source(self) -> str:
        return f"{self.origin} → {self.moved_to}" if self.moved_to else self.origin


class CheckResult(Data):
    id: str
    criterion: str
    status: Literal["passed", "failed", "not_run"]
    detail: str
    passed_before: bool | None = None  # for a command: on the untouched inputs

    @property
    def history(self) -> str:
        if self.passed_before is None or self.status == "not_run":
            return ""
        if self.status == "passed":
            guard = "passed before too, so it only guards against regression"
            return guard if self.passed_before else "failed before, passes now"
        return "passed before, fails now" if self.passed_before else "failed before too"


@dataclass(frozen=True, slots=True)  # a run holds thousands, and a model takes four times the memory
class Evidence:
    """A quote, and where code found it. It could not look for one in an image or a scan: that is `unchecked`."""

    file: str
    quote: str
    kind: Literal["deliverable", "removed", "source", "tool", "unchecked"]
    hash: str = ""
    line: int = 0
    place: str = ""  # the page or cell, or the URL and time


@dataclass(frozen=True, slots=True)
class Ruling:
    id: str
    criterion: str
    passed: bool
    reason: str
    fix: str = ""
    evidence: tuple[Evidence, ...] = ()


class MicroFix(Data):
    file: str
    old: str
    new: str


class Work(Data):
    """What a worker or a script left."""

    changes: Changes = {}
    dropped: tuple[str, ...] = ()
    fetched: dict[str, Fetched] = {}
    transcript: tuple[str, ...] = ()  # empty if the conversation cannot go on
    looked_at: tuple[str, ...] = ()  # the paths and globs on which the result depends
    fault: str = ""  # why there is nothing to verify

    @property
    def hashes(self) -> set[str]:
        entries = [*self.changes.values(), *(each.entry for each in self.fetched.values())]
        return {entry.hash for entry in entries if entry}


class Outcome(Data):
    status: Literal["verified", "rejected", "unverified"]
    work: Work
    checks: tuple[CheckResult, ...] = ()
    rulings: tuple[Ruling, ...] = ()
    reason: str = ""
    micro_fix: MicroFix | None = None  # it was kept if the status is verified
    fixed_rulings: tuple[Ruling, ...] = ()  # those that a kept micro-fix answered

    @property
    def failures(self) -> dict[str, str]:
        """For each id that failed, what is wrong, the fix expected, and the criterion."""
        failed = {check.id: f"{check.detail} [{check.criterion}]" for check in self.checks if check.status == "failed"}
        for ruling in self.rulings:
            if not ruling.passed:
                fix = f" Fix: {ruling.fix}" if ruling.fix else ""
                failed[ruling.id] = ruling.reason + fix + (f" [{ruling.criterion}]" if ruling.id != MISSION else "")
        return failed

    @property
    def evidence(self) -> list[Evidence]:
        return [each for ruling in (*self.rulings, *self.fixed_rulings) for each in ruling.evidence]

    @property
    def hashes(self) -> set[str]:
        """Of the files and the evidence that it refers to."""
        return self.work.hashes | {each.hash for each in self.evidence}

    @property
    def complaints(self) -> list[str]:
        return [*filter(None, [self.reason]), *(f"{id}: {text}" for id, text in self.failures.items())]


class Attempt(NamedTuple):
    number: int
    tier: str
    continues: bool = False


class Job(Data):
    key: str  # of the work; stable across resumes
    verification: int = 1  # a verification that is repeated gets new keys
    task: Task
    lot: Lot
    attempt: Attempt
    snapshot: str
    inherited: Changes = {}  # the accepted changes of its ancestors
    handed: tuple[str, ...] = ()  # the files of the lots that it needs
    gaps: tuple[str, ...] = ()  # needs that were not verified
    shared: tuple[str, ...] = ()  # its materials that other lots have too
    previous: Outcome | None = None  # the rejected attempt before this one
    work: Work | None = None  # given when only the verification is left to do
