"""The files that `tour init` writes, and the JSON Schemas that tie them to an editor."""

import json
import os
from pathlib import Path
from typing import Any

from tour.schema.errors import InputError
from tour.schema.grid import Grid
from tour.schema.routing import FILE_NAME, packaged_grid
from tour.schema.task import Task
from tour.schema.text import some

TASK_FILE = Path("task.yaml")

_DIALECT = "https://json-schema.org/draft/2020-12/schema"
_TASK = """\
# What to achieve. A planner cuts it into lots, unless you write `lots` yourself.
goal: Say here what you want, and for whom.

# All that models may read: files, folders, globs or URLs, relative to this file.
# materials: [notes/, figures.xlsx]

# Given to the planner, every worker and the verifier.
# constraints:
#   - Write in plain English.

# Criteria for the whole result: sentences for the verifier, or checks for code.
# done:
#   - Every recommendation names its source.
#   - {max_words: 400, file: summary.md}
#   - command: python -m pytest -q

# For code: what no lot may change, and ignored folders that commands need.
# protect: [tests/**]
# mount: [.venv]

# A command that prepares the environment in the sandbox. If it downloads packages, run with --network.
# setup: uv sync

# Variables for `setup` and every command. Your own are not passed on.
# env: {TZ: UTC}

# USD for the whole run. It pauses before it would spend more.
budget: 5
"""


def json_schema(kind: str) -> str:
    """The schema of a task file if `kind` is "task", and otherwise that of a grid."""
    schema = Task.model_json_schema() if kind == "task" else _grid_schema()
    return json.dumps({"$schema": _DIALECT, **schema}, indent=1) + "\n"


def _grid_schema() -> dict[str, Any]:
    schema = Grid.model_json_schema()
    definitions = schema["$defs"]

    # A user's grid is laid over the default, so it need not be whole.
    del schema["required"]
    for name in ("Model", "Route", "LongContext"):
        del definitions[name]["required"]

    # A route may be just the name of a model.
    definitions["Route"] = {"anyOf": [{"type": "string"}, definitions["Route"]]}
    return schema


def write_starter(folder: Path) -> list[Path]:
    """Write the files and return their paths. If a task or a grid is there already, nothing is written."""
    grid_file = Path(FILE_NAME)
    existing = [str(folder / file) for file in (TASK_FILE, grid_file) if os.path.lexists(folder / file)]
    if existing:
        raise InputError(f"nothing was written, since this is there already: {some(existing)}", "name another folder")
    task_files = with_schema("task", TASK_FILE, _TASK.encode())
    grid_files = with_schema("routing", grid_file, packaged_grid().encode())
    return write_files(folder, task_files | grid_files)


def with_schema(kind: str, file: Path, content: bytes) -> dict[Path, bytes]:
    """A YAML file whose first line names its schema for an editor, and that schema."""
    schema_file = Path(f".tour/{kind}.schema.json")
    first_line = f"# yaml-language-server: $schema={schema_file}\n"
    return {file: first_line.encode() + content, schema_file: json_schema(kind).encode()}


def write_files(folder: Path, files: dict[Path, bytes]) -> list[Path]:
    written = []
    for path, content in files.items():
        file = folder / path
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(content)
        written.append(file)
    return written
