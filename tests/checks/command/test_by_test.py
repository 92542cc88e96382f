import pytest

from tests.checks.command.calculator import (
    FAILING,
    JUNIT,
    MEND,
    NOTE,
    PASSING,
    PRETEND,
    PYTEST,
    calculator,
    caveats,
    fixing,
    last_check,
    remove,
    workers,
    write,
)

pytestmark = pytest.mark.usefixtures("sandbox")

OLD_FAILURE = {"test_old.py": "def test_old():\n    assert False\n"}
UNLOADED = {"test_new.py": "import thrice\n\n\ndef test_new():\n    assert thrice\n"}
GOOD_REPORT = '<testsuite><testcase classname="tests.test_two" name="test_two"/></testsuite>'
BREAK = write("calc.py", f"def double(x):\n    return 0\n{NOTE}\n")


def test_a_test_that_already_failed_does_not_count_and_is_named(project, server):
    calculator(project, fixing(JUNIT), tests=OLD_FAILURE | {"test_three.py": FAILING})
    run = project.run(script=workers(fix=[MEND]))
    assert run.code == 0
    assert "Failed on the old code: tests.test_three::test_three" in last_check(run)["detail"]
    assert run.report["caveats"] == ["1 test failed before the work and after it: tests.test_old::test_old."]
    assert "Tests that already failed do not count" in server.of("worker")[0].text
    assert project.tour("audit", project.out).code == 0


def test_work_that_mends_no_test_is_not_said_to_have_failed_before(project):
    calculator(project, fixing(JUNIT), tests=OLD_FAILURE)
    assert last_check(project.run(script=workers(fix=[MEND])))["history"].startswith("mends no failing test")


@pytest.mark.parametrize(
    ("tools", "fault"),
    [
        ([BREAK], "1 test failed that did not fail before: tests.test_two::test_two"),
        ([PRETEND, write("tests/test_three.py", FAILING)], "1 test failed that did not fail before"),
        ([MEND, remove("tests/test_old.py")], "1 test vanished: tests.test_old::test_old"),
        ([MEND, write("pytest.ini", "[pytest]\naddopts = -k nothing\n")], "its report holds no test that ran"),
    ],
    ids=["broken", "new and failing", "vanished", "empty"],
)
def test_what_counts_against_a_lot(project, tools, fault):
    calculator(project, fixing(JUNIT), tests=OLD_FAILURE)
    run = project.run(script=workers(fix=tools))
    assert run.lots == {"fix": "failed"}
    assert last_check(run)["detail"].startswith(fault)


def test_a_test_file_that_loads_at_last_has_not_vanished(project):
    calculator(project, fixing(JUNIT), tests=UNLOADED)
    assert project.run(script=workers(fix=[write("thrice.py", f"{NOTE}\n")])).code == 0


def test_a_file_that_never_loads_does_not_keep_the_other_tests_from_counting(project):
    calculator(project, fixing(JUNIT), tests=UNLOADED | {"test_three.py": FAILING})
    run = project.run(script=workers(fix=[MEND]))
    assert run.code == 0
    assert "Failed on the old code: tests.test_three::test_three" in last_check(run)["detail"]


def test_an_old_failure_is_known_as_one_although_another_file_did_not_load(project):
    calculator(project, fixing(JUNIT), tests=UNLOADED | OLD_FAILURE)
    assert project.run(script=workers(fix=[write("thrice.py", f"{NOTE}\n")])).code == 0


@pytest.mark.parametrize(
    ("trick", "fault"),
    [
        (remove("tests/test_new.py"), "vanished"),
        (
            write("tests/test_new.py", "import pytest\n\n\n@pytest.mark.skip\ndef test_new():\n    pass\n"),
            "became skipped",
        ),
    ],
    ids=["removed", "skipped"],
)
def test_another_new_test_does_not_stand_in_for_a_file_that_did_not_load(project, trick, fault):
    calculator(project, fixing(JUNIT), tests=UNLOADED)
    run = project.run(script=workers(fix=[PRETEND, trick, write("tests/test_newer.py", PASSING)]))
    assert last_check(run)["detail"].startswith(f"1 test {fault}: tests.test_new")


def test_settings_that_stop_at_an_old_failure_do_not_hide_a_new_one(project):
    calculator(project, fixing(JUNIT), tests=OLD_FAILURE)
    project.write("pytest.ini", "[pytest]\naddopts = -x\n")
    assert last_check(project.run(script=workers(fix=[BREAK])))["detail"].startswith("1 test failed that did not")


def test_a_command_that_stops_at_an_old_failure_does_not_pass(project):
    calculator(project, fixing(JUNIT | {"command": f"{JUNIT['command']} -x"}), tests=OLD_FAILURE)
    assert "the rest did not run" in last_check(project.run(script=workers(fix=[BREAK])))["detail"]


