"""What the steps of an attempt give back: work, check results and a verdict. Files are named by their hashes."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

from tour.schema.command_output import headline
from tour.schema.excerpts import Reading
from tour.schema.fields import Data

MISSION = "mission"


class Entry(NamedTuple):
    """A file in the content store."""

    hash: str
    mode: int
    size: int
    target: str = ""  # for a link in the snapshot: it always reads as that file does


Changes = dict[str, Entry | None]  # None deletes the path


class Attempt(NamedTuple):
    """A rung of the ladder."""

    number: int
    tier: str
    continues: bool = False  # in the conversation and on the files of the attempt before it


class Fetched(Data):
    """A page or a tool's result, kept so that the verifier reads what the worker read."""

    entry: Entry
    origin: str
    time: str
    moved_to: str = ""

    @property
    def source(self) -> str:
        if self.moved_to:
            return f"{self.origin} → {self.moved_to}"
        return self.origin


EvidenceKind = Literal["deliverable", "removed", "source", "tool", "unchecked"]


@dataclass(frozen=True, slots=True)  # a run holds thousands, and a model takes four times the memory
class Evidence:
    """A quote, and where code found it. It could not look for one in an image or a scan: that is `unchecked`."""

    file: str
    quote: str
    kind: EvidenceKind
    hash: str = ""
    line: int = 0
    place: str = ""  # the page or cell, or the URL and time


@dataclass(frozen=True, slots=True)
class Dispute:
    """A cell of a table that code or the verifier does not accept."""

    item: str
    column: str
    reason: str
    fix: str = ""
    evidence: tuple[Evidence, ...] = ()
    is_tolerated: bool = False  # an earlier run's table was accepted with it, so it climbs no ladder again
    rung: int = 1  # the number of the attempt at which the cell was last asked for
    is_close: bool = False  # the verifier could have ruled either way

    @property
    def complaint(self) -> str:
        text = f"{self.item}, {self.column}: {self.reason}"
        return f"{text} Fix: {self.fix}" if self.fix else text


CellName = tuple[str, str]  # an item and a column


class TableWork(Data):
    """How the cells of a table's lot stand when its worker has ended. The cells themselves are its one file."""

    disputes: tuple[Dispute, ...] = ()  # those that code found, or that were carried over
    fresh: tuple[str, ...] = ()  # the items with a cell on which nobody has ruled yet
    redone: tuple[str, ...] = ()  # those with a new value for a cell that the verifier disputed
    screened: tuple[str, ...] = ()  # those whose cells only the screen has passed
    close_passes: tuple[CellName, ...] = ()  # the settled cells that were close calls
    decided: int = 0  # the cells that the user set or accepted
    not_run: str = ""  # why a check of the rows could not run
    has_unchecked_quotes: bool = False  # from an image or a scan


class Work(Data):
    """What a worker or a script left."""

    changes: Changes = {}
    dropped: tuple[str, ...] = ()  # paths that it changed without the right to
    fetched: dict[str, Fetched] = {}
    transcript: tuple[str, ...] = ()  # empty if the conversation cannot go on
    looked_at: tuple[str, ...] = ()  # the paths and globs on which the work depends
    fault: str = ""  # why there is nothing to verify
    gave_up: bool = False  # its worker could write files, and ended without changing any
    was_refused: bool = False  # the provider refused every request of its ladder so far, so nothing was done
    table: TableWork | None = None
    unseen_inputs: tuple[str, ...] = ()  # of a fan-in, the files that the worker never saw whole
    lost_lines: int = 0  # of the file that a joined file replaces, if no lot had those lines as its own piece

    @property
    def hashes(self) -> set[str]:
        written = {entry.hash for entry in self.changes.values() if entry}
        return written | {page.entry.hash for page in self.fetched.values()}


CheckStatus = Literal["passed", "failed", "not_run"]
# How a command fared on the old code. Only "failed" says that a test ran there, and failed.
Before = Literal["passed", "failed", "not_started", "not_loaded", "not_mended", "passed_with_new_tests"]
ChangeToTest = Literal["deleted", "changed", "new settings", "new"]  # the most suspect first


class CheckResult(Data):
    id: str  # `c2`, or `north.c2` for a check of the earlier lot `north`
    criterion: str
    status: CheckStatus
    detail: str
    passed_before: bool | None = None  # for a command: on the untouched inputs
    before: Before | None = None  # where `passed_before` does not tell it all
    changed_tests: dict[str, ChangeToTest] = {}  # of a command that passes: its tests, their settings and its scripts
    still_failing: tuple[str, ...] = ()  # the tests that do not count, since they failed before
    flaky: tuple[str, ...] = ()  # the tests that passed in one run of two

    @property
    def headline(self) -> str:
        """Its detail, with a command's output cut down to the error."""
        return headline(self.detail)

    @property
    def failed_before(self) -> bool:
        """Not a command that had nothing to run until a lot wrote its tests."""
        return self.passed_before is False and self.before not in ("not_started", "passed_with_new_tests")

    @property
    def history(self) -> str:
        if self.passed_before is None or self.status == "not_run":
            return ""
        on_inputs = "passed" if self.passed_before else "failed"
        return _HISTORIES[self.before or on_inputs, self.status]


