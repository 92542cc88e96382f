"""The run that --reuse names: its attempts, and how its materials differ. The life cycle decides what still holds."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from tour.engine.basis import Differences, differences
from tour.engine.lots import AttemptRecord
from tour.engine.state import State
from tour.files.workspace import Library, Workspace
from tour.journal.record import Record
from tour.journal.scratch import ScratchJournal
from tour.journal.sqlite import Journal
from tour.plan.placeholders import as_glob
from tour.schema import paths
from tour.schema.errors import InputError
from tour.schema.events import Event, Plan, Planned, Started
from tour.schema.reader import parse_yaml
from tour.schema.task import Task
from tour.schema.version import FIRST_RELEASE

_TOLD_TO_THE_PLANNER = {"goal", "constraints", "answers", "assumptions", "design", "protect", "mount", "done", "verify"}


@dataclass(frozen=True)
class EarlierRun:
    state: State
    changed_materials: Differences
    record: Record

    @property
    def run_id(self) -> str:
        return self.state.started.run_id

    def attempts_at(self, id: str) -> list[AttemptRecord]:
        lot = self.state.lot(id)
        return lot.attempts if lot else []

    def plan_for(self, task: Task) -> Plan | None:
        """The planner's plan stands while the task and the names of its files do."""
        old_task = self.state.started.task
        if old_task.lots or not self.state.planned:
            return None
        if old_task.model_dump(include=_TOLD_TO_THE_PLANNER) != task.model_dump(include=_TOLD_TO_THE_PLANNER):
            return None
        if any(old is None or new is None for old, new in self.changed_materials.values()):
            return None
        return self.state.planned.plan

    def copy_files(self, hashes: Iterable[str], to: Record) -> None:
        for hash in hashes:
            to.put(self.record.get(hash))


@contextmanager
def earlier_run(folder: str, task: Task, files: Workspace) -> Iterator[EarlierRun | None]:
    """None without --reuse, or if that run has since been deleted. `task` and `files` are the new run's."""
    if not folder or not Path(folder).exists():
        yield None
        return
    with Journal(Path(folder)) as journal, ScratchJournal(journal) as scratch:
        state = State.of(_comparable(journal.events(), task))
        old_files = Workspace(Library(scratch), state.started.snapshot)
        yield EarlierRun(state, _changed_materials(old_files, state.started.task, files, task), journal)


def _comparable(events: Iterable[Event], task: Task) -> Iterator[Event]:
    """The first release told no worker its planner's assumptions, and left them out of its `plan.yaml`."""
    drops_assumptions = False
    for event in events:
        if isinstance(event, Started):
            drops_assumptions = event.version == FIRST_RELEASE and bool(task.lots) and not task.assumptions
        elif isinstance(event, Planned) and drops_assumptions:
            event = event.model_copy(update={"plan": event.plan.model_copy(update={"assumptions": []})})
        yield event


def _changed_materials(old: Workspace, old_task: Task, new: Workspace, new_task: Task) -> Differences:
    """A file that is in only one of the snapshots counts only if it is there for the workers."""
    old_files = old.all()
    new_files = new.all()
    changed = dict(differences(old_files, new_files))
    for path in old_files.keys() ^ new_files.keys():
        files, task = (old, old_task) if path in old_files else (new, new_task)
        if _is_task_file(path, files, task.goal) or _serves_only_a_check(path, task):
            del changed[path]
    if old_task.encoding != new_task.encoding:
        changed |= {path: (None, new_files[path]) for path in _read_otherwise(old, new)}
    return changed


def _read_otherwise(old: Workspace, new: Workspace) -> list[str]:
    """With another `encoding`, the same bytes can be another text."""
    in_both = old.all().keys() & new.all().keys()
    return [path for path in in_both if old.decoded(path) and old.document(path).text != new.document(path).text]


def _serves_only_a_check(path: str, task: Task) -> bool:
    """Such as the schema that a new check names."""
    criteria = [*task.done, *(criterion for lot in task.lots for criterion in lot.criteria)]
    if not any(paths.matches_any(map(as_glob, criterion.sources), path) for criterion in criteria):
        return False
    materials = [*task.materials, *(material for lot in task.lots for material in (*lot.materials, lot.for_each))]
    return not paths.matches_any((as_glob(material) for material in materials if material), path)


def _is_task_file(path: str, files: Workspace, goal: str) -> bool:
    """A run leaves its own task file out of its materials, so `task.yaml` seems new to a run of its `plan.yaml`."""
    if not path.lower().endswith((".yaml", ".yml", ".json")):
        return False
    with suppress(InputError):
        return parse_yaml(files.document(path).text, path).validate(Task).goal == goal
    return False
