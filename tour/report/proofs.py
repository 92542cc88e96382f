"""Warns of commands whose pass proves less than it seems to: their tests changed, are flaky, or still fail."""

from collections.abc import Iterator
from typing import get_args

from tour.engine.lots import LotState
from tour.schema.attempt import ChangeToTest, CheckResult
from tour.schema.text import count, distinct, some

MOST_NAMES = 5
_MOST_SUSPECT_FIRST = get_args(ChangeToTest)

Passes = list[tuple[str, CheckResult]]  # each with the name of its lot


def passes_of(lot: LotState) -> list[CheckResult]:
    if not lot.delivers or not lot.outcome:
        return []
    return [check for check in lot.outcome.checks if check.status == "passed"]


def warnings(passes: Passes) -> Iterator[str]:
    yield from _changed_tests(passes)
    yield from _unproven(passes)
    flaky = distinct(name for _, check in passes for name in check.flaky)
    if flaky:
        yield f"Flaky, since they failed in one run and passed in another on the same files: {some(flaky, MOST_NAMES)}."


def _changed_tests(passes: Passes) -> Iterator[str]:
    lots = distinct(lot for lot, check in passes if check.changed_tests)
    if not lots:
        return
    changes = [entry for _, check in passes for entry in check.changed_tests.items()]
    changes.sort(key=lambda entry: _MOST_SUSPECT_FIRST.index(entry[1]))
    files: dict[str, str] = {}
    for path, change in changes:
        files.setdefault(path, f"{path} ({change})")
    yield (
        "A command passes after its tests, their configuration or a script that it runs changed "
        f"(in {some(lots, MOST_NAMES)}). Look at {some(list(files.values()), MOST_NAMES)}."
    )


def _unproven(passes: Passes) -> Iterator[str]:
    lots = distinct(lot for lot, check in passes if check.before == "not_loaded" and check.changed_tests)
    if lots:
        names = some(lots, MOST_NAMES)
        yield f"Tests did not load or compile on the old code, so none of them was seen to fail (in {names})."


def still_failing(last_passes: list[CheckResult]) -> Iterator[str]:
    """`last_passes` are those on the final files, since a later lot may have mended what an earlier one left."""
    names = distinct(name for check in last_passes for name in check.still_failing)
    if names:
        yield f"{count(len(names), 'test')} failed before the work and after it: {some(names, MOST_NAMES)}."
