"""Prints the results of the commands that start no run."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from tour.cli.states import state_of
from tour.engine.acceptance import holds_unverified_work
from tour.engine.state import State
from tour.journal.folders import find_run
from tour.journal.sqlite import is_live
from tour.measure.stats import TierStats, advice
from tour.report import outcome, terminal
from tour.report.samples import sample_lines
from tour.schema.reader import Location, Source
from tour.schema.text import count, one_line, usd

if TYPE_CHECKING:  # these are slow to import, and no command needs them all
    from tour.measure.audit import Audit
    from tour.measure.doctor import Diagnosis
    from tour.measure.overruling import Overruling
    from tour.schema.grid import Grid

_MAX_GOAL_CHARACTERS = 60

GridValue = tuple[str, object, str]  # a key, its value, and the line that sets it


def print_runs(runs: Iterable[tuple[Path, State]]) -> None:
    out = terminal.console()
    rows = [_run_row(folder, state) for folder, state in runs]
    if not rows:
        terminal.say(out, ["There is no run in reports/ yet."])
        return
    terminal.say(out, [terminal.table(["run!", "status!", "lots>", "cost>", "goal"], rows)])


def _run_row(folder: Path, state: State) -> list[str]:
    status = "running" if is_live(folder) else outcome.status_of(state)
    counts = Counter(lot.status for lot in state.lots.values())
    lots = f"{counts['verified']}/{counts.total()}" if counts else ""
    if counts["screened"]:
        lots += f", {counts['screened']} screened"
    cost = "replay" if state.started.recording else usd(state.cost)
    goal = one_line(state.started.task.goal, _MAX_GOAL_CHARACTERS)
    return [folder.name, status, lots, cost, goal]


def print_what_was_accepted(run: str) -> None:
    """Whoever applies a run may not have read its report."""
    state = state_of(find_run(run))
    if holds_unverified_work(state):
        terminal.say(terminal.console(stderr=True), [f"{outcome.headline(state)}.", *sample_lines(state)])


def print_audit(audit: Audit, state: State) -> None:
    status = "failed" if audit.faults else "passed"
    style = f"bold {terminal.COLOURS[status]}"
    conclusion = terminal.text(f"The audit {status}: {audit_scope(audit)} were checked again.", style)
    notes = [terminal.text(f"note: {note}", "yellow") for note in audit.notes]
    terminal.say(terminal.console(), [*notes, *audit.faults, conclusion, f"The run itself: {outcome.headline(state)}."])


def write_audit_as_junit(faults: list[str], scope: str, run_id: str, file: Path, notes: Sequence[str] = ()) -> None:
    """One failed case for each fault, or one that passed if there is none."""
    from tour.report.junit import JunitCase, write_junit

    cases = [JunitCase(f"fault {number}", "failed", fault) for number, fault in enumerate(faults, 1)]
    if not cases:
        cases = [JunitCase(scope, "verified")]
    write_junit(file, f"audit {run_id}", cases, notes)


def audit_scope(audit: Audit) -> str:
    parts = [count(audit.files, "file"), count(audit.quotes, "quote"), count(audit.checks, "check")]
    if audit.samples:
        parts.append(f"the bound of {count(audit.samples, 'sample')}")
    return f"{', '.join(parts[:-1])} and {parts[-1]}"


def print_diagnoses(diagnoses: list[Diagnosis]) -> None:
    out = terminal.console()
    for subject, fault, cure in diagnoses:
        if fault:
            terminal.say(out, [terminal.text(f"failed  {subject}: {fault}", "red")])
        else:
            terminal.say(out, [terminal.text(f"ok      {subject}", "green")])
        if cure:
            terminal.say(out, [f"        hint: {cure}"])


def print_grid(values: list[GridValue]) -> None:
    terminal.say(terminal.console(), [terminal.table(["key", "value", "from"], values)])


def grid_values(grid: Grid, source: Source) -> list[GridValue]:
    """Every value that a file sets, and its line. Models that no role uses are left out."""
    values = grid.model_dump(mode="json", exclude_unset=True)
    values["models"] = {name: values["models"][name] for name in grid.used_models()}

    rows = []
    for location, value in _leaves(values, ()):
        key = ".".join(str(step) for step in location)
        file_and_line, _, _column = source.where(*location).rpartition(":")
        rows.append((key, value, file_and_line))
    return rows


def _leaves(value: Any, location: Location) -> Iterator[tuple[Location, object]]:
    """Each single value in nested data, with its location. A list of words counts as one value."""
    if isinstance(value, dict):
        for key, child in value.items():
            yield from _leaves(child, (*location, key))
    elif not isinstance(value, list):
        yield location, value
    elif all(isinstance(entry, str) for entry in value):
        yield location, ", ".join(value)
    else:
        for index, child in enumerate(value):
            yield from _leaves(child, (*location, index))


def print_stats(tiers: dict[tuple[str, str], TierStats], run_count: int) -> None:
    out = terminal.console()
    if not tiers:
        terminal.say(out, ["No run has a lot to learn from yet."])
        return
    columns = [
        "starting tier",
        "lots>",
        "first pass>",
        "escalated>",
        "verified>",
        "screened>",
        "cost per pass>",
        "model",
    ]
    rows = [_tier_row(tier, model, stats) for (tier, model), stats in tiers.items()]
    scope = f"From {count(run_count, 'run')}. Costs include retries and verification; replays are left out."
    if any(stats.screened for stats in tiers.values()):
        scope += " A screened lot counts as a pass, though the verifier did not see all of it."
    terminal.say(out, [terminal.table(columns, rows), scope, *advice(tiers)])


def _tier_row(tier: str, model: str, stats: TierStats) -> list[object]:
    first_pass = f"{stats.first_pass / stats.lots:.0%}"
    cost = usd(stats.cost_per_pass) if stats.cost_per_pass else "-"
    return [tier, stats.lots, first_pass, stats.escalated, stats.verified, stats.screened, cost, model]


def print_overruling(overruling: Overruling) -> None:
    if not overruling.by_verifier:
        return
    columns = ["verifier!", "on", "rulings>", "passes overruled>", "fails overruled>", "upheld>"]
    rows = []
    for (verifier, unit), stats in sorted(overruling.by_verifier.items()):
        passes = f"{stats.overruled_passes:,} of {stats.passes:,}"
        fails = f"{stats.overruled_fails:,} of {stats.fails:,}"
        rows.append([verifier, unit, f"{stats.passes + stats.fails:,}", passes, fails, f"{stats.upheld:,}"])
    notes = ["A ruling that you did not overrule may be one that you never read, so these are not error rates."]
    for reason, number in overruling.left_out.most_common():
        notes.append(f"Not counted: {count(number, 'decision')} that {reason.value}.")
    terminal.say(terminal.console(), ["", terminal.table(columns, rows), *notes])
