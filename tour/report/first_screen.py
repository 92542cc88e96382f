"""What the first screens of report.md and report.html show of the lists in report.json. Both stay short."""

import os
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote

from tour.engine.state import State
from tour.files.shielding import stored_path
from tour.report.asking import MOST_ASKED, ReviewQuestion, questions
from tour.report.attention import Concern
from tour.report.decisions import MOST_DECISIONS, decision_line
from tour.report.folder import DELIVERABLES
from tour.report.summary import Json
from tour.schema.paths import on_disk

MOST_FILES = 5
MOST_ASSUMPTIONS = 4


@dataclass(frozen=True)
class FirstScreen:
    files: list[str]
    more_files: int
    assumptions: list[str]
    more_assumptions: int
    decisions: list[str]  # the latest
    stop: list[str]  # why the run stopped, if an error stopped it
    questions: list[ReviewQuestion]
    more_questions: int
    open: list[str]  # the rest of what is open


def first_screen(report: Json, state: State, folder: Path) -> FirstScreen:
    files = [file["path"] for file in report["produced"] if file["change"] != "deleted"]
    shown_files = files[-MOST_FILES:][::-1]  # what came last is built on the others
    assumptions = report["assumptions"][:MOST_ASSUMPTIONS]
    asked = questions([Concern(**entry) for entry in report["attention"][:MOST_ASKED]], state, folder)
    stop = report["open"][:1] if state.ended and state.ended.message else []
    said = {*stop, *(question.text for question in asked)}
    return FirstScreen(
        files=shown_files,
        more_files=len(files) - len(shown_files),
        assumptions=assumptions,
        more_assumptions=len(report["assumptions"]) - len(assumptions),
        decisions=[decision_line(entry) for entry in report["decisions"][-MOST_DECISIONS:]],
        stop=stop,
        questions=asked,
        more_questions=len(report["attention"]) - len(asked),
        open=[line for line in report["open"] if line not in said],
    )


def deliverable_url(folder: Path, path: str) -> str:
    """Relative, so that it holds when the run's folder is moved."""
    place = stored_path(folder, f"{DELIVERABLES}/{path}")
    return quote(os.fsencode(on_disk(place)))
