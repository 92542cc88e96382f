"""The last lines that a run prints: its outcome, what needs a person, and the next command."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path

from rich.console import RenderableType
from rich.text import Text

from tour.engine.state import State
from tour.files.workspace import Library
from tour.journal.sqlite import Journal
from tour.report import outcome, prices
from tour.report.asking import MOST_ASKED, NO_OFFER, Offer, ReviewQuestion, offer, questions
from tour.report.attention import attention
from tour.report.caveats import caveats
from tour.report.decision_caveats import edits_in_the_way
from tour.report.decisions import MOST_DECISIONS, decision_entries, decision_line
from tour.report.folder import RunFolder
from tour.report.formulas import formula_caveats
from tour.report.samples import sample_lines
from tour.report.terminal import COLOURS, table, text
from tour.schema.errors import TourError
from tour.schema.text import count, duration

MOST_CLOSING_LINES = 8  # of caveats, and of what is still open


def problems(error: TourError) -> Iterator[Text]:
    for problem in error.problems:
        line = str(problem)
        if error.status == "paused":
            line = line.replace("error: ", "paused: ", 1)
        yield text(line, COLOURS[error.status])


def closing(state: State, folder: Path, error: TourError | None = None) -> Iterator[RenderableType]:
    """The outcome, the cost, the report's path and the next command."""
    review = _review(state, folder)
    yield ""
    if error:
        yield from problems(error)
    yield text(outcome.headline(state), f"bold {COLOURS[outcome.status_of(state)]}")
    yield from _first_lines(list(sample_lines(state)))
    yield from _decision_lines(state, folder)
    yield from _first_lines([*review.edits, *review.formulas, *caveats(state)], "yellow")
    if state.concluded and state.concluded.table:
        yield table(state.concluded.table.columns, state.concluded.table.rows)
    asked = {question.text for question in review.questions}
    lines = _open_and_concluded(state, folder, error_is_shown=error is not None)
    yield from _first_lines([line for line in lines if line not in asked])
    yield from _question_lines(review)
    if state.started.recording:
        yield text("  This was a replay of recorded replies: no model was called.", "yellow")
    yield f"Cost:   {outcome.cost_line(state)}, in {duration(state.seconds)}"
    comparison = prices.after(state)
    if comparison:
        yield f"        {comparison}"
    yield from _file_lines(state, folder)
    yield from _offer_lines(review.offer)
    command = outcome.next_command(state, folder)
    if command:
        yield text(f"Next:   {command}", "bold")


@dataclass
class _Review:
    """What the closing lines need the run's journal for."""

    edits: list[str] = field(default_factory=list)
    formulas: list[str] = field(default_factory=list)
    questions: list[ReviewQuestion] = field(default_factory=list)
    has_more_questions: bool = False
    offer: Offer = NO_OFFER


def _review(state: State, folder: Path) -> _Review:
    with suppress(TourError, OSError), Journal(folder) as journal:  # a broken disk must not hide the outcome
        library = Library(journal, started=state.started)
        concerns = list(islice(attention(state, library), MOST_ASKED + 1))
        return _Review(
            edits=list(edits_in_the_way(RunFolder(folder, journal, state), state)),
            formulas=list(formula_caveats(state, library)),
            questions=questions(concerns[:MOST_ASKED], state, folder),
            has_more_questions=len(concerns) > MOST_ASKED,
            offer=offer(attention(state, library), state, library, folder),
        )
    return _Review()


def _decision_lines(state: State, folder: Path) -> Iterator[str]:
    entries = decision_entries(state, folder)
    if len(entries) > MOST_DECISIONS:
        yield f"  The report has {count(len(entries) - MOST_DECISIONS, 'earlier decision')}."
    for entry in entries[-MOST_DECISIONS:]:
        yield f"  {decision_line(entry)}"
    if entries and entries[-1]["kept_in"] and not entries[-1]["cells"]:
        yield f"  The earlier version is kept in {folder / entries[-1]['kept_in']}"


def _question_lines(review: _Review) -> Iterator[RenderableType]:
    if review.questions:
        yield text("Please look at:", "bold")
    for question in review.questions:
        label = "Close call: " if question.is_close else ""
        yield text("  ").append(label, "yellow").append_text(text(question.text))
    if review.has_more_questions:
        yield "  … and more in the report"


def _offer_lines(offered: Offer) -> Iterator[str]:
    if offered.draft:
        yield f"Draft:  {offered.draft}"
    for number, command in enumerate(offered.commands):
        label = "" if number else "Decide:"
        yield f"{label:8}{command}"


def _open_and_concluded(state: State, folder: Path, *, error_is_shown: bool) -> list[str]:
    if error_is_shown:
        lines = list(outcome.open_work(state, folder))
    else:
        lines = list(outcome.still_open(state, folder))
    if state.concluded:
        lines += state.concluded.lines
    return lines


def _first_lines(lines: list[str], style: str = "") -> Iterator[RenderableType]:
    for line in lines[:MOST_CLOSING_LINES]:
        yield text(f"  {line}", style)
    if len(lines) > MOST_CLOSING_LINES:
        yield f"  … and {len(lines) - MOST_CLOSING_LINES:,} more in the report"


def _file_lines(state: State, folder: Path) -> Iterator[str]:
    if state.deliverables:
        if state.applying and state.is_applied:
            yield f"Applied {count(len(state.applying.after), 'file')} to {state.applying.root}"
        else:
            yield f"Files:  {folder / 'deliverables'}"
    if state.concluded:
        for file in state.concluded.files:
            yield f"Wrote:  {file}"
    yield f"Report: {folder / 'report.html'}"
