"""Writes a run's task with its lots, as a task file that runs from where it is written."""

import os
from pathlib import Path
from typing import Any

from tour.files.apply import replace_file
from tour.schema.events import Plan, Started
from tour.schema.reader import dump_yaml

PLAN_FILE = "plan.yaml"


def write_plan(file: Path, started: Started, plan: Plan, grid_file: str) -> None:
    written = plan.guiding(started.task).written()
    written["root"] = os.path.relpath(started.root, file.resolve().parent)
    if grid_file:
        written["routing"] = os.path.relpath(grid_file, started.root)
    lots = written.pop("lots", None) or [lot.written() for lot in plan.lots]
    for lot in lots:
        _write_sentences_plainly(lot, "criteria")
    _write_sentences_plainly(written, "done")
    replace_file(file, dump_yaml(written | {"lots": lots}).encode())


def _write_sentences_plainly(holder: dict[str, Any], key: str) -> None:
    criteria = holder.get(key, [])
    for index, criterion in enumerate(criteria):
        if criterion.keys() == {"text"}:
            criteria[index] = criterion["text"]
