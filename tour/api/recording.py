"""A run's replies as a file that another run can play, with no model and no key."""

import codecs
from pathlib import Path

from pydantic import ValidationError

from tour.engine.state import State
from tour.files.workspace import Files
from tour.journal.questions import KEY_PREFIX
from tour.journal.sqlite import Journal
from tour.llm.turns import Recording, Turn
from tour.schema.errors import InputError
from tour.schema.events import CallEnded, Step
from tour.schema.task import Task
from tour.schema.text import fingerprint, some

THE_TASK = "(the task)"


def _inputs(task: Task, snapshot: Files) -> dict[str, str]:
    """What the replies depend on, leaving out where the task stands and what it may spend."""
    meaning = task.model_dump(exclude={"root", "budget", "routing", "local_only"}, exclude_defaults=True)
    return {THE_TASK: fingerprint(meaning)} | {path: entry.hash for path, entry in snapshot.items()}


def export(journal: Journal, note: str) -> Recording:
    state = State.of(journal.events())
    started = state.started
    replies = {}
    answers = {}
    for event in journal.events():
        if isinstance(event, CallEnded) and event.turn:
            replies[event.key] = journal.load(Turn, event.turn).reply
        elif isinstance(event, Step) and event.key.startswith(KEY_PREFIX):
            answers[event.key] = journal.load(str, event.value)
    inputs = _inputs(started.task, journal.load(Files, started.snapshot))
    note = note or started.replay_note or f"Model-written replies, recorded in run {started.run_id}."
    return Recording(
        note=note, inputs=inputs, answers=answers, seed=started.seed, assumes_yes=state.assumes_yes, replies=replies
    )


def load(file: Path, task: Task, snapshot: Files) -> Recording:
    try:
        recording = Recording.model_validate_json(file.read_bytes().removeprefix(codecs.BOM_UTF8))
    except OSError as error:
        raise InputError(f"cannot read {file}: {error.strerror}") from None
    except ValidationError:
        raise InputError(f"{file} is not a recording that this version reads", "`tour export` makes one") from None
    now = _inputs(task, snapshot)
    changed = [name for name in now | recording.inputs if now.get(name) != recording.inputs.get(name)]
    if changed:
        hint = "a recording answers only the task that it was made from; run this one live"
        raise InputError(f"these differ from what {file} recorded: {some(changed)}", hint)
    return recording