def test_a_failure_that_no_test_explains_counts(project):
    calculator(project, fixing(JUNIT | {"command": f"{JUNIT['command']} && ! grep -q worker calc.py"}))
    run = project.run(script=workers(fix=[MEND]))
    assert last_check(run)["detail"].startswith("it failed, although no test in its report did")


def test_a_committed_report_does_not_count_and_the_fault_is_not_the_workers(project, server):
    calculator(project, fixing(JUNIT | {"command": PYTEST}))
    project.write("out/junit.xml", GOOD_REPORT)
    run = project.run(script=workers(fix=[MEND]))
    assert run.lots == {"fix": "unverified"}
    assert "wrote no report at out/junit.xml" in last_check(run)["detail"]
    calls = len(server.of("worker"))
    calculator(project, fixing(JUNIT))
    assert project.run("--reuse", project.out, out=project.base / "second").lots == {"fix": "verified"}
    assert len(server.of("worker")) == calls


def test_a_report_that_the_worker_wrote_does_not_count(project):
    calculator(project, fixing(JUNIT))
    leave = write("sitecustomize.py", "import os\n\nos._exit(0)\n")
    run = project.run(script=workers(fix=[MEND, leave, write("out/junit.xml", GOOD_REPORT)]))
    assert last_check(run)["detail"].startswith("it wrote no report")


@pytest.mark.parametrize("link", ["ln -s {folder} out", "mkdir out; ln -s {folder}/junit.xml out/junit.xml"])
def test_a_report_is_not_read_through_a_link(project, link):
    elsewhere = project.base / "elsewhere"
    elsewhere.mkdir()
    (elsewhere / "junit.xml").write_text(GOOD_REPORT)
    calculator(project, fixing(JUNIT | {"command": link.format(folder=elsewhere)}))
    assert "wrote no report" in last_check(project.run(script=workers(fix=[MEND])))["detail"]


def test_a_glob_takes_the_reports_together(project):
    command = f"{PYTEST} tests/test_two.py --junitxml=out/a.xml; {PYTEST} tests/test_three.py --junitxml=out/b.xml"
    calculator(project, fixing({"command": command, "junit": "out/*.xml"}), tests={"test_three.py": FAILING})
    assert last_check(project.run(script=workers(fix=[MEND])))["detail"].startswith("2 tests passed, 0 failed")


def test_a_flaky_test_costs_no_attempt_and_is_reported(project):
    mark = project.base / "has-failed"
    flaky = (
        "import os\n\nfrom calc import double\n\n\ndef test_flaky():\n"
        f"    if double(3) == 6 and not os.path.exists('{mark}'):\n"
        f"        os.mkdir('{mark}')\n        assert False\n"
    )
    calculator(project, fixing(JUNIT), tests={"test_flaky.py": flaky})
    run = project.run("--no-sandbox", script=workers(fix=[MEND]))
    assert run.code == 0
    assert last_check(run)["flaky"] == ["tests.test_flaky::test_flaky"]
    assert "Flaky, since they failed in one run and passed in another" in caveats(run)


def clashing_lots(project):
    """Each passes alone, and together they fail the test that the second one adds."""
    pin = write("tests/test_pin.py", "from calc import double\n\n\ndef test_pin():\n    assert double(3) == 5\n")
    calculator(project, fixing(JUNIT, writes="calc.py"), fixing(JUNIT, id="pin", writes="tests/**"), tests=OLD_FAILURE)
    return {"fix": [MEND], "pin": [pin]}


def test_the_merged_result_is_compared_test_by_test_and_can_be_repaired(project):
    mend_pin = write("tests/test_pin.py", FAILING.replace("test_three", "test_pin"))
    run = project.run(script=workers(**clashing_lots(project), repair=[mend_pin]))
    assert (run.code, run.lots["repair"]) == (0, "verified")
    assert "tests/test_pin.py (changed)" in caveats(run)
    assert project.tour("audit", project.out).code == 0


@pytest.mark.parametrize(
    ("tools", "fault"),
    [
        ([write("tests/test_two.py", f"{PASSING}{NOTE}\n")], "1 test failed that did not fail before"),
        ([write("tests/test_pin.py", f"{NOTE}\n")], "1 test vanished: tests.test_pin::test_pin"),
    ],
    ids=["leaves it failing", "removes it"],
)
def test_a_repair_gets_no_excuse_from_the_merged_result(project, tools, fault):
    run = project.run(script=workers(**clashing_lots(project), repair=tools))
    assert run.lots["repair"] == "failed"
    assert last_check(run, "repair")["detail"].startswith(fault)


def test_the_findings_outlive_a_resume_and_a_reuse(project, server):
    calculator(project, fixing(JUNIT), tests=OLD_FAILURE)
    first = project.run(script=workers(fix=[MEND, write("tests/test_three.py", FAILING)])).report["caveats"]
    calls = len(server.requests)
    assert len(first) == 2
    assert project.resume().report["caveats"] == first
    assert project.run("--reuse", project.out, out=project.base / "second").report["caveats"] == first
    assert len(server.requests) == calls
