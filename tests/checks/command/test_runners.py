"""The reports and the output of test runners, in the shapes that they have."""

import pytest

from tour.checks.command.junit import best_of, faults_of, read_suite
from tour.checks.command.output import how_it_fared
from tour.sandbox.process import CommandResult


@pytest.fixture
def suite(workspace):
    record = workspace({}).library.record

    def read(xml, code=0):
        result = CommandResult(code, "", reports={"junit.xml": record.put(xml.encode())})
        return read_suite(result, "junit.xml", record)

    return read


def report(**results):
    cases = [f'<testcase name="{name}">{result}</testcase>' for name, result in results.items()]
    return f"<testsuites><testsuite>{''.join(cases)}</testsuite></testsuites>"


def test_tests_are_found_at_any_depth_and_namesakes_are_kept_apart(suite):
    nested = '<testsuite><testsuite><testcase name="a"><error/></testcase></testsuite></testsuite>'
    assert suite(f'<testsuites><testcase name="a"/>{nested}</testsuites>').tests == {"a": "passed", "a (2)": "failed"}


@pytest.mark.parametrize("xml", ["", "<testsuite>", '<?xml version="1.0" encoding="none"?><a/>'])
def test_a_report_that_is_no_xml_is_a_fault(suite, xml):
    assert "junit.xml is not JUnit XML" in suite(xml).fault


def test_a_report_of_skipped_tests_alone_is_empty(suite):
    skipped = suite(report(a="<skipped/>"))
    assert faults_of(skipped, before=skipped) == ["its report holds no test that ran"]


def test_a_file_that_did_not_load_may_not_just_be_removed(suite):
    before = suite(report(a="", **{"b.test.ts": "<failure/>"}), code=1)
    assert faults_of(suite(report(a="")), before) == ["1 test vanished: b.test.ts"]


@pytest.mark.parametrize(
    ("file", "faults"), [("b.test.ts", []), ("c.test.ts", ["1 test vanished: b.test.ts::b.test.ts"])]
)
def test_only_its_own_tests_replace_a_file_that_vitest_did_not_load(suite, file, faults):
    before = suite('<testsuite><testcase classname="b.test.ts" name="b.test.ts"><failure/></testcase></testsuite>', 1)
    assert faults_of(suite(f'<testsuite><testcase classname="{file}" name="adds"/></testsuite>'), before) == faults


def test_two_runs_that_each_fail_another_test_are_flaky(suite):
    best, flaky = best_of(suite(report(a="<failure/>", b=""), code=1), suite(report(a="", b="<failure/>"), code=1))
    assert flaky == ["a", "b"]
    assert faults_of(best, before=suite(report(a="", b=""))) == []


@pytest.mark.parametrize(
    ("code", "output", "expected"),
    [
        (1, "", "failed"),
        (1, "E   ImportError: as the test feared\n1 failed in 0.1s", "failed"),
        (1, "?  \ta/b\t[no test files]\n--- FAIL: TestDouble (0.00s)", "failed"),
        (127, "sh: 1: vitest: not found", "not_started"),
        (5, "\nno tests ran in 0.01s", "not_started"),
        (1, "/usr/bin/python3: No module named pytest", "not_started"),
        (1, "No test files found, exiting with code 1", "not_started"),
        (1, 'npm error Missing script: "test"', "not_started"),
        (1, "⎯⎯ Failed Suites 1 ⎯⎯\n Test Files  1 failed (1)\n      Tests  no tests", "not_loaded"),
        (1, "FAIL\ta/b [build failed]", "not_loaded"),
        (101, "error: could not compile `a` (lib test)", "not_loaded"),
    ],
)
def test_a_failure_is_a_tests_only_if_one_could_run(code, output, expected):
    assert how_it_fared(CommandResult(code, output)) == expected
