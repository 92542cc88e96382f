import subprocess
import sys

import pytest

from tests.project import RIGHT, lot, require_sandbox, using, working
from tour.schema.command_output import headline, without_terminal_codes


@pytest.mark.parametrize(
    ("output", "plain"),
    [
        ("\x1b[1;32m3 passed\x1b[0m", "3 passed"),
        ("\x1b[38:5:196mred\x1b(B\x1b[m", "red"),
        ("\x1b[?25l\x1b[2K\x1b[1Gbuilding\x1b[?25h", "building"),
        ("\x1b]8;;file:///a.py\x1b\\a.py\x1b]8;;\x07", "a.py"),
        ("rows[32m] stays", "rows[32m] stays"),
    ],
)
def test_terminal_codes_are_stripped(output, plain):
    assert without_terminal_codes(output) == plain


@pytest.mark.parametrize(
    ("output", "error"),
    [
        ("Traceback (most recent call last):\n  raise KeyError(name)\nKeyError: 'fare'", "KeyError: 'fare'"),
        (" RUN  v3\n FAIL  a.test.ts > adds\nAssertionError: expected 3\n Duration 1s", "AssertionError: expected 3"),
        ("> tsc\na.ts(1,7): error TS2322: Wrong type.\nDone", "a.ts(1,7): error TS2322: Wrong type."),
        ("  Compiling a\nerror[E0425]: no value `x`\n --> a.rs:1", "error[E0425]: no value `x`"),
        ("=== RUN TestFare\n--- FAIL: TestFare (0.00s)\nFAIL", "--- FAIL: TestFare (0.00s)"),
        ("0 errors so far\ncp: a: No such file or directory\nbye", "cp: a: No such file or directory"),
        ("error: a\nerror: a\nerror: b\nerror: c", "error: a, error: b and 1 more"),
        ("collected 1 item / 1 error\n=== ERRORS ===\nERROR tests/test_a.py\n1 error", "ERROR tests/test_a.py"),
        ("comparing\nthe totals differ\n\n", "the totals differ"),
    ],
)
def test_the_headline_of_a_failure_is_its_error(output, error):
    assert headline(f"exit code 1\n{output}") == f"exit code 1: {error}"


def test_what_code_found_in_a_test_report_needs_no_output():
    assert (
        headline("1 test vanished: test_fare\nexit code 0\n== test session starts ==") == "1 test vanished: test_fare"
    )


@pytest.mark.parametrize("failure", ["exit code 1", "a.md: has 41 words\nerror: this line is the file's"])
def test_a_failure_with_no_output_of_a_command_stays_as_it_is(failure):
    assert headline(failure) == failure


@pytest.mark.parametrize(
    ("source", "error"),
    [
        ("def test_fare():\n    assert 1 + 1 == 3\n", "test_fare - assert"),
        ("import ferry\n", "No module named 'ferry'"),
    ],
)
def test_the_error_is_found_in_what_pytest_prints(tmp_path, source, error):
    (tmp_path / "test_a.py").write_text(source)
    ran = subprocess.run([sys.executable, "-m", "pytest", "--color=yes"], cwd=tmp_path, capture_output=True, text=True)
    found = headline(f"exit code {ran.returncode}\n{ran.stdout}")
    assert error in found
    assert "session starts" not in found


def test_the_user_gets_the_error_first_and_the_worker_all_the_output_without_colour(project, server):
    require_sandbox()
    project.write(
        "check.sh", "seq 1000 1400\nprintf '\\033[31mValueError: no fare\\033[0m\\n'\nseq 2000 2400\nexit 1\n"
    )
    project.task(lot("a", criteria=[{"command": "sh check.sh"}]), materials=["check.sh"])
    ended = project.run(script=working(using(then=RIGHT)))
    expected = "c1: exit code 1: ValueError: no fare"
    assert ended.report["lots"][0]["reason"].startswith(expected)
    assert expected in ended.err
    assert "1400\nValueError: no fare\n2000" in server.of("worker")[1].text


def test_the_reason_of_a_failed_script_is_its_error(project):
    require_sandbox()
    project.task(lot("a", script="seq 1000 1400; echo 'ValueError: no fare' >&2; exit 1"))
    assert project.run().report["lots"][0]["reason"] == "The script failed: exit code 1: ValueError: no fare"
