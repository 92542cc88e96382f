"""Reads the labelled cases that `tour calibrate` starts from."""

import json
from pathlib import Path

from tour.api.calibration_variants import VariantFlags, variants_of
from tour.api.intake import Intake, routing_for
from tour.engine.state import State
from tour.files.workspace import Library
from tour.journal.folders import find_runs
from tour.journal.scratch import ScratchJournal
from tour.journal.sqlite import Journal
from tour.measure.calibration import SHIPPED
from tour.measure.calibration_cases import DecisionCases
from tour.schema.arguments import CalibrateArguments
from tour.schema.cases import Case
from tour.schema.errors import InputError, Problem, TourError
from tour.schema.paths import AnyPath
from tour.schema.reader import Source, read_text
from tour.schema.routing import check_usable
from tour.schema.task import Task
from tour.schema.text import count

MAX_PROBLEMS = 20


def read_cases(file: Path | None, split: str, grid_file: AnyPath | None, flags: VariantFlags | None = None) -> Intake:
    """With no `file`, the cases that ship with tour."""
    cases = _cases_in(file or SHIPPED)
    if not cases:
        raise InputError(f"{file or SHIPPED} has no case")
    chosen = [case for case in cases if split in ("", case.split)]
    if not chosen:
        raise InputError(f"{file or SHIPPED} has no case in the split {split}")
    name = file.name if file else "the model-labelled cases that ship with tour"
    return _intake(CalibrateArguments(cases=chosen), name, grid_file, flags)


def read_decisions(runs: list[str], grid_file: AnyPath | None, flags: VariantFlags | None = None) -> Intake:
    """Each of `runs` is a run or a folder of runs; with none, all in reports/."""
    folders = find_runs(runs)
    found = DecisionCases()
    skipped = []
    for folder in folders:
        try:
            with Journal(folder) as journal, ScratchJournal(journal) as scratch:
                found.add_run(State.of(journal.events()), Library(scratch))
        except TourError as error:
            skipped.append(f"Skipped {folder}: {error.problems[0].message}")
    notes = [*found.left_out_lines(), *skipped]
    if not found.cases:
        message = f"no decision in {count(len(folders), 'run')} makes a case"
        raise InputError(message, ". ".join(notes) or "`tour accept` and `tour reject` record your decisions")
    arguments = CalibrateArguments(cases=found.cases, from_runs=True, notes=notes)
    return _intake(arguments, "the user's decisions", grid_file, flags, local_only=found.is_local_only)


def _intake(
    arguments: CalibrateArguments,
    name: str,
    grid_file: AnyPath | None,
    flags: VariantFlags | None,
    *,
    local_only: bool = False,
) -> Intake:
    task = Task(goal=f"Measure the verifier on {name}.", local_only=local_only)
    routing = routing_for(grid_file, Path(), local_only=local_only)
    variants = variants_of(flags or VariantFlags(), routing.grid)
    for variant in variants:
        check_usable(variant.route.model, routing, consented=bool(grid_file), local_only=local_only)
    return Intake(arguments.model_copy(update={"variants": variants}), task, Path.cwd(), routing, Source(name))


def _cases_in(file: Path) -> list[Case]:
    cases: dict[str, Case] = {}
    problems = []
    for number, line in enumerate(read_text(file).split("\n"), 1):
        if not line.strip():
            continue
        where = f"{file}:{number}"
        try:
            case = _parse_case(line, f"line-{number}", where)
        except InputError as error:
            problems += error.problems
            continue
        if case.id in cases:
            problems.append(Problem(f'the id "{case.id}" is repeated', where=where))
        cases[case.id] = case
    if problems:
        raise InputError.of(problems[:MAX_PROBLEMS])
    return list(cases.values())


def _parse_case(line: str, default_id: str, where: str) -> Case:
    try:
        data = json.loads(line)
    except (ValueError, RecursionError):
        raise InputError("this line is not valid JSON", "write one case on each line", where) from None
    if isinstance(data, dict):
        data.setdefault("id", default_id)
    return Source(where, data).validate(Case)
