"""Checks that an archive agrees with itself. With no journal and no materials, that is all that can be checked."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path

from pydantic import ValidationError

from tour.checks.quotes import find_quote
from tour.schema.errors import InputError
from tour.schema.text import digest, one_line
from tour.sharing import archive
from tour.sharing.archive import DELIVERABLES, MANIFEST, REPORT_JSON
from tour.sharing.audit_tables import table_faults
from tour.sharing.deliverables import SharedFiles
from tour.sharing.model import FORMAT_VERSION, SharedReport

MOST_FAULTS = 50
MOST_QUOTE_CHARACTERS = 60
_REPORTS = ("report.html", "report.md", REPORT_JSON)
_MANIFEST_LINE = re.compile(r"^\\?([0-9a-f]{64})  (.+)$", re.MULTILINE)
_VERSION = re.compile(rb'\{\s*"version": (\d{1,9}),')


@dataclass
class ArchiveAudit:
    faults: list[str] = field(default_factory=list)
    fingerprint: str = ""  # empty if the archive could not be read
    files: int = 0
    quotes: int = 0  # of the deliverables, which were found again
    source_quotes: int = 0  # which cannot be
    rows: int = 0
    headline: str = ""


def audit_archive(file: Path) -> ArchiveAudit:
    """Raises InputError if it is no zip file, or a sound archive from a newer version."""
    try:
        members = archive.unpack(file)
    except archive.UnsafeArchive as danger:
        return ArchiveAudit([str(danger)])
    result = ArchiveAudit(fingerprint=archive.fingerprint_of(members), files=len(members))
    if MANIFEST not in members:
        result.faults.append(f"{MANIFEST} is missing: it was removed, or `tour share` did not make this archive")
        return result
    result.faults += islice(_manifest_faults(members), MOST_FAULTS)

    version = _VERSION.match(members.get(REPORT_JSON, b""))
    if version and int(version[1]) > FORMAT_VERSION and not result.faults:
        raise InputError(f"{file} is from a newer version of tour", "upgrade tour to audit it")
    try:
        report = SharedReport.model_validate_json(members.get(REPORT_JSON, b""))
    except ValidationError:
        result.faults.append(f"{REPORT_JSON} is missing, or is not a shared report")
        return result
    result.faults += islice(_report_faults(report, members), MOST_FAULTS)
    result.headline = one_line(report.headline)
    result.quotes = len([quote for quote in report.quotes if quote.kind == "deliverable"])
    result.source_quotes = len(report.quotes) - result.quotes
    for table in report.tables:
        result.rows += len(table.rows)
        result.source_quotes += sum(len(cell.passages) for row in table.rows for cell in row.cells)
    return result


def _manifest_faults(members: dict[str, bytes]) -> Iterator[str]:
    if members[MANIFEST] == archive.manifest_of(members):
        return
    listed = {name: hash for hash, name in _MANIFEST_LINE.findall(members[MANIFEST].decode(errors="replace"))}
    found = {archive.listed_name(name): digest(content) for name, content in members.items() if name != MANIFEST}
    if listed == found:
        yield f"{MANIFEST} has changed since it was shared"
    for name in sorted(listed.keys() | found.keys()):
        if name not in found:
            yield f"{one_line(name)} was removed"
        elif name not in listed:
            yield f"{one_line(name)} was added"
        elif listed[name] != found[name]:
            yield f"{one_line(name)} has changed since it was shared"


def _report_faults(report: SharedReport, members: dict[str, bytes]) -> Iterator[str]:
    produced = {DELIVERABLES + file.path: file for file in report.produced if file.sha256}
    expected = {MANIFEST, *_REPORTS, *produced}
    for name in sorted(members.keys() - expected):
        yield f"the report does not list {one_line(name)}"
    for name in sorted(expected - members.keys()):
        yield f"the archive lacks {one_line(name)}"

    files = SharedFiles({})
    for name, file in produced.items():
        if name not in members:
            continue
        files.content[file.path] = members[name]
        if (file.sha256, file.bytes) != (digest(members[name]), len(members[name])):
            yield f"{one_line(name)} is not the file that the report describes"

    for quote in report.quotes:
        if quote.kind != "deliverable":
            continue
        if quote.file not in files.content or not find_quote(quote.quote, files.document(quote.file)):
            yield f"“{one_line(quote.quote, MOST_QUOTE_CHARACTERS)}” is not in {DELIVERABLES}{one_line(quote.file)}"
    for table in report.tables:
        yield from table_faults(table, files)
    yield from _status_faults(report)


def _status_faults(report: SharedReport) -> Iterator[str]:
    if report.status != "verified":
        return
    for lot in report.lots:
        if lot.status != "verified":
            yield f"the report calls the run verified, though lot {one_line(lot.id)} is {lot.status}"
