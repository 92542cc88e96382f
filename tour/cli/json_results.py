"""What `runs` and `show` print with --json. The keys are a public format."""

from collections import Counter
from pathlib import Path
from typing import Any

from tour.decide.naming import with_whole_ids
from tour.engine.state import State
from tour.files.patch import FilePatch
from tour.journal.sqlite import Journal, is_live
from tour.report import outcome
from tour.schema.errors import InputError, suggest

Json = dict[str, Any]


def of_listed_run(folder: Path, state: State) -> Json:
    return {
        "folder": str(folder),
        "run_id": state.started.run_id,
        "kind": state.started.kind,
        "status": "running" if is_live(folder) else outcome.status_of(state),
        "lots": Counter(lot.status for lot in state.lots.values()),
        "cost_usd": state.cost,
        "goal": state.started.task.goal,
    }


def of_run(folder: Path, name: str = "") -> Json:
    """The content of report.json as it would be now; or, given a name, that of one lot or family."""
    from tour.report.summary import lots_and_merged_result, summarise

    with Journal(folder) as journal:
        state = State.of(journal.events())
        report = summarise(state, journal, folder)
    if is_live(folder):
        report |= {"status": "running", "headline": "It is still running", "next": ""}
    if not name:
        return report
    if not state.knows(name):
        [name] = with_whole_ids([name], state)
    entries: dict[str, Json] = {entry["id"]: entry for entry in (*lots_and_merged_result(report), *report["families"])}
    if name not in entries:
        raise InputError(f'this run has no lot "{name}"', suggest(name, entries))
    return entries[name]


def of_patch(file: FilePatch) -> dict[str, object]:
    """A binary patch is long, and tells a reader nothing."""
    text = None if file.is_binary else file.content.decode(errors="replace")
    return {"path": file.path, "change": file.change, "patch": text}
