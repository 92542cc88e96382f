"""Writes a run's deliverables and reports into its folder."""

import json
import os
from collections.abc import Iterable
from pathlib import Path

from tour.engine.state import State
from tour.files.apply import hash_of, replace_file
from tour.journal.record import Record
from tour.report import outcome
from tour.report.html import page
from tour.report.junit import cases_of, write_junit
from tour.report.summary import Json, summarise
from tour.sandbox.copies import remove
from tour.schema.events import Reported
from tour.schema.markup import templates
from tour.schema.paths import AnyPath, from_disk, on_disk


def write_deliverables(folder: Path, record: Record, state: State) -> None:
    """A file that is there with other content is replaced only if this run made it: the user may have edited it."""
    outcomes = (
        version.work
        for lot in (*state.lots.values(), *state.graph.retired.values())
        for tried in lot.attempts
        for version in (tried.draft, tried.fixed)
        if version
    )
    made = {hash for work in outcomes for hash in work.hashes}
    (base := folder / "deliverables").mkdir(exist_ok=True)
    wanted = {path: entry for path, entry in state.deliverables.items() if entry}
    for file in [file for file in base.rglob("*") if file.is_file()]:
        entry, hash = wanted.get(path := from_disk(file.relative_to(base))), hash_of(file)
        if (entry and entry.hash == hash) or hash not in made:
            wanted.pop(path, None)
        else:
            file.unlink()
    for path, entry in wanted.items():
        if (place := base / on_disk(path)).is_dir():
            remove(str(place))
        replace_file(place, record.get(entry.hash), entry.mode)


def write_reports(folder: Path, record: Record, state: State, junit: AnyPath | None = None) -> None:
    report = summarise(state, record, folder)
    shown = {"report": report, "cost": outcome.cost_line(state)}
    _write(folder / "report.json", _json_lines(report))
    _write(folder / "report.md", templates("tour.report").get_template("report.md").generate(shown))
    _write(folder / "report.html", page(shown, state, record))
    record.emit(Reported(files={name: hash_of(folder / name) for name in ("report.json", "report.md", "report.html")}))
    if junit:
        write_junit(Path(junit), f"tour {report['run_id']}", cases_of(report))


def _write(file: Path, parts: Iterable[str]) -> None:
    draft = file.with_name(f".{file.name}.new")
    try:
        with draft.open("w", encoding="utf-8", errors="backslashreplace") as stream:
            stream.writelines(parts)
        os.replace(draft, file)
    finally:
        draft.unlink(missing_ok=True)


def _json_lines(report: Json) -> Iterable[str]:
    """A line for each key and each item of a list: readable, and far quicker than indenting every level."""
    for at, (key, value) in enumerate(report.items()):
        yield f'{"," if at else "{"}\n "{key}": '
        if isinstance(value, list) and value:
            yield from (f"{',' if index else '['}\n  {json.dumps(item)}" for index, item in enumerate(value))
            yield "\n ]"
        else:
            yield json.dumps(value)
    yield "\n}\n"
