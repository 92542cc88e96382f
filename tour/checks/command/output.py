"""Tells from what the usual test runners print whether a command failed in a test, or before it reached one."""

import re

from tour.sandbox.process import EXIT_NOT_FOUND, CommandResult
from tour.schema.attempt import Before

EXIT_NOT_EXECUTABLE = 126
_A_TEST_FAILED = re.compile(
    r"""
    ^[=\ ]*\d+\ failed\b                # pytest
    | ^FAILED\ \(failures=              # unittest
    | ^\ *Tests:?\ +\d+\ failed\b       # vitest and jest
    | ^\ *---\ FAIL:                    # go
    | ^test\ result:\ FAILED            # cargo
    | \bTests\ run:\ \d+,\ Failures:\ [1-9]  # maven
    """,
    re.MULTILINE | re.VERBOSE,
)
_TESTS_DID_NOT_LOAD = re.compile(
    r"""
    \berrors?\ during\ collection
    | ^(E\ +)?(ImportError|ModuleNotFoundError|SyntaxError)\b
    | \bFailed\ Suites\ \d | \bTest\ suite\ failed\ to\ run
    | \bCannot\ find\ (module|package)\ ['"] | \bdoes\ not\ provide\ an\ export\ named
    | \[(build|setup)\ failed\]
    | ^error:\ could\ not\ compile
    | \bCOMPILATION\ ERROR | \bCompilation\ failed
    """,
    re.MULTILINE | re.VERBOSE,
)
_NO_TEST_STARTED = re.compile(
    r"""
    \Abwrap:
    | ^[=\ ]*(no\ tests\ ran|\d+\ deselected\ in)\b | ^ERROR:\ (file\ or\ directory\ )?not\ found: | ^Ran\ 0\ tests
    | ^\S+:\ (No\ module\ named|can't\ open\ file) | ^ERROR:\ usage:
    | ^No\ (test\ files|tests)\ found | \bMissing\ script:
    | \bNo\ rule\ to\ make\ target | ^error:\ no\ test\ target | \bNo\ tests\ (matching|found\ for|were\ executed)
    """,
    re.MULTILINE | re.VERBOSE,
)
_STOPPED_AT_A_FAILURE = re.compile(r"^!+ (xdist\S+ )?stopping after \d+ failures !+", re.MULTILINE)
_SUMMARY = re.compile(
    r"""
    ^[=\ ]*\d+\ \w+\b.*\ in\ [\d.]+s\b   # pytest
    | ^\ *Tests:?\ +\d+\ \w             # vitest and jest
    | ^Ran\ \d+\ tests?\ in\b           # unittest
    """,
    re.MULTILINE | re.VERBOSE,
)


def has_summary(result: CommandResult) -> bool:
    """Whether a test runner got as far as counting its tests."""
    return _SUMMARY.search(result.output) is not None


def stopped_at_a_failure(result: CommandResult) -> bool:
    return _STOPPED_AT_A_FAILURE.search(result.output) is not None


def ran_no_test(result: CommandResult) -> bool:
    """By its output alone, for a command that hides its runner's exit code."""
    return not _A_TEST_FAILED.search(result.output) and _NO_TEST_STARTED.search(result.output) is not None


def how_it_fared(result: CommandResult) -> Before:
    """A failure that shows no sign of either is taken to be a test's: a script need print nothing."""
    if result.passed:
        return "passed"
    if _A_TEST_FAILED.search(result.output):
        return "failed"
    if result.code in (EXIT_NOT_EXECUTABLE, EXIT_NOT_FOUND) or _NO_TEST_STARTED.search(result.output):
        return "not_started"
    if _TESTS_DID_NOT_LOAD.search(result.output):
        return "not_loaded"
    return "failed"
