"""Takes a changed `mount`, `setup` or `env` from the task file when a run is resumed. All else stays frozen."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

from tour.api.provisions import Provider, read_grants, refuse_keys
from tour.engine.state import State
from tour.llm.keys import keys_of
from tour.schema import paths
from tour.schema.arguments import TaskArguments
from tour.schema.errors import InputError
from tour.schema.paths import AnyPath
from tour.schema.reader import Source, read_yaml
from tour.schema.surroundings import Provisions
from tour.schema.task import Task
from tour.schema.text import some

_KEYS = {"mount", "setup", "env"}


@dataclass
class Reprovisioning:
    state: State
    notes: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)

    def provisions(self, materials: list[str], flags: Iterable[AnyPath]) -> Provisions:
        """A mount that the user has just added must be there. One that has gone since only earns a warning."""
        state = self.state
        task, source = self._reread()
        refuse_keys(task, keys_of(state.grid), source)
        provider = Provider(state.root, state.started.checkout, materials, read_grants(flags, state.root))
        provisions = provider.provide(task, source, state.provisions.from_flags)
        if provider.problems and task.mount != state.started.task.mount:
            raise InputError.of(provider.problems)
        for problem in provider.problems:
            self.warnings.append("; ".join(filter(None, [f"{problem.message}, so it is not mounted", problem.hint])))
        return provisions

    def _reread(self) -> tuple[Task, Source]:
        """A file that is gone, has faults or now holds another task stops no resume."""
        frozen = self.state.started.task
        as_it_was = frozen, Source("the task")
        arguments = self.state.started.arguments
        if not isinstance(arguments, TaskArguments):
            return as_it_was
        file = Path(paths.on_disk(arguments.task_file))
        if not file.is_file():
            return as_it_was
        try:
            source = read_yaml(file)
            edited = source.validate(Task)
        except InputError as error:
            problem = error.problems[0]
            fault = f"{problem.where or file}: {problem.message}"
            self.warnings.append(f"`mount`, `setup` and `env` stay as they were, since the task has a fault: {fault}")
            return as_it_was

        keys = edited.model_dump(include=_KEYS)
        changed = [f"`{key}`" for key, value in keys.items() if value != getattr(frozen, key)]
        if changed and edited.goal != frozen.goal:
            self.warnings.append(f"{file.name} now has another goal, so this run did not take its {some(changed)}")
            return as_it_was
        if changed:
            self.notes.append(f"took the changed {some(changed)} from {file.name}")
        return frozen.model_copy(update=keys), source
