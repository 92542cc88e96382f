import pytest

from tests.project import RIGHT, lot, ruling, using, working
from tests.sandbox.scripts import BROKEN, MEND, MENDED, coder, coding, shell

pytestmark = pytest.mark.usefixtures("sandbox")


def test_a_fix_is_checked_before_and_after_and_shown_to_the_verifier_as_a_diff(project, server):
    coding(project)
    run = project.run(script=coder(MEND, shell("sh check.sh; echo exit=$?")))
    assert run.code == 0
    assert project.read("maths.py") == BROKEN
    assert "exit=0" in server.of("worker")[-1].last
    (asked,) = server.of("verifier")
    assert "-    return n - 2" in asked.text
    assert asked.tools == ["read_file", "list_files", "grep", "run"]
    assert "failed before, passes now" in asked.text
    assert "failed before, passes now" in run.read("report.md")


def test_a_command_that_passed_before_is_called_a_guard(project, server):
    coding(project, "true", writes=["maths.py", "tests/**"])
    run = project.run(script=coder(MEND, ("write_file", {"path": "tests/conftest.py", "content": "x = 1\n"})))
    assert "passed before too" in run.read("report.md")
    assert "a check runs them: tests/conftest.py" in server.of("verifier")[0].text


@pytest.mark.parametrize("writes", ["maths.py", "**"])
def test_a_weakened_test_is_dropped_before_the_check(project, server, writes):
    coding(project, writes=writes, protect="check.sh")
    run = project.run(script=coder(shell("echo true > check.sh; echo '#' >> maths.py")))
    assert run.lots == {"fix": "failed"}
    assert not server.of("verifier")
    assert run.report["lots"][0]["attempts"][0]["dropped"] == ["check.sh"]


def test_the_verifiers_commands_change_nothing(project):
    coding(project)

    def verifier(request):
        verdict = ruling(request, "return n / 2", file="maths.py")
        return using(shell("echo broken > maths.py"), then=verdict)(request)

    assert project.run(script=working(using(MEND), verifier)).files == {"maths.py": MENDED.encode()}


def test_a_script_joins_files_with_no_worker_and_is_not_retried(project, server):
    rows = [lot(id, criteria={"min_words": 1}) for id in "ab"]
    printed = lot("printed", needs=["a", "b"], script="cat a.md b.md; echo noise >&2", criteria={"min_words": 14})
    written = lot(
        "written", needs="a", script="wc -w < a.md > n.txt; echo noise", output="n.txt", criteria={"contains": "7"}
    )
    project.task(
        *rows, printed, written, lot("bad", script="echo x; exit 3", criteria={"min_words": 1}), verify="checks"
    )
    run = project.run()
    assert run.files["printed.md"] == f"{RIGHT}\n{RIGHT}\n".encode()
    assert run.files["n.txt"] == b"7\n"
    assert len(server.requests) == 2
    assert len(run.report["lots"][-1]["attempts"]) == 1
    assert "exit code 3" in run.err


def test_a_command_runs_once_on_each_distinct_tree(project):
    counter = project.base / "count"
    criteria = [{"command": f"echo >> {counter}"}]
    project.task(lot("a", criteria=criteria), lot("b", criteria=criteria), verify="checks")
    assert project.run("--no-sandbox").code == 0
    assert counter.read_text() == "\n" * 4  # untouched, with a, with b, and merged
