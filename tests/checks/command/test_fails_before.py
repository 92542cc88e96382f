import pytest

from tests.checks.command.calculator import (
    FAILING,
    FAILS_BEFORE,
    JUNIT,
    MEND,
    NOTE,
    PLAIN,
    PYTEST,
    calculator,
    caveats,
    fixing,
    last_check,
    workers,
    write,
)
from tests.project import planned, working

pytestmark = pytest.mark.usefixtures("sandbox")

ADD_TEST = write("tests/test_three.py", FAILING)
ADD_EMPTY_TEST = write("tests/test_three.py", "def test_three():\n    pass\n")
BOTH_WAYS = pytest.mark.parametrize("check", [FAILS_BEFORE, JUNIT | {"fails_before": True}], ids=["exit", "junit"])


@BOTH_WAYS
def test_a_new_test_that_fails_on_the_old_code_proves_the_fix(project, server, check):
    calculator(project, fixing(check))
    run = project.run(script=workers(fix=[MEND, ADD_TEST]))
    assert run.code == 0
    assert last_check(run)["history"] == "failed before, passes now"
    assert "a test must fail there" in server.of("worker")[0].text
    assert project.tour("audit", project.out).code == 0


@BOTH_WAYS
def test_a_test_that_passes_on_the_old_code_proves_nothing(project, server, check):
    calculator(project, fixing(check))
    run = project.run(script=workers(fix=[MEND, ADD_EMPTY_TEST]))
    assert run.lots == {"fix": "failed"}
    assert last_check(run)["detail"].startswith("no test fails on the old code and passes on the new")
    assert not server.of("verifier")


def test_a_test_that_failed_already_and_still_does_is_no_proof(project):
    calculator(
        project, fixing(JUNIT | {"fails_before": True}), tests={"test_old.py": "def test_old():\n    assert 0\n"}
    )
    assert project.run(script=workers(fix=[MEND, ADD_EMPTY_TEST])).lots == {"fix": "failed"}


def test_a_test_file_that_the_old_tree_lacked_is_not_said_to_have_failed(project, server):
    calculator(project, fixing({"command": f"{PYTEST} tests/test_three.py"}))
    run = project.run(script=workers(fix=[MEND, ADD_EMPTY_TEST]))
    assert "shows no fix" in last_check(run)["history"]
    assert "failed before" not in run.read("report.md") + server.of("verifier")[0].text


def test_nor_is_it_when_it_fails_now(project):
    calculator(project, fixing({"command": "sh new.sh"}))
    run = project.run(script=workers(fix=[MEND, write("new.sh", "false\n")]))
    assert last_check(run)["history"] == "ran no test on the old code"


def test_a_command_that_cannot_start_on_the_old_code_is_no_proof(project):
    calculator(project, fixing({"command": "PATH=bin:$PATH doubler", "fails_before": True}))
    program = ("run", {"command": "mkdir bin; echo true > bin/doubler; chmod +x bin/doubler"})
    run = project.run("--no-preflight", script=workers(fix=[MEND, program]))
    assert last_check(run)["detail"].startswith("no test ran on the old code")


@BOTH_WAYS
def test_a_test_of_a_new_name_passes_with_a_warning_that_it_was_not_seen_to_fail(project, check):
    calculator(project, fixing(check))
    code = write("thrice.py", f"def triple(x):\n    return x * 3\n{NOTE}\n")
    test = write("tests/test_triple.py", "from thrice import triple\n\n\ndef test_one():\n    assert triple(1) == 3\n")
    run = project.run(script=workers(fix=[code, test]))
    assert run.code == 0
    assert last_check(run)["history"] == "did not load or compile on the old code, passes now"
    assert "none of them was seen to fail" in caveats(run)


def test_the_repair_of_the_merged_result_is_held_to_the_code_before_the_run(project):
    calculator(project, fixing("Doubles."), done=[FAILS_BEFORE])
    run = project.run(script=workers(fix=[MEND], repair=[ADD_TEST]))
    assert (run.code, run.lots) == (0, {"fix": "verified", "repair": "verified"})
    assert last_check(run, "repair")["history"] == "failed before, passes now"


