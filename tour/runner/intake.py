"""Reads what a new run starts from: its task, its root and its grid."""

import os
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath
from typing import Any

from tour.plan.expand import fill_path
from tour.review.reviewer import PERSONAS_FOLDER, read_personas
from tour.runner.options import Options
from tour.spec import paths
from tour.spec.errors import InputError
from tour.spec.grid import PLANNER_TIER
from tour.spec.reader import Source, read_text, read_yaml
from tour.spec.routing import Routing, find_grid, load_routing
from tour.spec.task import Criterion, Lot, Task


@dataclass
class Intake:
    kind: str
    task: Task
    root: Path
    routing: Routing
    source: Source
    arguments: dict[str, Any] = field(default_factory=dict)
    leave_out: list[str] = field(default_factory=list)
    added: dict[str, bytes] = field(default_factory=dict)  # to the snapshot, whatever is ignored


def routing_for(options: Options, folder: Path, *, named: Path | None = None, local_only: bool = False) -> Routing:
    file = Path(options.routing) if options.routing else named or find_grid(folder)
    return load_routing(file, consented=bool(options.routing), local_only=local_only)


def read_task(file: Path, options: Options, kind: str = "run") -> Intake:
    source = _design_task(file, options) if file.suffix.lower() in (".md", ".markdown") else read_yaml(file)
    task = source.validate(Task)
    folder = Path(os.path.abspath(file)).parent.resolve()
    root = Path(options.root or folder / os.path.expanduser(task.root.replace("\\", "/"))).resolve()
    where = "--root" if options.root else source.where("root")
    if not root.is_dir():
        raise InputError(f"the root {root} is not a folder", where=where)
    allowed = (folder, Path.cwd(), *([root] if options.root else []))
    if not any(map(root.is_relative_to, allowed)):
        message = f"the root {root} is outside both the task's folder and the current one"
        raise InputError(message, f"if you mean it, pass --root {root}", where)
    named = None
    if task.routing and not options.routing:
        named = next((place for base in (root, folder) if (place := base / task.routing).is_file()), None)
        if not named or not any(map(named.resolve().is_relative_to, allowed)):
            message = f'there is no grid "{task.routing}" in the root, the task\'s folder or the current one'
            raise InputError(message, "pass one from elsewhere with --routing", source.where("routing"))
        named = Path(os.path.relpath(named))
    routing = routing_for(options, file.parent, named=named, local_only=task.local_only)
    arguments: dict[str, Any] = {"solo": options.solo, "personas": read_personas(root / PERSONAS_FOLDER)}
    if routing.file and any(map(Path(routing.file).resolve().is_relative_to, allowed)):
        arguments["grid_file"] = str(Path(routing.file).resolve())
    # The task file is no material of itself, or each edit to it would change the inputs of every lot.
    itself = [paths.from_disk(os.path.relpath(folder / file.name, root))] if task.design != file.name else []
    return Intake(kind, task, root, routing, source, arguments, itself)


def read_for_plan(file: Path, output: Path, options: Options) -> Intake:
    intake = read_task(file, options, "plan")
    is_other_file = output.exists() and output.suffix.lower() not in (".yaml", ".yml")
    if is_other_file or output.resolve() in (file.resolve(), Path(intake.routing.file).resolve()):
        raise InputError(f"the plan cannot be written over {output}", "name another file with -o")
    intake.arguments["plan_file"] = str(output.resolve())
    return intake


def _design_task(file: Path, options: Options) -> Source:
    read_text(file)
    root = Path(options.root or ".").resolve()
    if not file.resolve().is_relative_to(root):
        raise InputError(f"{file} is outside the root, {root}", "run from the project's folder, or pass --root")
    path = paths.from_disk(file.resolve().relative_to(root))
    task = {"goal": f"Build the design in {path}.", "root": str(root), "materials": ["."], "design": path}
    return Source(str(file), task | {"mount": [name for name in (".venv", "node_modules") if (root / name).is_dir()]})


def solo_task(task: Task) -> Task:
    """The same task as one lot on the planner's model, under the same `done` criteria."""
    named = list(dict.fromkeys(filter(None, (each.file or each.exists for each in task.done))))
    edits = task.design or any(each.command for each in task.done) or any(lot.writes for lot in task.lots)
    edits = edits or len(named) > 1 or any(map(paths.is_glob, named))
    named_by_lots = (each for lot in task.lots for each in (*lot.materials, lot.for_each) if each and each != "$file")
    materials = [fill_path(each, PurePosixPath("*")) for each in named_by_lots]
    made = [fill_path(pattern, PurePosixPath("*")) for lot in task.lots for pattern in lot.writable]
    lot = Lot(
        id="solo",
        mission=task.goal,
        materials=list(dict.fromkeys([*task.materials, *(each for each in materials if each not in made)])),
        tier=PLANNER_TIER,
        output=None if edits or not named else named[0],
        writes=["**"] if edits else [],
        web=any(lot.web for lot in task.lots),
        tools=list(dict.fromkeys(tool for lot in task.lots for tool in lot.tools)),
        criteria=task.done or [Criterion(text="Achieves the whole goal.")],
    )
    return task.model_copy(update={"lots": [lot]})
