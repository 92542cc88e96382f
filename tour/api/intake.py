"""Reads what a new run starts from: its task, its root and its grid."""

import os
from dataclasses import dataclass, field, replace
from pathlib import Path

from tour.api.provisions import USUAL_MOUNTS
from tour.review.personas import PERSONAS_FOLDER, read_personas
from tour.schema import paths
from tour.schema.arguments import Arguments, PlanArguments, RunArguments, TaskArguments
from tour.schema.errors import InputError
from tour.schema.paths import AnyPath
from tour.schema.reader import Source, read_text, read_yaml
from tour.schema.routing import Routing, find_grid, load_routing
from tour.schema.task import Task


@dataclass(frozen=True)
class Intake:
    arguments: Arguments
    task: Task
    root: Path
    routing: Routing
    source: Source
    leave_out: list[str] = field(default_factory=list)
    added: dict[str, bytes] = field(default_factory=dict)  # to the snapshot, whatever is ignored
    needs_saving: bool = False  # the task has no file yet


def routing_for(
    grid_flag: AnyPath | None, folder: Path, *, named: Path | None = None, local_only: bool = False
) -> Routing:
    """The grid of --routing, else the one that the task names, else one that lies in `folder` or here."""
    if grid_flag:
        return load_routing(Path(grid_flag), consented=True, local_only=local_only)
    return load_routing(named or find_grid(folder), consented=False, local_only=local_only)


def read_task(
    given: Path | Source, *, root_flag: AnyPath | None = None, grid_flag: AnyPath | None = None, solo: bool = False
) -> Intake:
    """`given` is a task file, a design document to build, or a task that has no file."""
    if isinstance(given, Source):
        return replace(_intake(given, Path(), root_flag, grid_flag, solo=solo), needs_saving=True)
    is_design = given.suffix.lower() in (".md", ".markdown")
    source = _task_to_build(given, root_flag) if is_design else read_yaml(given)
    intake = _intake(source, given.parent, root_flag, grid_flag, solo=solo)
    file = Path(os.path.abspath(given)).parent.resolve() / given.name
    if not is_design:
        intake = with_task_file(intake, file)
    if intake.task.design == given.name:
        return intake
    # The task file is no material of itself, or each edit to it would change the inputs of every lot.
    return replace(intake, leave_out=[paths.from_disk(os.path.relpath(file, intake.root))])


def with_task_file(intake: Intake, file: Path) -> Intake:
    return replace(intake, arguments=intake.arguments.model_copy(update={"task_file": paths.from_disk(file)}))


def _intake(
    source: Source, parent: Path, root_flag: AnyPath | None, grid_flag: AnyPath | None, *, solo: bool
) -> Intake:
    """`parent` is the task's folder, as the user typed it."""
    task = source.validate(Task)
    folder = Path(os.path.abspath(parent)).resolve()
    root = _root_of(task, source, folder, root_flag)
    trusted_folders = [folder, Path.cwd(), root]

    named_grid = None
    if task.routing and not grid_flag:
        named_grid = _named_grid(task, source, [root, folder], trusted_folders)
    routing = routing_for(grid_flag, parent, named=named_grid, local_only=task.local_only)
    grid_file = ""
    if routing.file and _is_inside(Path(routing.file), trusted_folders):
        grid_file = str(Path(routing.file).resolve())
    arguments = RunArguments(solo=solo, personas=read_personas(root / PERSONAS_FOLDER), grid_file=grid_file)
    return Intake(arguments, task, root, routing, source)


def read_for_plan(
    given: Path | Source, output: Path, *, root_flag: AnyPath | None, grid_flag: AnyPath | None
) -> Intake:
    intake = read_task(given, root_flag=root_flag, grid_flag=grid_flag)
    inputs = [Path(intake.routing.file).resolve()]
    if isinstance(given, Path):
        inputs.append(given.resolve())
    is_other_file = output.exists() and output.suffix.lower() not in (".yaml", ".yml")
    if is_other_file or output.resolve() in inputs:
        raise InputError(f"the plan cannot be written over {output}", "name another file with -o")
    assert isinstance(intake.arguments, RunArguments)
    shared = intake.arguments.model_dump(include=set(TaskArguments.model_fields))
    arguments = PlanArguments(**shared, plan_file=str(output.resolve()))
    return replace(intake, arguments=arguments)


def _root_of(task: Task, source: Source, folder: Path, root_flag: AnyPath | None) -> Path:
    if root_flag:
        root = Path(root_flag).resolve()
        where = "--root"
    else:
        root = (folder / os.path.expanduser(task.root.replace("\\", "/"))).resolve()
        where = source.where("root")
    if not root.is_dir():
        raise InputError(f"the root {root} is not a folder", where=where)
    if not root_flag and not _is_inside(root, [folder, Path.cwd()]):
        message = f"the root {root} is outside both the task's folder and the current one"
        raise InputError(message, f"if you mean it, pass --root {root}", where)
    return root


def _named_grid(task: Task, source: Source, bases: list[Path], trusted_folders: list[Path]) -> Path:
    candidates = [base / task.routing for base in bases]
    found = next(filter(Path.is_file, candidates), None)
    if found is None or not _is_inside(found, trusted_folders):
        message = f'there is no grid "{task.routing}" in the root, the task\'s folder or the current one'
        raise InputError(message, "pass one from elsewhere with --routing", source.where("routing"))
    return Path(os.path.relpath(found))


def _is_inside(place: Path, folders: list[Path]) -> bool:
    return any(place.resolve().is_relative_to(folder) for folder in folders)


def _task_to_build(design: Path, root_flag: AnyPath | None) -> Source:
    read_text(design)  # for its error, if the file cannot be read
    root = Path(root_flag or ".").resolve()
    if not design.resolve().is_relative_to(root):
        raise InputError(f"{design} is outside the root, {root}", "run from the project's folder, or pass --root")
    path = paths.from_disk(design.resolve().relative_to(root))
    task = {
        "goal": f"Build the design in {path}.",
        "root": str(root),
        "materials": ["."],
        "design": path,
        "mount": [name for name in USUAL_MOUNTS if (root / name).is_dir()],
    }
    return Source(str(design), task)