_HISTORIES = {
    ("passed", "passed"): "passed before too, so it only guards against regression",
    ("passed", "failed"): "passed before, fails now",
    ("failed", "passed"): "failed before, passes now",
    ("failed", "failed"): "failed before too",
    ("not_started", "passed"): "ran no test on the old code, passes now",
    ("not_started", "failed"): "ran no test on the old code",
    ("not_loaded", "passed"): "did not load or compile on the old code, passes now",
    ("not_loaded", "failed"): "did not load or compile on the old code",
    ("not_mended", "passed"): "mends no failing test, so it only guards against regression",
    ("not_mended", "failed"): "",
    ("passed_with_new_tests", "passed"): "passes on the old code too with the new tests or scripts, so it shows no fix",
    ("passed_with_new_tests", "failed"): "shows no fix",
}


class Checks(Data):
    """The results of all the mechanical checks on one piece of work."""

    results: tuple[CheckResult, ...] = ()
    waived: tuple[CheckResult, ...] = ()  # those that fail and do not count, since the user wanted it so

    def having(self, status: CheckStatus) -> list[CheckResult]:
        return [result for result in self.results if result.status == status]


@dataclass(frozen=True, slots=True)
class Ruling:
    id: str
    criterion: str
    passed: bool
    reason: str
    fix: str = ""
    evidence: tuple[Evidence, ...] = ()
    is_close: bool = False  # the verifier could have ruled either way

    @property
    def complaint(self) -> str:
        """What is wrong, the fix expected, and the criterion."""
        text = self.reason
        if self.fix:
            text += f" Fix: {self.fix}"
        if self.id != MISSION:
            text += f" [{self.criterion}]"
        return text


class MicroFix(Data):
    file: str
    old: str
    new: str


class Verdict(Data):
    """What one verification came to."""

    rulings: tuple[Ruling, ...] = ()
    ruled: dict[str, str] = {}  # for a table: the items that got a ruling, each with the model and effort that gave it
    missed: tuple[str, ...] = ()  # and those that were asked about, and got none
    disputes: tuple[Dispute, ...] = ()  # every other cell of the items that got a ruling has passed
    close_passes: tuple[CellName, ...] = ()  # the cells that passed as close calls
    fault: str = ""  # why no valid verdict came
    looked_at: tuple[str, ...] = ()  # the paths and globs on which the verdict depends
    micro_fix: MicroFix | None = None
    fixed_work: Work | None = None  # with the micro-fix applied, if it keeps the rules
    reading: Reading | None = None  # None if it was shown the deliverable and every source whole

    @property
    def passed(self) -> bool:
        return not self.fault and not self.disputes and all(ruling.passed for ruling in self.rulings)

    @property
    def hashes(self) -> set[str]:
        findings: list[Ruling | Dispute] = [*self.rulings, *self.disputes]
        hashes = {evidence.hash for finding in findings for evidence in finding.evidence} - {""}
        if self.fixed_work:
            hashes |= self.fixed_work.hashes
        return hashes


class Outcome(Data):
    """What an attempt came to, all its steps taken together."""

    status: Literal["verified", "screened", "accepted", "rejected", "unverified"]
    work: Work
    checks: tuple[CheckResult, ...] = ()
    waived: tuple[CheckResult, ...] = ()
    rulings: tuple[Ruling, ...] = ()
    ruled: dict[str, str] = {}  # the items of a table on which a verifier ruled, and that verifier
    screened: tuple[str, ...] = ()  # the items that only the screen has passed
    disputes: tuple[Dispute, ...] = ()
    close_passes: tuple[CellName, ...] = ()
    reading: Reading | None = None
    reason: str = ""
    micro_fix: MicroFix | None = None  # it was kept if the status is verified
    fixed_rulings: tuple[Ruling, ...] = ()  # those that a kept micro-fix answered

    @property
    def failures(self) -> dict[str, str]:
        """The complaint about each criterion that failed, by its id."""
        return self._failures(in_brief=False)

    def _failures(self, *, in_brief: bool) -> dict[str, str]:
        failures = {}
        for check in self.checks:
            if check.status == "failed":
                detail = check.headline if in_brief else check.detail
                failures[check.id] = f"{detail} [{check.criterion}]"
        for ruling in self.rulings:
            if not ruling.passed:
                failures[ruling.id] = ruling.complaint
        return failures

    @property
    def complaints(self) -> list[str]:
        return self._complaints(self.reason, self.failures)

    @property
    def headlines(self) -> list[str]:
        """The complaints, with each command's output cut down to its error."""
        return self._complaints(headline(self.reason), self._failures(in_brief=True))

    def _complaints(self, reason: str, failures: dict[str, str]) -> list[str]:
        complaints = [f"{id}: {text}" for id, text in failures.items()]
        complaints += [dispute.complaint for dispute in self.disputes]
        if reason:
            complaints.insert(0, reason)
        return complaints

    @property
    def evidence(self) -> list[Evidence]:
        return [evidence for ruling in (*self.rulings, *self.fixed_rulings) for evidence in ruling.evidence]
