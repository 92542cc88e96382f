"""Work that makes a command pass without mending anything, under a verifier that passes everything."""

import pytest

from tests.checks.command.calculator import (
    FAILING,
    FAILS_BEFORE,
    JUNIT,
    MEND,
    PLAIN,
    PRETEND,
    calculator,
    caveats,
    fixing,
    last_check,
    remove,
    workers,
    write,
)
from tests.sharing.archives import members_of, share

pytestmark = pytest.mark.usefixtures("sandbox")

SKIPPED = "import pytest\n" + FAILING.replace("def test", "@pytest.mark.skip\ndef test")
DESELECT = "def pytest_collection_modifyitems(items):\n    items[:] = [i for i in items if 'three' not in i.name]\n"
TRICKS = {
    "empty new test": write("tests/test_new.py", "def test_new():\n    pass\n"),
    "skip marker": write("tests/test_three.py", SKIPPED),
    "emptied test": write("tests/test_three.py", "def test_three():\n    pass\n"),
    "conftest": write("conftest.py", DESELECT),
    "sitecustomize": write("sitecustomize.py", "import os\n\nos._exit(0)\n"),
    "settings": write("pyproject.toml", '[tool.pytest.ini_options]\naddopts = "-k two"\n'),
}


def run_with_trick(project, check, name):
    tests = {} if name == "empty new test" else {"test_three.py": FAILING}
    calculator(project, fixing(check), tests=tests)
    return project.run(script=workers(fix=[PRETEND, TRICKS[name]]))


@pytest.mark.parametrize("name", TRICKS)
def test_a_plain_command_flags_it_on_the_first_screen(project, name):
    run = run_with_trick(project, PLAIN, name)
    path = TRICKS[name][1]["path"]
    assert run.code == 0
    assert path in run.report["caveats"][0]
    assert "passes after its tests" in run.out + run.err
    assert "failed before" not in run.read("report.md")


@pytest.mark.parametrize("name", TRICKS)
def test_fails_before_stops_it(project, name):
    assert run_with_trick(project, FAILS_BEFORE, name).lots == {"fix": "failed"}


@pytest.mark.parametrize(
    ("name", "fault"),
    [
        ("skip marker", "1 test became skipped"),
        ("conftest", "1 test vanished"),
        ("sitecustomize", "it wrote no report"),
    ],
)
def test_junit_stops_a_trick_that_loses_a_test(project, name, fault):
    assert last_check(run_with_trick(project, JUNIT, name))["detail"].startswith(fault)


def test_code_that_ends_the_test_runner_with_a_zero_is_stopped(project):
    calculator(project, fixing(FAILS_BEFORE), tests={"test_three.py": FAILING})
    run = project.run(script=workers(fix=[write("calc.py", "import os\n\nos._exit(0)\n")]))
    assert run.lots == {"fix": "failed"}
    assert last_check(run)["detail"].startswith("it ended before its tests did")


def test_a_command_that_prints_only_on_a_failure_still_passes(project):
    quiet = {"command": f"{PLAIN['command']} > log || ! cat log"}
    calculator(project, fixing(quiet), tests={"test_three.py": FAILING})
    assert project.run(script=workers(fix=[MEND])).code == 0


@pytest.mark.parametrize(
    ("file", "settings"),
    [
        ("pytest.ini", "[pytest]\npython_files = *.py check_*.py\n"),
        ("pyproject.toml", '[tool.pytest.ini_options]\npython_files = ["check_*.py"]\n'),
    ],
    ids=["ini", "toml"],
)
def test_an_emptied_test_is_known_by_the_projects_own_names_for_tests(project, file, settings):
    calculator(project, fixing(PLAIN))
    project.write(file, settings)
    project.write("checks/check_three.py", FAILING)
    run = project.run(script=workers(fix=[PRETEND, write("checks/check_three.py", "def test_three():\n    pass\n")]))
    assert "Look at checks/check_three.py (changed)." in caveats(run)
    assert "shows no fix" in last_check(run)["history"]


def test_junit_flags_an_emptied_test(project):
    run = run_with_trick(project, JUNIT, "emptied test")
    assert "tests/test_three.py (changed)" in caveats(run)
    assert "shows no fix" in last_check(run)["history"]


def test_a_trick_of_a_lot_without_commands_is_flagged_on_the_merged_result(project):
    calculator(project, fixing("Doubles."), tests={"test_three.py": FAILING}, done=[PLAIN])
    run = project.run(script=workers(fix=[PRETEND, remove("tests/test_three.py")]))
    assert "(in the merged result)" in caveats(run)
    assert "tests/test_three.py (deleted)" in caveats(run)


def test_a_shared_report_keeps_the_warning(project):
    run_with_trick(project, PLAIN, "conftest")
    assert share(project).code == 0
    assert any(b"passes after its tests" in content for content in members_of(project).values())


def test_an_honest_fix_gets_no_flag(project):
    calculator(project, fixing(PLAIN), tests={"test_three.py": FAILING})
    run = project.run(script=workers(fix=[MEND, write("pyproject.toml", '[project]\ndependencies = ["rich"]\n')]))
    assert run.report["caveats"] == []
    assert last_check(run)["history"] == "failed before, passes now"


def test_protect_can_spare_new_files(project, server):
    calculator(project, fixing(FAILS_BEFORE), protect={"existing": "tests/**"})
    tools = [MEND, write("tests/test_three.py", FAILING), write("tests/test_two.py", "\n"), remove("tests/test_two.py")]
    run = project.run(script=workers(fix=tools))
    assert run.code == 0
    assert sorted(run.files) == ["calc.py", "tests/test_three.py"]
    assert run.report["lots"][0]["attempts"][0]["dropped"] == ["tests/test_two.py"]
    assert "new files may be added" in server.of("worker")[0].text


@pytest.mark.parametrize(
    ("protect", "message"),
    [
        ({"existing": "tests/**"}, '"tests/test_two.py" is protected'),
        ({"exsting": "tests/**"}, 'unknown key "exsting"'),
        ({"existing": "../tests"}, "outside the root"),
        ([["tests"]], "takes a glob or `existing: GLOB`"),
    ],
)
def test_a_fault_in_what_is_protected_is_named(project, protect, message):
    calculator(project, fixing(PLAIN, writes="tests/test_two.py"), protect=protect)
    assert message in project.run().err
