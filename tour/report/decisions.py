"""The user's decisions as report.json lists them: whose each was, when, why, and what it changed."""

from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from tour.engine.decision_history import carried_into
from tour.engine.decisions import DecisionRecord
from tour.engine.state import State
from tour.report.folder import VERSIONS
from tour.schema.decisions import CellDecision, Decision
from tour.schema.text import count, one_line, some

Json = dict[str, Any]

MOST_DECISIONS = 3  # on a first screen, and in the closing lines
MOST_NAMES = 3
MOST_VALUE_CHARACTERS = 60
MOST_TEXT_CHARACTERS = 300  # in the line that sums a decision up


def decision_entries(state: State, folder: Path) -> list[Json]:
    """Oldest first, beginning with those that --reuse took over."""
    return [*_carried(state), *(_made_here(record, state, folder) for record in state.decisions.records)]


def _made_here(record: DecisionRecord, state: State, folder: Path) -> Json:
    entry = _entry(record.decision, record.time)
    entry["number"] = record.number
    added = {lot.id for lot in state.decisions.added_lots}
    for id in record.planned_lots or ():
        entry["added_lots" if id in added else "revised_lots"].append(id)
    kept = f"{VERSIONS}/{record.number}"
    if (folder / kept).is_dir():
        entry["kept_in"] = kept
    return entry


def _carried(state: State) -> list[Json]:
    """One decision may have been taken over in many parts, by lot or by cell."""
    decisions: dict[tuple[float, str], Decision] = {}
    cells: dict[tuple[float, str], dict[CellDecision, None]] = {}
    for lot in state.lots.values():
        for carried in carried_into(lot):
            key = (carried.time, carried.run)
            decisions[key] = carried.decision
            cells.setdefault(key, {}).update(dict.fromkeys(carried.decision.cells))
    entries = []
    for time, run in sorted(decisions):
        decision = decisions[time, run].model_copy(update={"cells": tuple(cells[time, run])})
        entries.append(_entry(decision, time) | {"reused_from": run})
    return entries


def _entry(decision: Decision, time: float) -> Json:
    return {
        "number": None,
        "kind": decision.kind,
        "lot": decision.lot or None,
        "by": decision.by,
        "time": f"{datetime.fromtimestamp(time, UTC):%Y-%m-%dT%H:%M:%SZ}",
        "text": decision.text,
        "action": _action(decision),
        "files": list(decision.files),
        "cells": [cell.model_dump(include={"item", "column", "old", "new"}) for cell in decision.cells],
        "revised_lots": [],
        "added_lots": [],
        "kept_in": None,
        "reused_from": "",
    }


def decision_line(entry: Json) -> str:
    line: str = entry["action"]
    if entry["reused_from"]:
        line += f", in run {entry['reused_from']}"
    line += f": “{one_line(entry['text'], MOST_TEXT_CHARACTERS)}”" if entry["text"] else "."
    if entry["added_lots"]:
        line += f" The planner added {some(entry['added_lots'], MOST_NAMES)}."
    return line


def who_decided(decision: Decision) -> str:
    return f"The user {decision.by}".strip()


def _action(decision: Decision) -> str:
    """Such as "The user ada accepted north"."""
    who = who_decided(decision)
    if decision.cells:
        return f"{who} {_done_to_cells(decision)}"
    if decision.kind == "reject":
        return f"{who} sent {decision.lot} back"
    if decision.kind == "revise":
        return f"{who} asked for a revision of {decision.lot or 'the result'}"
    if decision.files:
        return f"{who} accepted {decision.lot} with their own {some(list(decision.files), MOST_NAMES)}"
    return f"{who} accepted {decision.lot}"


def _done_to_cells(decision: Decision) -> str:
    if len(decision.cells) > 1:
        changed = [cell for cell in decision.cells if cell.new != cell.old]
        return f"decided on {count(len(decision.cells), 'cell')} of {decision.lot}, and changed {len(changed):,}"
    [cell] = decision.cells
    name = f"{cell.item}, {cell.column}"
    if cell.new is None:
        return f"sent back {name}, which was {_shown(cell.old)}"
    if cell.new == cell.old:
        return f"accepted {name} as {_shown(cell.new)}"
    return f"changed {name} from {_shown(cell.old)} to {_shown(cell.new)}"


def _shown(value: str) -> str:
    return f"“{one_line(value, MOST_VALUE_CHARACTERS)}”" if value else "not stated"
