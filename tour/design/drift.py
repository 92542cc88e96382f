"""`tour design drift`: where documents no longer match the source.

Each document is a lot. Only a verified comparison counts, and the report names every document and source that none
covered.
"""

import json
import posixpath
import shlex
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from tour.checks import markdown
from tour.checks.quotes import find_in_file
from tour.checks.symbols import is_source
from tour.design.audit import audit_references
from tour.design.document import linked_paths
from tour.design.lots import WORK_FOLDER, run_lots
from tour.design.output import write_report
from tour.engine.lots import LotState
from tour.engine.run import Run
from tour.files.workspace import Workspace
from tour.journal.record import Record
from tour.llm.prompts import render
from tour.review.findings import SEVERITIES, severity_rank
from tour.schema.arguments import DriftArguments
from tour.schema.attempt import Changes
from tour.schema.criteria import Criterion
from tour.schema.events import Concluded, Proposed
from tour.schema.task import DONE, REPAIR, Lot
from tour.schema.text import count, distinct, slug, some, unique

KINDS = ["feature missing", "field missing", "shortcut", "different architecture", "name gone", "undocumented logic"]
MAX_NEIGHBOURS = 40  # files of a document's own folder that are considered as its materials
_MAX_ID_LENGTH = 100
_MAX_UNREAD_NAMED = 3

DriftItem = dict[str, Any]  # as `schema_for` describes it, with a `line` added to each quote


@dataclass(frozen=True)
class _DriftReport:
    items: list[DriftItem]  # the gravest first
    uncovered: dict[str, str]  # the documents that were not compared, and why
    unread: list[str]  # the sources that no comparison opened
    documents: list[str]


def schema_path(document: str) -> str:
    return f"{WORK_FOLDER}/{document}.schema.json"


def schema_for(document: str) -> dict[str, object]:
    """The JSON Schema of the deliverable of a document's lot."""
    text = {"type": "string", "minLength": 1}
    code_quote = _object_with(file={"type": "string", "not": {"const": document}}, quote=text)
    item = _object_with(
        kind={"enum": KINDS},
        severity={"enum": SEVERITIES},
        title=text,
        reason=text,
        document=_object_with(file={"const": document}, quote=text),
        code={"anyOf": [code_quote, {"type": "null"}]},
    )
    return _object_with(summary=text, items={"type": "array", "items": item})


def _object_with(**properties: object) -> dict[str, object]:
    return {"type": "object", "properties": properties, "required": list(properties), "additionalProperties": False}


async def drift(run: Run, arguments: DriftArguments) -> bool:
    # The lots' own files are not for the project, so there is nothing to apply.
    run.journal.emit(Proposed(key="proposed/nothing", changes={}))
    readable = [path for path in arguments.documents if _has_text(run.files, path)]
    lot_ids = _lot_ids(readable)
    lots = [_lot(lot_id, path, run.files, run.state.root) for path, lot_id in lot_ids.items()]
    await run_lots(run, lots)

    comparisons = {path: run.state.lots[lot_id] for path, lot_id in lot_ids.items()}
    report = _collect(run.journal, run.files, arguments.documents, comparisons)
    report_file = run.folder / "drift_report.md"
    write_report(report_file, "drift.md", **asdict(report))
    command = f"tour design drift {arguments.as_typed.strip()} --reuse {shlex.quote(str(run.folder))}"
    run.journal.emit(_conclusion(report, report_file, command))
    return not report.items and not report.uncovered


def _has_text(files: Workspace, path: str) -> bool:
    return files.entry(path) is not None and bool(files.document(path).text.strip())


def _lot_ids(documents: list[str]) -> dict[str, str]:
    """The id of each document's lot, by the document's path."""
    taken = {DONE, REPAIR}
    ids = {}
    for path in documents:
        name = slug(path, _MAX_ID_LENGTH) or "document"
        ids[path] = unique(name, taken)
    return ids


def _lot(lot_id: str, document: str, files: Workspace, root: Path) -> Lot:
    text = files.document(document).text
    audit = audit_references(document, text, files, root, all_exist=True)
    suspicions = [finding.title for finding in audit.findings]
    return Lot(
        id=lot_id,
        mission=render("design/drift", path=document, kinds=KINDS, gone=suspicions),
        materials=[document, *_related_sources(document, text, files)],
        output=f"{WORK_FOLDER}/{lot_id}.json",
        criteria=[
            Criterion(text=f"Each item is real drift of {document} from the source, and none is missed."),
            Criterion.model_validate({"schema": schema_path(document)}),
            Criterion(quotes=True, may_be_empty=True),
        ],
    )


def _related_sources(document: str, text: str, files: Workspace) -> list[str]:
    """The sources that a document links to, names, or stands beside."""
    candidates = linked_paths(document, text)
    candidates += [span.text.partition(":")[0] for span in markdown.code_spans(text)]
    folder = posixpath.dirname(document)
    neighbours = [path for path in files.all() if posixpath.dirname(path) == folder]
    candidates += neighbours[:MAX_NEIGHBOURS]
    return [path for path in distinct(candidates) if is_source(path) and files.entry(path)]


def _collect(journal: Record, files: Workspace, documents: list[str], comparisons: dict[str, LotState]) -> _DriftReport:
    """`comparisons` holds the lot of each document that has one."""
    items = []
    uncovered = {path: "it has no text that can be read" for path in documents if path not in comparisons}
    opened: set[str] = set()
    for path, lot in comparisons.items():
        if lot.status == "verified" and lot.outcome:
            items += _located_items(journal, files, lot.accepted)
            opened.update(lot.looked_at)
        else:
            uncovered[path] = f"its comparison is {lot.status}: {lot.reason}"
    items.sort(key=lambda item: severity_rank(item["severity"]))
    sources = [path for path, entry in files.all().items() if is_source(path) and entry.size]
    unread = [path for path in sources if path not in opened]
    return _DriftReport(items, uncovered, unread, documents)


def _located_items(journal: Record, files: Workspace, deliverable: Changes) -> list[DriftItem]:
    items: list[DriftItem] = []
    for entry in deliverable.values():
        if entry:
            items += json.loads(journal.get(entry.hash))["items"]
    for item in items:
        item["document"] = _with_line(item["document"], files)
        if item["code"]:
            item["code"] = _with_line(item["code"], files)
    return items


def _with_line(quote: dict[str, Any], files: Workspace) -> dict[str, Any]:
    passage = find_in_file(quote["quote"], quote["file"], files)
    line = passage.line if passage else 0
    return quote | {"line": line}


def _conclusion(report: _DriftReport, report_file: Path, command: str) -> Concluded:
    lines = []
    for item in report.items:
        quote = item["document"]
        lines.append(f"{item['severity']}: {item['title']} ({quote['file']}:{quote['line']})")
    lines += [f"Not covered: {path}" for path in report.uncovered]
    if report.unread:
        examples = some(report.unread, _MAX_UNREAD_NAMED)
        lines.append(f"Not read by any comparison: {count(len(report.unread), 'source file')} ({examples})")

    summary = f"Drift: {count(len(report.items), 'item')}" if report.items else "No drift found"
    covered = len(report.documents) - len(report.uncovered)
    return Concluded(
        headline=f"{summary}, in {covered} of {count(len(report.documents), 'document')}",
        lines=lines,
        files=[str(report_file)],
        next=command,
        data=asdict(report),
    )
