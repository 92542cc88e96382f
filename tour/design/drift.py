"""`tour design drift`: where documents no longer match the source."""

import json
import shlex
from typing import Any

from tour.checks import markdown
from tour.checks.quotes import find_in_file
from tour.checks.symbols import is_source
from tour.design.audit import DocumentAudit
from tour.design.document import write_report
from tour.design.lots import WORK_FOLDER, run_lots
from tour.engine.run import Run
from tour.llm.prompts import render
from tour.review.reviewer import SEVERITIES
from tour.schema.arguments import DriftArguments
from tour.schema.events import Concluded, Proposed
from tour.schema.task import DONE, REPAIR, Criterion, Lot
from tour.schema.text import count, slug, some, unique

KINDS = ["feature missing", "field missing", "shortcut", "different architecture", "name gone", "undocumented logic"]
MOST_BESIDE = 40


def _closed(**properties: object) -> dict[str, object]:
    return {"type": "object", "properties": properties, "required": list(properties), "additionalProperties": False}


_TEXT = {"type": "string", "minLength": 1}


def schema_path(document: str) -> str:
    return f"{WORK_FOLDER}/{document}.schema.json"


def schema_for(document: str) -> dict[str, object]:
    item = _closed(
        kind={"enum": KINDS},
        severity={"enum": SEVERITIES},
        title=_TEXT,
        reason=_TEXT,
        document=_closed(file={"const": document}, quote=_TEXT),
        code={"anyOf": [_closed(file={"type": "string", "not": {"const": document}}, quote=_TEXT), {"type": "null"}]},
    )
    return _closed(summary=_TEXT, items={"type": "array", "items": item})


async def drift(run: Run, arguments: DriftArguments) -> bool:
    run.journal.emit(Proposed(key="proposed/nothing", changes={}))
    documents, taken = arguments.documents, {DONE, REPAIR}
    readable = [path for path in documents if run.files.entry(path) and run.files.document(path).text.strip()]
    ids = {path: unique(slug(path, 100) or "document", taken) for path in readable}
    await run_lots(run, [_lot(run, path, id) for path, id in ids.items()])

    items, read = [], set[str]()
    uncovered = {path: "it has no text that can be read" for path in documents if path not in ids}
    for path, id in ids.items():
        lot = run.state.lots[id]
        if lot.status != "verified" or not lot.outcome:
            uncovered[path] = f"its comparison is {lot.status}: {lot.reason}"
            continue
        read.update(lot.looked_at)
        for entry in filter(None, lot.accepted.values()):
            items += [_located(run, item) for item in json.loads(run.journal.get(entry.hash))["items"]]
    items.sort(key=lambda item: SEVERITIES.index(item["severity"]))
    unread = [path for path, entry in run.files.all().items() if is_source(path) and entry.size and path not in read]
    found = {"items": items, "uncovered": uncovered, "unread": unread, "documents": documents}
    report = write_report(run.folder / "drift_report.md", "drift.md", **found)

    verdict = f"Drift: {count(len(items), 'item')}" if items else "No drift found"
    lines = [
        f"{item['severity']}: {item['title']} ({item['document']['file']}:{item['document']['line']})" for item in items
    ]
    lines += [f"Not covered: {path}" for path in uncovered]
    if unread:
        lines.append(f"Not read by any comparison: {count(len(unread), 'source file')} ({some(unread, 3)})")
    headline = f"{verdict}, in {len(documents) - len(uncovered)} of {count(len(documents), 'document')}"
    command = f"tour design drift {arguments.as_typed} --reuse {shlex.quote(str(run.folder))}"
    run.journal.emit(
        Concluded(headline=headline, lines=lines, files=[report], next=" ".join(command.split()), data=found)
    )
    return not items and not uncovered


def _lot(run: Run, path: str, id: str) -> Lot:
    files, text = run.files, run.files.document(path).text
    links = (markdown.local_target(link.text, path) for link in markdown.links(text))
    named = [
        *(target[0] for target in links if target),
        *(span.text.partition(":")[0] for span in markdown.code_spans(text)),
    ]
    folder = path.rpartition("/")[0]
    beside = [each for each in files.all() if each.rpartition("/")[0] == folder][:MOST_BESIDE]
    sources = [each for each in dict.fromkeys([*named, *beside]) if is_source(each) and files.entry(each)]
    gone = DocumentAudit(path, text, files, run.state.root, all_exist=True).missing_things()
    return Lot(
        id=id,
        mission=render("design/drift", path=path, kinds=KINDS, gone=[finding.title for finding in gone]),
        materials=[path, *sources],
        output=f"{WORK_FOLDER}/{id}.json",
        criteria=[
            Criterion(text=f"Each item is real drift of {path} from the source, and none is missed."),
            Criterion.model_validate({"schema": schema_path(path)}),
            Criterion(quotes=True),
        ],
    )


def _located(run: Run, item: dict[str, Any]) -> dict[str, Any]:
    for quote in filter(None, [item["document"], item["code"]]):
        found = find_in_file(quote["quote"], quote["file"], run.files)
        quote["line"] = found.line if found else 0
    return item
