"""Knows a test that is written to fail, as in `! pytest tests/test_bug.py`, and the later command that undoes it."""

import posixpath
from collections.abc import Iterable
from functools import cache

from tour.checks.command.scripts import arguments_of_test_runner, simple_commands
from tour.schema.criteria import Criterion

Targets = frozenset[str]  # the files and folders that a test runner is given; none means all


def expects_failing_tests(command: str) -> bool:
    return "!" in command and bool(_test_runs(command, negated=True))


def is_undone_by(criterion: Criterion, command: str) -> bool:
    """Whether `command` asks for a pass where the criterion asks for a failure, however each is spelled."""
    if criterion.negated_command == command.strip():
        return True
    failing_runs = _test_runs(criterion.command or "", negated=True)
    passing_runs = _test_runs(command, negated=False)
    return any(_covers(passing, failing) for failing in failing_runs for passing in passing_runs)


@cache
def _test_runs(command: str, *, negated: bool) -> tuple[Targets, ...]:
    runs = []
    for words, has_negation in simple_commands(command):
        arguments = arguments_of_test_runner(words)
        if arguments is not None and has_negation == negated:
            runs.append(_targets(arguments))
    return tuple(runs)


def _targets(arguments: Iterable[str]) -> Targets:
    names = [argument.partition("::")[0] for argument in arguments if not argument.startswith("-")]
    return frozenset(posixpath.normpath(name) for name in names if not name.endswith(".xml")) - {"."}


def _covers(passing: Targets, failing: Targets) -> bool:
    if not passing or not failing:
        return True
    return any(f"{inner}/".startswith(f"{outer}/") for inner in failing for outer in passing)
