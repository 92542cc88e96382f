"""Reads the labelled cases that `tour calibrate` starts from."""

import json
from pathlib import Path

from tour.api.calibration_variants import VariantFlags, variants_of
from tour.api.intake import Intake, routing_for
from tour.measure.calibration import SHIPPED
from tour.schema.arguments import CalibrateArguments
from tour.schema.cases import Case
from tour.schema.errors import InputError, Problem
from tour.schema.paths import AnyPath
from tour.schema.reader import Source, read_text
from tour.schema.routing import check_usable
from tour.schema.task import Task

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
    task = Task(goal=f"Measure the verifier on {name}.")
    routing = routing_for(grid_file, Path())
    variants = variants_of(flags or VariantFlags(), routing.grid)
    for variant in variants:
        check_usable(variant.route.model, routing, consented=bool(grid_file))
    return Intake(CalibrateArguments(cases=chosen, variants=variants), task, Path.cwd(), routing, Source(name))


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
