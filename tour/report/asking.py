"""Asks the user to look at what needs a person, and offers the commands that decide on it."""

import shlex
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from tour.engine.lots import LotState
from tour.engine.revising import obstacle_to_sending_back
from tour.engine.state import State
from tour.files.workspace import Library
from tour.report import outcome
from tour.report.attention import Concern
from tour.report.drafts import draft_of
from tour.schema.paths import on_disk
from tour.schema.status import LotKind
from tour.schema.text import one_line, printable
from tour.tables.cells import cells_of

MOST_ASKED = 5
MOST_REASON_CHARACTERS = 300
MOST_VALUE_CHARACTERS = 60  # of a value in a command
_COMPLAINT = "Say what is wrong."


class ReviewQuestion(NamedTuple):
    """One thing to look at, in words."""

    lot: str
    is_close: bool
    text: str  # for a lot that did not pass, the very line that says that it is open


class Offer(NamedTuple):
    draft: Path | None
    commands: list[str]


NO_OFFER = Offer(None, [])


def questions(concerns: Iterable[Concern], state: State, folder: Path) -> list[ReviewQuestion]:
    return [
        ReviewQuestion(concern.lot, concern.kind.startswith("close"), _text_of(concern, state, folder))
        for concern in concerns
    ]


def _text_of(concern: Concern, state: State, folder: Path) -> str:
    lot = state.graph[concern.lot]
    reason = one_line(concern.reason, MOST_REASON_CHARACTERS)
    if concern.item:
        verdict = "" if concern.kind == "close_pass" else " is disputed"
        return f"{concern.item}, {concern.column}{verdict}: {reason}"
    if concern.kind == "close_pass":
        return f"{outcome.name_of(lot)} passed. {reason}"
    return outcome.problem_line(lot, folder)


def offer(concerns: Iterable[Concern], state: State, library: Library, folder: Path) -> Offer:
    """For the first of them that keeps the run from being delivered."""
    undelivered = (concern for concern in concerns if not state.graph[concern.lot].delivers)
    can_decide = state.started.kind == "run" and outcome.status_of(state) == "failed"
    concern = next(undelivered, None) if can_decide else None
    if concern is None:
        return NO_OFFER
    lot = state.graph[concern.lot]
    if lot.kind is LotKind.REPAIR:  # what failed is the merged result
        lot = state.graph[lot.owner]
    named = state.graph[lot.owner] if lot.lot.columns and lot.owner else lot
    draft = draft_of(named, folder)

    choices = []
    if draft or lot.kind is LotKind.MERGE:
        choices.append(["accept", named.id])
    cell = ["--cell", concern.item, concern.column] if concern.item else []
    value = _value_of(concern, lot, library) if cell else None
    if value is not None:
        choices.append(["accept", named.id, *cell, value])
    if not state.started.recording and lot.last_work and not obstacle_to_sending_back(lot, state):
        choices.append(["reject", named.id if cell else lot.id, _COMPLAINT, *cell])
    commands = [shlex.join(["tour", verb, str(folder), *words, *_flags(state)]) for verb, *words in choices]
    can_be_pasted = [command for command in commands if command == printable(command) and "\n" not in command]
    return Offer(folder / on_disk(draft) if draft else None, can_be_pasted)


def _value_of(concern: Concern, lot: LotState, library: Library) -> str | None:
    """As it stands, for the user to keep or to change. None if it is too long for a command."""
    assert lot.outcome
    value = cells_of(lot.outcome.work, library.record)[concern.item][concern.column].value
    return value if len(value) <= MOST_VALUE_CHARACTERS else None


def _flags(state: State) -> list[str]:
    """A decision goes on with the run, so it needs the flags that a resume does."""
    assert state.ended
    after_the_run = shlex.split(state.ended.resume)[3:]  # tour resume RUN
    return [word for word in after_the_run if word != "--retry-failed"]
