"""Checks a finished run again, with no model: its hashes, its quotes and its checks."""

import json
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from tour.checks.criteria import Checker
from tour.checks.quotes import find_quote
from tour.engine.jobs import JobBuilder
from tour.engine.lots import LotState
from tour.engine.state import State
from tour.files.apply import hash_of
from tour.files.workspace import Library, Workspace
from tour.journal.sqlite import Journal
from tour.sandbox.commands import Commands
from tour.schema import paths
from tour.schema.errors import TourError
from tour.schema.text import digest, one_line


class _Scratch(Journal):
    """Reads a run's files, but knows none of its steps and leaves it untouched."""

    def __init__(self, run: Journal) -> None:
        super().__init__(None, write=True)
        self._run = run

    def get(self, hash: str) -> bytes:
        if digest(data := super().get(hash) if self.has(hash) else self._run.get(hash)) != hash:
            raise TourError(f"the journal in {self._run.folder} was altered: {hash[:12]} is not that file")
        return data


@dataclass
class Audit:
    files: int = 0
    quotes: int = 0
    checks: int = 0
    faults: list[str] = field(default_factory=list)


async def audit(folder: Path, *, network: bool = False, no_sandbox: bool = False) -> Audit:
    with Journal(folder) as journal, _Scratch(journal) as scratch:
        state, library, result = State.of(journal.events()), Library(scratch), Audit()
        result.faults += _file_faults(folder / "deliverables", state, result)
        try:
            result.faults += _report_faults(json.loads((folder / "report.json").read_bytes()), state, library, result)
        except (OSError, ValueError, KeyError, TypeError, IndexError):
            result.faults.append("report.json is missing or damaged; `tour resume` writes it again")
        altered = (name for name, hash in state.reported.items() if hash_of(folder / name) != hash)
        result.faults += [f"{name} has changed since the run wrote it" for name in altered]
        started, sandbox = state.started, not no_sandbox
        commands = Commands(
            scratch, state.root, started.task, scope=f"audit-{started.run_id}", network=network, sandbox=sandbox
        )
        jobs = JobBuilder(state, library.snapshot(started.snapshot))
        try:
            for lot in filter(None, [*state.lots.values(), state.done]):
                if lot.status == "verified" and lot.outcome and lot.outcome.status == "verified":
                    job = jobs.last_job(lot)
                    checks = await Checker(job, Workspace(library, job.snapshot, job.inherited), commands).run(
                        lot.outcome.work
                    )
                    result.checks += len(checks)
                    wrong = (check for check in checks if check.status != "passed")
                    result.faults += [f"{lot.lot.id} {c.id} {c.status}: {one_line(c.detail)}" for c in wrong]
        finally:
            await commands.close()
    return result


def _file_faults(folder: Path, state: State, result: Audit) -> Iterator[str]:
    expected = {path: entry.hash for path, entry in state.deliverables.items() if entry}
    found = {paths.from_disk(file.relative_to(folder)): file for file in folder.rglob("*") if not file.is_dir()}
    result.files = len(expected)
    for path in {**expected, **found}:
        if path not in found or path not in expected:
            yield f"deliverables/{path} {'is missing' if path in expected else 'was not made by this run'}"
        elif hash_of(found[path]) != expected[path]:
            yield f"deliverables/{path} has changed since it was verified"


def _report_faults(report: dict[str, Any], state: State, library: Library, result: Audit) -> Iterator[str]:
    if state.ended and report["status"] != state.ended.status:
        yield f"the report says {report['status']}, and the journal {state.ended.status}"
    for entry in filter(None, [*report["lots"], report["done"]]):
        lot = state.lot(entry["id"])
        if not lot or lot.status != entry["status"]:
            yield f"the report says that {entry['id']} is {entry['status']}, and the journal does not"
        elif lot.status == "verified":
            for evidence in (each for ruling in entry["attempts"][-1]["rulings"] for each in ruling["evidence"]):
                result.quotes += evidence["kind"] != "unchecked"
                if not _holds(evidence, lot, library):
                    quote = one_line(evidence["quote"], 60)
                    yield f"{entry['id']}: “{quote}” is not at {evidence['file']}:{evidence['line']}"


def _holds(evidence: dict[str, Any], lot: LotState, library: Library) -> bool:
    known = {(each.file, each.hash, each.kind) for each in lot.outcome.evidence} if lot.outcome else set()
    if (evidence["file"], evidence["hash"], evidence["kind"]) not in known:
        return False
    found = find_quote(evidence["quote"], library.document(evidence["file"], evidence["hash"]))
    return evidence["kind"] == "unchecked" or bool(found and found.line == evidence["line"])
