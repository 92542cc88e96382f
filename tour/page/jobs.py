"""What the page can ask of a run, and how each request is read from a form."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from tour.decide.requests import AcceptRequest, ChangeRequest, DecisionRequest
from tour.engine.lots import LotState
from tour.engine.state import State
from tour.journal.record import Record
from tour.schema.errors import InputError
from tour.schema.fields import amount
from tour.schema.paths import on_disk
from tour.schema.text import some

Form = Mapping[str, str]
_ANSWER_FIELD = "answer-"


class Upload(NamedTuple):
    """The user's version of a file."""

    path: str  # relative, and never above its folder
    content: bytes


@dataclass(frozen=True)
class BackgroundJob:
    """With neither a request nor `applies`, it is a plain resume."""

    title: str
    request: DecisionRequest | None = None
    upload: Upload | None = None
    answers: tuple[tuple[str, str], ...] = ()  # to the planner, by the names of its questions
    retry_failed: bool = False
    applies: bool = False
    may_spend: bool = False  # only once the user has agreed to its price
    budget: float | None = None

    @property
    def cells(self) -> tuple[tuple[str, str, str], ...]:
        return self.request.cells if isinstance(self.request, AcceptRequest) else ()

    def request_in(self, scratch: Path) -> DecisionRequest | None:
        """A decision takes the user's version as a file, which is written into this folder."""
        if not self.upload or not isinstance(self.request, AcceptRequest):
            return self.request
        file = scratch / on_disk(self.upload.path)
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(self.upload.content)
        return replace(self.request, file=file)

    def answers_in(self, scratch: Path) -> Path | None:
        if not self.answers:
            return None
        file = scratch / "answers.json"
        file.write_text(json.dumps(dict(self.answers), ensure_ascii=False), "utf-8")
        return file


def job_from(form: Form, upload: Upload | None, state: State, record: Record) -> BackgroundJob:
    """Raises InputError. No field names a file on this machine, or grants any trust."""
    action = form.get("action", "")
    text = form.get("text", "")
    if action == "apply":
        return BackgroundJob("Apply the deliverables", applies=True)
    if action == "retry":
        return BackgroundJob("Retry the failed lots", retry_failed=True)
    if action == "resume":
        answers = [(name.removeprefix(_ANSWER_FIELD), form[name]) for name in form if name.startswith(_ANSWER_FIELD)]
        return BackgroundJob("Answer the planner" if answers else "Go on with the run", answers=tuple(answers))
    if action == "revise" and "lot" not in form:
        return BackgroundJob("Revise the result", ChangeRequest("revise", "", text))

    lot = lot_named(form.get("lot", ""), state)
    cell = (form["item"], form.get("column", "")) if "item" in form else None
    subject = ", ".join(cell) if cell else lot.id
    if action == "reject":
        return BackgroundJob(f"Reject {subject}", ChangeRequest("reject", lot.id, text, cell))
    if action == "revise":
        return BackgroundJob(f"Revise {subject}", ChangeRequest("revise", lot.id, text, cell))
    if action != "accept":
        raise InputError(f'there is no action "{action}"')
    if cell:
        return BackgroundJob(
            f"Accept {subject}", AcceptRequest(lot.id, cells=((*cell, form.get("value", "")),), why=text)
        )
    if form.get("seen") != version_of(lot, state):
        raise InputError(f'"{lot.id}" has changed since you looked at it', "look at it again")
    if "content" in form:
        upload = _edit_of(form.get("path", ""), form["content"], lot, record)
    return BackgroundJob(f"Accept {subject}", AcceptRequest(lot.id, why=text), upload)


def lot_named(id: str, state: State) -> LotState:
    lot = state.lot(id)
    if lot is None:
        raise InputError(f'this run has no lot "{id}"')
    return lot


def version_of(lot: LotState, state: State) -> str:
    """It changes with each new work of a model, so that nobody accepts a draft that they have not seen."""
    attempts = [attempt for member in {lot, *state.graph.lots_of([lot.id])} for attempt in member.attempts]
    return str(len([attempt for attempt in attempts if attempt.model and attempt.draft]))


def uploaded(name: str, content: bytes) -> Upload:
    base_name = PurePosixPath(name).name
    if base_name in ("", "..") or "\0" in base_name:
        raise InputError(f'"{name}" is no name of a file')
    return Upload(base_name, content)


def budget_from(form: Form) -> float | None:
    if not form.get("budget"):
        return None
    try:
        return float(amount(form["budget"]))
    except ValueError as error:
        raise InputError(f"the budget: {error}", "write it like 2.50") from None


def _edit_of(path: str, text: str, lot: LotState, record: Record) -> Upload:
    """A browser has its own line ends, so the text gets back those of the file."""
    changes = lot.last_work.changes if lot.last_work else {}
    entry = changes.get(path)
    if entry is None:
        raise InputError(f'"{path}" is no file of "{lot.id}"', f"it has {some(list(changes)) or 'none'}")
    if b"\r\n" in record.get(entry.hash):
        text = text.replace("\n", "\r\n")
    return Upload(path, text.encode())
