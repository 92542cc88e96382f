"""Writes a run's reports into its folder. No file is ever left half written."""

import json
import os
from collections.abc import Iterable, Iterator
from functools import partial
from pathlib import Path

from tour.engine.state import State
from tour.files.apply import hash_of
from tour.journal.record import Record
from tour.report import outcome
from tour.report.decisions import decision_line
from tour.report.first_screen import FirstScreen, deliverable_url, first_screen
from tour.report.html import html_report
from tour.report.junit import cases_of, write_junit
from tour.report.sections import Section, reading_of_lot, sections_of
from tour.report.summary import Json, summarise
from tour.schema.events import Reported
from tour.schema.markup import Markdown, escape, templates
from tour.schema.paths import AnyPath

REPORT_FILES = ("report.json", "report.md", "report.html")


def write_reports(folder: Path, record: Record, state: State, junit: AnyPath | None = None) -> None:
    report = summarise(state, record, folder)
    first = first_screen(report, state, folder)
    _write(folder / "report.json", _json_report(report))
    _write(folder / "report.md", _markdown_report(report, state, first, folder))
    _write(folder / "report.html", html_report(report, state, record, first, folder))
    hashes = {name: hash_of(folder / name) for name in REPORT_FILES}
    record.emit(Reported(files=hashes))
    if junit:
        notes = [*report["sampling"], *map(decision_line, report["decisions"])]
        write_junit(Path(junit), f"tour {report['run_id']}", cases_of(report), notes)


def _write(file: Path, parts: Iterable[str]) -> None:
    """Part by part, so that a large report is never held in memory whole."""
    draft = file.with_name(f".{file.name}.new")
    try:
        with draft.open("w", encoding="utf-8", errors="backslashreplace") as stream:
            stream.writelines(parts)
        os.replace(draft, file)
    finally:
        draft.unlink(missing_ok=True)


def _markdown_report(report: Json, state: State, first: FirstScreen, folder: Path) -> Iterator[str]:
    template = templates("tour.report").get_template("report.md")
    sections = sections_of(report, state)
    lots = [lot for section in sections for lot in section.lots]
    if report["done"]:
        sections.append(Section([report["done"]]))
        lots.append(report["done"])
    return template.generate(
        report=report,
        first=first,
        link_to=partial(_link_to, folder),
        sections=sections,
        lots=lots,
        reading_of=partial(reading_of_lot, state=state),
        cost=outcome.cost_line(state),
    )


def _link_to(folder: Path, deliverable: str) -> Markdown:
    return Markdown(f"[{escape(deliverable)}]({deliverable_url(folder, deliverable)})")


def _json_report(report: Json) -> Iterator[str]:
    """A line for each key and each item of a list: readable, and far quicker than indenting every level."""
    separator = "{"
    for key, value in report.items():
        yield f'{separator}\n "{key}": '
        if isinstance(value, list) and value:
            yield from _json_list(value)
        else:
            yield json.dumps(value)
        separator = ","
    yield "\n}\n"


def _json_list(items: list[object]) -> Iterator[str]:
    separator = "["
    for item in items:
        yield f"{separator}\n  {json.dumps(item)}"
        separator = ","
    yield "\n ]"
