"""The files that `tour init` writes, and the JSON Schemas that tie them to an editor."""

import json
from pathlib import Path
from typing import Any

from tour.schema.errors import InputError
from tour.schema.grid import Grid
from tour.schema.routing import FILE_NAME, packaged_grid
from tour.schema.task import Task
from tour.schema.text import some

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

# USD for the whole run. It pauses before it would spend more.
budget: 5
"""


def json_schema(kind: str) -> str:
    schema: dict[str, Any] = (Task if kind == "task" else Grid).model_json_schema()
    if kind != "task":  # a user's grid is laid over the default, so it need not be whole
        parts = schema["$defs"]
        for part in (schema, parts["Model"], parts["Route"], parts["LongContext"]):
            del part["required"]
        parts["Route"] = {"anyOf": [{"type": "string"}, parts["Route"]]}
    return json.dumps({"$schema": "https://json-schema.org/draft/2020-12/schema", **schema}, indent=1) + "\n"


def write_starter(folder: Path) -> list[Path]:
    files = {}
    for kind, name, text in [("task", "task.yaml", _TASK), ("routing", FILE_NAME, packaged_grid())]:
        files[folder / name] = f"# yaml-language-server: $schema=.tour/{kind}.schema.json\n{text}"
        files[folder / ".tour" / f"{kind}.schema.json"] = json_schema(kind)
    if taken := [str(file) for file in files if file.suffix == ".yaml" and (file.exists() or file.is_symlink())]:
        raise InputError(f"nothing was written, since this is there already: {some(taken)}", "name another folder")
    for file, text in files.items():
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(text, "utf-8")
    return list(files)
