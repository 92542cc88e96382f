"""Checks a finished run again, with no model: its hashes, its quotes and its checks. It changes nothing in the run."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from tour.checks.criteria import Checker
from tour.checks.quotes import find_quote
from tour.engine.acceptance import reported_status
from tour.engine.assembly import Assembly, TableRow
from tour.engine.decision_history import DecidedCells, decided_cells_of
from tour.engine.excuses import Excuses
from tour.engine.jobs import JobBuilder
from tour.engine.lots import LotState
from tour.engine.state import State
from tour.files.apply import hash_of
from tour.files.shielding import original_path
from tour.files.snapshot import is_litter
from tour.files.workspace import Library, Workspace
from tour.journal.sqlite import Journal
from tour.measure.audit_decisions import acceptance_faults, undecided_cells
from tour.measure.audit_journal import AuditJournal
from tour.measure.audit_releases import check_may_have_passed, quote_may_have_passed
from tour.measure.audit_samples import recomputed_samples, reported_sample_faults, screening_faults
from tour.measure.audit_tables import MOST_QUOTE_CHARACTERS, cell_faults, checked_passages, joining_fault
from tour.sandbox.commands import Commands
from tour.schema import paths
from tour.schema.attempt import Checks, Outcome
from tour.schema.status import DELIVERING
from tour.schema.text import one_line
from tour.schema.version import FIRST_RELEASE
from tour.tables.row_checks import RowCheckCannotRun, row_faults

# What reading a report.json raises if it is missing, is no JSON, or has another shape.
_DAMAGED_REPORT = (OSError, ValueError, KeyError, TypeError, IndexError)


@dataclass
class Audit:
    """How many things were checked again, and what was wrong."""

    files: int = 0
    quotes: int = 0
    checks: int = 0
    samples: int = 0
    faults: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)  # what fails on what the user accepted, or under newer rules


async def audit(folder: Path, *, network: bool = False, no_sandbox: bool = False, caches: Sequence[Path] = ()) -> Audit:
    with Journal(folder) as journal, AuditJournal(journal) as scratch:  # so commands run again
        state = State.of(journal.events())
        auditor = _Auditor(folder, state, Library(scratch))
        auditor.check_deliverables()
        auditor.check_report_content()
        auditor.check_report_hashes()
        auditor.check_screened_items()
        auditor.check_acceptances()
        await auditor.check_families()
        commands = Commands(
            scratch,
            state.root,
            state.task,
            scope=f"audit-{state.started.run_id}",
            network=network,
            sandbox=not no_sandbox,
            checkout=state.started.checkout,
            caches=caches,
        )
        try:
            await auditor.run_checks(commands)
        finally:
            await commands.close()
    return auditor.result


class _Auditor:
    """Each of its methods adds to `result`."""

    def __init__(self, folder: Path, state: State, library: Library) -> None:
        self._folder = folder
        self._state = state
        self._library = library
        self._jobs = JobBuilder(state, library.snapshot(state.started.snapshot))
        self._is_of_first_release = state.started.version == FIRST_RELEASE
        self._samples = recomputed_samples(state, library.record)
        self.result = Audit(samples=len(self._samples))

    def _fault(self, text: str) -> None:
        self.result.faults.append(text)

    def _note(self, text: str) -> None:
        self.result.notes.append(f"as the user accepted it, {text}")

    def _note_newer_rules(self, text: str) -> None:
        note = f"under rules that are newer than this run, {text}"
        if note not in self.result.notes:  # several rulings may cite one quote
            self.result.notes.append(note)

    def check_deliverables(self) -> None:
        hashes = {path: entry.hash for path, entry in self._state.deliverables.items() if entry}
        files = _files_under(self._folder, "deliverables")
        self.result.files = len(hashes)
        for path, hash in hashes.items():
            if path not in files:
                self._fault(f"deliverables/{path} is missing")
            elif hash_of(files[path]) != hash:
                self._fault(f"deliverables/{path} has changed since the run delivered it")
        for path in files:
            if path in hashes:
                continue
            finding = f"deliverables/{path} was not made by this run"
            if is_litter(path):
                self.result.notes.append(finding)
            else:
                self._fault(finding)

    def check_report_hashes(self) -> None:
        for name, hash in self._state.reported.items():
            if hash_of(self._folder / name) != hash:
                self._fault(f"{name} has changed since the run wrote it")

    def check_report_content(self) -> None:
        try:
            report = json.loads((self._folder / "report.json").read_bytes())
            self._check_report(report)
        except _DAMAGED_REPORT:
            self._fault("report.json is missing or damaged; `tour resume` writes it again")

    def _check_report(self, report: dict[str, Any]) -> None:
        ended = self._state.ended
        if ended and report["status"] != ended.status:
            self._fault(f"the report says {report['status']}, and the journal {ended.status}")
        families = report.get("families", [])  # the reports of earlier releases have none
        for reported in (*report["lots"], *families, report["done"]):
            if reported:
                self._check_reported_lot(reported)
        self.result.faults += reported_sample_faults(report.get("samples", []), self._samples)

    def check_screened_items(self) -> None:
        self.result.faults += screening_faults(self._state, self._samples)

    def check_acceptances(self) -> None:
        self.result.faults += acceptance_faults(self._state)

    def _check_reported_lot(self, reported: dict[str, Any]) -> None:
        lot = self._state.lot(reported["id"])
        if not lot or reported_status(lot, self._state) != reported["status"]:
            self._fault(f"the report says that {reported['id']} is {reported['status']}, and the journal does not")
            return
        if lot.status != "verified" or lot.id in self._state.graph.families:
            return
        for ruling in reported["attempts"][-1]["rulings"]:
            for evidence in ruling["evidence"]:
                self._check_quote(evidence, lot)

    def _check_quote(self, evidence: dict[str, Any], lot: LotState) -> None:
        if evidence["kind"] != "unchecked":
            self.result.quotes += 1
        if _was_cited(evidence, lot) and _is_at_its_line(evidence, self._library):
            return
        quote = one_line(evidence["quote"], MOST_QUOTE_CHARACTERS)
        finding = f"{lot.id}: “{quote}” is not at {evidence['file']}:{evidence['line']}"
        if self._is_of_first_release and quote_may_have_passed(evidence, lot, self._library):
            self._note_newer_rules(finding)
        else:
            self._fault(finding)

    async def check_families(self) -> None:
        for family in self._state.graph.families.values():
            if not family.joins or family.is_passed_over:
                continue
            assembly = Assembly(family, self._state, self._library)
            decided = decided_cells_of(family, self._state)
            for lot in self._state.graph.lots_of([family.id]):
                if lot.lot.columns and lot.delivers and not lot.is_passed_over:
                    await self._check_rows(lot, assembly, decided)
            is_joined = family.delivers and not family.acceptance
            fault = joining_fault(family, assembly) if is_joined else None
            if fault:
                self._fault(fault)

    async def _check_rows(self, lot: LotState, assembly: Assembly, decided: DecidedCells) -> None:
        job = self._jobs.last_job(lot)
        inputs = Workspace(self._library, job.snapshot, job.inherited)
        for row in assembly.rows_of(lot):
            self.result.quotes += len(checked_passages(row))
            self.result.faults += cell_faults(row, lot)
            self.result.faults += undecided_cells(row, decided)
            if row.item.name not in lot.disputed_items:  # a check that fails may be why it is disputed
                await self._run_row_checks(row, lot, inputs)

    async def _run_row_checks(self, row: TableRow, lot: LotState, inputs: Workspace) -> None:
        self.result.checks += len(lot.lot.criteria) - len(lot.lot.judged)
        is_decided = any(cell.standing == "decided" for cell in row.cells.values())
        report = self._note if is_decided else self._fault
        try:
            async for fault in row_faults(row.cells, lot.lot, inputs):
                report(f"{row.item.name}: {one_line(fault)}")
        except RowCheckCannotRun as cause:
            report(f"{row.item.name}: {cause}")

    async def run_checks(self, commands: Commands) -> None:
        state = self._state
        lots = list(state.lots.values())
        if state.done:
            lots.append(state.done)
        for lot in lots:
            if lot.lot.columns:  # its checks are about rows, and ran with its family
                continue
            # A merged result that was repaired is verified though its own outcome is not: the repair holds its checks.
            if lot.delivers and not lot.is_passed_over and lot.outcome and lot.outcome.status in DELIVERING:
                await self._run_checks_of(lot, lot.outcome, commands)

    async def _run_checks_of(self, lot: LotState, outcome: Outcome, commands: Commands) -> None:
        job = self._jobs.last_job(lot)
        inputs = Workspace(self._library, job.snapshot, job.inherited)
        checks = await Checker(job, inputs, commands, passes_on_nothing=self._is_of_first_release).run(outcome.work)
        self.result.checks += len(checks)
        excused = Excuses(lot, outcome.work, self._state).in_checks(Checks(results=checks)).waived
        for check in checks:
            if check.status == "passed":
                continue
            finding = f"{lot.id} {check.id} {check.status}: {one_line(check.headline)}"
            if lot.acceptance or check in excused:
                self._note(finding)
            elif self._is_of_first_release and check_may_have_passed(check, job, outcome, inputs):
                self._note_newer_rules(finding)
            else:
                self._fault(finding)


def _files_under(run_folder: Path, name: str) -> dict[str, Path]:
    files = {}
    for file in (run_folder / name).rglob("*"):
        if not file.is_dir():
            path = original_path(paths.from_disk(file.relative_to(run_folder)))
            files[path.removeprefix(f"{name}/")] = file
    return files


def _was_cited(evidence: dict[str, Any], lot: LotState) -> bool:
    """Whether the journal, too, says that the lot's verifier quoted these bytes."""
    source = (evidence["file"], evidence["hash"], evidence["kind"])
    if not lot.outcome:
        return False
    return source in {(cited.file, cited.hash, cited.kind) for cited in lot.outcome.evidence}


def _is_at_its_line(evidence: dict[str, Any], library: Library) -> bool:
    # An image or a scan is read too: that proves that the journal still holds its bytes.
    document = library.document(evidence["file"], evidence["hash"])
    match = find_quote(evidence["quote"], document)
    if evidence["kind"] == "unchecked":
        return True
    return match is not None and match.line == evidence["line"]