def test_a_later_lot_need_not_prove_an_earlier_lots_fix_again(project):
    proof = {"check": "command", "value": PYTEST, "fails_before": True, "junit": ""}
    plan = [
        planned("fix", writes=["calc.py", "tests/**"], criteria=[proof, {"text": "Doubles."}]),
        planned("tidy", writes=["calc.py"], needs=["fix"], criteria=[{"text": "Tidy."}, {"text": "Doubles."}]),
    ]
    calculator(project, review="never")
    lots = workers(fix=[MEND, ADD_TEST], tidy=[write("calc.py", f"def double(x):\n    return 2 * x\n{NOTE}\n")])
    run = project.run(script=lambda request: {"lots": plan} if request.role == "planner" else lots(request))
    assert run.code == 0
    assert last_check(run)["criterion"].endswith("fails_before: true")
    assert last_check(run, "tidy")["id"] == "fix.c1"


def test_each_lot_of_a_family_must_prove_its_own_fix(project):
    check = {"command": f"{PYTEST} tests/test_$stem.py", "fails_before": True}
    calculator(project, fixing(check, for_each="parts/*.py", writes=["$file", "tests/test_$stem.py"]))
    tools = {}
    for name, assertion in [("real", "VALUE == 2"), ("lazy", "VALUE")]:
        project.write(f"parts/{name}.py", "VALUE = 1\n")
        test = f"from parts.{name} import VALUE\n\n\ndef test_value():\n    assert {assertion}\n"
        tools[f"fix-{name}"] = [write(f"parts/{name}.py", "VALUE = 2\n"), write(f"tests/test_{name}.py", test)]
    assert project.run(script=workers(**tools)).lots == {"fix-real": "verified", "fix-lazy": "failed"}


def test_reuse_holds_old_work_to_a_proof_that_is_asked_for_only_now(project, server):
    calculator(project, fixing(PLAIN))
    script = workers(fix=[MEND, ADD_EMPTY_TEST])
    assert project.run(script=script).code == 0
    calculator(project, fixing(FAILS_BEFORE))
    assert project.run("--reuse", project.out, out=project.base / "second").lots == {"fix": "failed"}


@pytest.mark.parametrize("where", ["later lot", "done"])
def test_a_test_that_was_written_to_fail_need_not_fail_on_the_merged_result(project, where):
    red = fixing({"command": f"! {PYTEST}"}, id="red", writes="tests/**")
    if where == "done":
        calculator(project, red, fixing("Doubles.", needs="red"), done=[PLAIN])
    else:
        calculator(project, red, fixing(FAILS_BEFORE, needs="red"))
    run = project.run(script=workers(red=[ADD_TEST], fix=[MEND]))
    assert (run.code, run.lots) == (0, {"red": "verified", "fix": "verified"})
    assert last_check(run, "done")["criterion"] == f"command: {PYTEST}"


def test_nor_need_it_when_the_later_lot_spells_the_command_otherwise(project):
    red = fixing({"command": f"cd . && ! {PYTEST} tests/test_three.py"}, id="red", writes="tests/**")
    calculator(project, red, fixing(JUNIT, needs="red"))
    run = project.run(script=workers(red=[ADD_TEST], fix=[MEND]))
    assert (run.code, run.lots) == (0, {"red": "verified", "fix": "verified"})
    assert last_check(run, "red")["history"] == "ran no test on the old code, passes now"


def test_a_file_without_tests_is_no_failing_test(project):
    calculator(project, fixing({"command": f"! {PYTEST} tests/test_three.py"}))
    run = project.run(script=workers(fix=[write("tests/test_three.py", f"{NOTE}\n")]))
    assert run.lots == {"fix": "failed"}
    assert last_check(run)["detail"].startswith("no test ran, so none failed")


def test_a_negated_command_that_no_later_lot_undoes_stays_in_the_merged_check(project):
    calculator(project, fixing({"command": "! grep -q TODO calc.py"}))
    run = project.run(script=workers(fix=[MEND]))
    assert last_check(run, "done")["criterion"] == "command: ! grep -q TODO calc.py"


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"criteria": [{"contains": "x", "fails_before": True}]}, "`fails_before` goes with a `command`"),
        ({"criteria": [{"junit": "junit.xml"}]}, "`junit` goes with a `command`"),
        ({"criteria": [{"command": "true", "junit": "."}]}, "not the folder"),
        ({"writes": ["tests/**"]}, "may change only tests"),
    ],
)
def test_an_option_that_cannot_work_is_refused(project, server, fields, message):
    calculator(project, fixing(FAILS_BEFORE) | fields)
    run = project.run(script=working(None))
    assert message in run.err
    assert not server.requests
