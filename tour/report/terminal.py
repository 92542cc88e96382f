"""Pieces for the terminal. Text is never read as markup, and control characters are shown as escapes."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from rich.console import Console, RenderableType
from rich.table import Table
from rich.text import Text

from tour.engine.state import State
from tour.report import outcome
from tour.schema.errors import TourError
from tour.schema.events import Estimate
from tour.schema.grid import PLANNER_TIER
from tour.schema.task import Lot
from tour.schema.text import both_ends, count, duration, one_line, printable, some, usd

COLOURS = {
    **dict.fromkeys(["verified", "passed", "ok"], "green"),
    **dict.fromkeys(["failed", "rejected", "error"], "red"),
    **dict.fromkeys(["unverified", "paused", "interrupted", "not_run", "warning"], "yellow"),
    **dict.fromkeys(["blocked", "pending", "unfinished"], "dim"),
}
MOST_ROWS = 30
MOST_LINES = 8


def console(*, stderr: bool = False) -> Console:
    made = Console(stderr=stderr, markup=False, highlight=False, emoji=False)
    if not made.is_terminal:
        made.width = 200
    return made


def text(words: object, style: str = "") -> Text:
    return Text(printable(str(words)), style)


def say(out: Console, lines: Iterable[RenderableType]) -> None:
    """A line with a path or a command is left for the terminal to wrap, so that it can be copied whole."""
    for line in (text(each) if isinstance(each, str) else each for each in lines):
        whole = isinstance(line, Text) and (not out.is_terminal or "/" in line.plain or "tour " in line.plain)
        out.print(line, soft_wrap=whole)


def table(columns: Sequence[str], rows: Iterable[Sequence[object]]) -> Table:
    """A column whose name ends in > is aligned right, and one in ! is never folded. A status gets its colour."""
    made = Table(box=None, pad_edge=False, header_style="bold")
    for name in columns:
        whole = name.endswith((">", "!"))
        made.add_column(
            text(name.rstrip(">!")), justify="right" if name.endswith(">") else "left", no_wrap=whole, overflow="fold"
        )
    for row in rows:
        made.add_row(*(text(cell, COLOURS.get(str(cell), "")) for cell in row))
    return made


def plan(lots: list[Lot], estimate: Estimate, budget: float) -> Iterator[RenderableType]:
    yield text(f"Plan: {count(len(lots), 'lot')}", "bold")
    rows = [
        (both_ends(lot.id, 32), "script" if lot.script else lot.tier, _needs(lot), one_line(lot.mission, 110))
        for lot in lots[:MOST_ROWS]
    ]
    yield table(["lot!", "tier!", "needs", "mission"], rows)
    if len(lots) > MOST_ROWS:
        yield f"… and {len(lots) - MOST_ROWS:,} more"
    roles = ", ".join(f"{role} {usd(amount)}" for role, amount in estimate.by_role.items() if amount)
    yield f"Estimate, without retries: {usd(estimate.total)}{f' ({roles})' if roles else ''}; budget {usd(budget)}"
    if estimate.unknown:
        yield f"Not in the estimate, since their files are not made yet: {some(estimate.unknown)}"
    if estimate.total > estimate.top_model_alone and any(lot.tier != PLANNER_TIER for lot in lots):
        alone = f"the top model alone, unverified, at an estimated {usd(estimate.top_model_alone)}"
        yield text(f"warning: this may cost more than {alone}", "yellow")


def _needs(lot: Lot) -> str:
    return one_line(", ".join(lot.needs), 24) if len(lot.needs) <= 3 else count(len(lot.needs), "lot")


def problems(error: TourError) -> Iterator[Text]:
    for problem in error.problems:
        yield text(str(problem).replace("error: ", "paused: ", error.status == "paused"), COLOURS[error.status])


def closing(state: State, folder: Path, error: TourError | None = None) -> Iterator[RenderableType]:
    """The outcome, the cost, the report's path and the next command."""
    yield ""
    if error:
        yield from problems(error)
    yield text(outcome.headline(state), f"bold {COLOURS[outcome.status_of(state)]}")
    said = bool(error and state.ended and state.ended.message)
    lines = list(outcome.still_open(state))[said:] + (state.concluded.lines if state.concluded else [])
    for each, style in [(list(outcome.caveats(state)), "yellow"), (lines, "")]:
        yield from (text(f"  {line}", style) for line in each[:MOST_LINES])
        if len(each) > MOST_LINES:
            yield f"  … and {len(each) - MOST_LINES:,} more in the report"
    if state.started.recording:
        yield text("  This was a replay of recorded replies: no model was called.", "yellow")
    yield f"Cost:   {outcome.cost_line(state)}, in {duration(state.seconds)}"
    if state.applying and state.is_applied and state.deliverables:
        yield f"Applied {count(len(state.applying.after), 'file')} to {state.applying.root}"
    elif state.deliverables:
        yield f"Files:  {folder / 'deliverables'}"
    yield from (f"Wrote:  {file}" for file in (state.concluded.files if state.concluded else []))
    yield f"Report: {folder / 'report.html'}"
    if command := outcome.next_command(state, folder):
        yield text(f"Next:   {command}", "bold")
