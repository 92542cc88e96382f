"""Writes a run's task with its lots, as a task file that runs from where it is written."""

import os
from pathlib import Path
from typing import Any

from tour.engine.graph import with_criteria
from tour.engine.state import State
from tour.files.apply import replace_file
from tour.schema.events import Plan, Started
from tour.schema.reader import dump_yaml
from tour.schema.task import Task

PLAN_FILE = "plan.yaml"
TASK_FILE = "task.yaml"  # only for a task that had no file


def write_plan(file: Path, started: Started, plan: Plan, grid_file: str) -> None:
    task = plan.guiding(started.task)
    write_task(file, started, task.model_copy(update={"lots": task.lots or plan.lots}), grid_file)


def write_task(file: Path, started: Started, task: Task, grid_file: str) -> None:
    written = task.written()
    written["root"] = os.path.relpath(started.root, file.resolve().parent)
    if grid_file:
        written["routing"] = os.path.relpath(grid_file, started.root)
    _write_sentences_plainly(written, "done")
    if task.lots:
        written["lots"] = written.pop("lots")  # they come last
        for lot in written["lots"]:
            _write_sentences_plainly(lot, "criteria")
    replace_file(file, dump_yaml(written).encode())


def write_revised_plan(file: Path, state: State, grid_file: str) -> None:
    """With the lots and the criteria that the user's decisions have added."""
    assert state.planned
    lots = [with_criteria(lot, state.graph[lot.id].added_criteria) for lot in state.written_lots]
    started = state.started.model_copy(update={"task": state.started.task.model_copy(update={"lots": lots})})
    write_plan(file, started, state.planned.plan, grid_file)


def _write_sentences_plainly(holder: dict[str, Any], key: str) -> None:
    criteria = holder.get(key, [])
    for index, criterion in enumerate(criteria):
        if criterion.keys() == {"text"}:
            criteria[index] = criterion["text"]
