"""Reads the JUnit reports of one run of a command, and compares two runs test by test."""

import re
from collections import Counter
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Literal
from xml.etree import ElementTree

from tour.checks.command.output import how_it_fared, stopped_at_a_failure
from tour.journal.record import Record
from tour.sandbox.process import CommandResult
from tour.schema.attempt import Before
from tour.schema.text import count, one_line, some

if TYPE_CHECKING:
    from junitparser import TestCase

MOST_NAMES = 10
MAX_NAME_CHARACTERS = 200
# A runner reports a file that it could not load as one failing test, with one of these for its message or its name.
_LOAD_FAILURE_MESSAGE = "collection failure"
_LOAD_FAILURE_NAME = re.compile(r"\S+\.[cm]?[jt]sx?|\[(build|setup) failed\]|TestMain|initializationError")

Status = Literal["passed", "failed", "skipped", "not_loaded"]


@dataclass(frozen=True)
class SuiteRun:
    result: CommandResult
    tests: dict[str, Status] = field(default_factory=dict)  # by name
    fault: str = ""  # why there is no report to read
    prefixes: dict[str, str] = field(default_factory=dict)  # of each file that did not load: how its tests' names start

    def having(self, *statuses: Status) -> list[str]:
        return [name for name, status in self.tests.items() if status in statuses]

    @property
    def failing(self) -> list[str]:
        return self.having("failed", "not_loaded")

    @property
    def summary(self) -> str:
        skipped = self.having("skipped")
        return f"{count(len(self.having('passed')), 'test')} passed, {len(self.failing)} failed, {len(skipped)} skipped"


def read_suite(result: CommandResult, pattern: str, record: Record) -> SuiteRun:
    from junitparser import TestSuite

    if not result.reports:
        return SuiteRun(result, fault=f"it wrote no report at {pattern}")
    tests: dict[str, Status] = {}
    prefixes: dict[str, str] = {}
    seen: Counter[str] = Counter()
    for path, hash in sorted(result.reports.items()):
        try:
            root = ElementTree.fromstring(record.get(hash))
            # As one suite, since some runners put tests straight under <testsuites>.
            cases = list(iter(TestSuite.fromelem(root)))  # type: ignore[no-untyped-call]
        except (ElementTree.ParseError, LookupError, ValueError, RecursionError) as error:
            return SuiteRun(result, fault=f"its report {path} is not JUnit XML: {error}")
        for case in cases:
            name = "::".join(part for part in (case.classname, case.name) if part)
            seen[name] += 1
            if seen[name] > 1:
                name += f" ({seen[name]})"
            tests[name] = _status_of(case)
            if tests[name] == "not_loaded":
                prefixes[name] = _prefix_of_tests_in(case)
    return SuiteRun(result, tests, prefixes=prefixes)


def _prefix_of_tests_in(unloaded: "TestCase") -> str:
    """pytest names a file's tests after its module, and vitest after its path. Empty for other runners."""
    if unloaded.classname == unloaded.name:
        return unloaded.name or ""
    if any(entry.message == _LOAD_FAILURE_MESSAGE for entry in unloaded.result):
        return ".".join(part for part in (unloaded.classname, unloaded.name) if part)
    return ""


def _status_of(case: "TestCase") -> Status:
    if not case.is_failure and not case.is_error:
        return "skipped" if case.is_skipped else "passed"
    messages = [entry.message for entry in case.result]
    if _LOAD_FAILURE_MESSAGE in messages or _LOAD_FAILURE_NAME.fullmatch(case.name or ""):
        return "not_loaded"
    return "failed"


def faults_of(now: SuiteRun, before: SuiteRun) -> list[str]:
    """What counts against `now`. A test that failed before does not."""
    if now.result.stopped:
        return [f"it {now.result.stopped}"]
    if now.fault:
        return [now.fault]
    failed_before = set(before.failing)
    broken = [name for name in now.failing if name not in failed_before]
    faults = _listed(broken, "failed that did not fail before")
    if not now.having("passed", "failed"):
        return [*faults, "its report holds no test that ran"]
    faults += losses(now, before)
    if not faults and now.failing and stopped_at_a_failure(now.result):
        faults.append("it stopped at a test that failed before too, so the rest did not run; drop its -x or --maxfail")
    if not now.result.passed and not now.failing:
        faults.append("it failed, although no test in its report did")
    return faults


def losses(now: SuiteRun, before: SuiteRun) -> list[str]:
    """The tests that vanished or became skipped, as faults."""
    vanished = []
    skipped = [name for name in now.having("skipped") if before.tests.get(name, "skipped") != "skipped"]
    for name, status in before.tests.items():
        if name in now.tests:
            continue
        successors = _tests_in_place_of(name, now, before) if status == "not_loaded" else []
        if not successors:
            vanished.append(name)
        elif all(now.tests[successor] == "skipped" for successor in successors):
            skipped.append(name)
    return _listed(vanished, "vanished") + _listed(skipped, "became skipped")


def _tests_in_place_of(unloaded: str, now: SuiteRun, before: SuiteRun) -> list[str]:
    """A file that loads at last is replaced by its tests. If names show no file, any new test will do."""
    new = [name for name in now.tests if name not in before.tests]
    prefix = before.prefixes.get(unloaded)
    if not prefix:
        return new
    return [name for name in new if name.startswith((f"{prefix}::", f"{prefix}."))]


def best_of(first: SuiteRun, second: SuiteRun) -> tuple[SuiteRun, list[str]]:
    """The second run, in which a test counts as passed if it passed in either; and the tests that passed only once."""
    flaky = [name for name in first.failing if second.tests.get(name) == "passed"]
    passed_at_first = [name for name in second.failing if first.tests.get(name) == "passed"]
    tests = second.tests | {name: first.tests[name] for name in passed_at_first}
    best = replace(second, tests=tests)
    if passed_at_first and not best.failing:  # they explain its exit code
        best = replace(best, result=replace(second.result, code=0))
    return best, flaky + passed_at_first


def mended(now: SuiteRun, old: SuiteRun) -> list[str]:
    return [name for name in old.having("failed") if now.tests.get(name) == "passed"]


def how_tests_fared(now: SuiteRun, old: SuiteRun, baseline: SuiteRun) -> Before:
    """What the tests that pass `now` did on the old code. `old` ran the new tests, and `baseline` the old."""
    if mended(now, old):
        return "failed"
    if any(name not in now.failing for name in old.having("not_loaded")):
        return "not_loaded"
    if old.fault and how_it_fared(old.result) == "not_loaded":  # a compiler writes no report
        return "not_loaded"
    if not old.having("passed", "failed"):
        return "not_started"
    if mended(now, baseline):
        return "passed_with_new_tests"
    return "not_mended" if old.failing else "passed"


def short_names(tests: list[str]) -> list[str]:
    return [one_line(name, MAX_NAME_CHARACTERS) for name in tests]


def _listed(tests: list[str], what: str) -> list[str]:
    if not tests:
        return []
    return [f"{count(len(tests), 'test')} {what}: {some(short_names(tests), MOST_NAMES)}"]
