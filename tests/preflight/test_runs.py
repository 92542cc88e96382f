import os

import pytest
import yaml

from tests.project import KEY, lot, planned, using
from tests.sandbox.projects import commit_all, mend_with, program
from tests.sandbox.scripts import MEND, TEST, coder, coding, shell

pytestmark = pytest.mark.usefixtures("sandbox")


def edit_task(project, **changes):
    project.write("task.yaml", yaml.safe_dump(yaml.safe_load(project.read("task.yaml")) | changes))


@pytest.fixture
def generated(project):
    project.write(".gitignore", "generated.sh\n")
    project.write("generated.sh", "true\n")


@pytest.mark.parametrize(
    "command", ["no-runner", "! no-runner", "no-runner | cat", "test -f later.txt && no-runner", "sh wrapper.sh"]
)
def test_a_missing_program_pauses_the_run_before_anyone_is_paid(project, server, command):
    project.write("wrapper.sh", "no-runner")
    run = mend_with(project, command)
    assert run.code == 4
    assert "no-runner is not found in the sandbox" in run.err
    assert not server.requests


def test_a_word_that_only_bash_knows_is_not_taken_for_a_program_to_install(project):
    project.write("wrapper.sh", "echo 'sh: 1: source: not found'; exit 127")  # where sh is bash, it would be found
    assert "write `.` for `source`" in mend_with(project, "sh wrapper.sh").err


def test_the_program_of_a_script_is_looked_up_too(project, server):
    project.task(lot("a"), lot("b", needs="a", script="no-converter a.md"))
    assert project.run().code == 4
    assert not server.requests


@pytest.mark.parametrize("command", ["{ no-runner || true; }", "sh optional.sh", "cd . && true"])
def test_a_program_that_a_command_can_do_without_is_no_obstacle(project, command):
    project.write("optional.sh", "no-runner; true")
    assert mend_with(project, command).code == 0


@pytest.mark.parametrize(
    ("command", "env"), [("./bin/go-on", {}), ('PATH="bin:$PATH" go-on', {}), ("go-on", {"PATH": "$PWD/bin:$PATH"})]
)
def test_a_program_that_a_lot_may_write_is_no_obstacle(project, command, env):
    coding(project, command, writes=["maths.py", "bin/*"], env=env)
    assert project.run(script=coder(MEND, shell("mkdir bin; echo true > bin/go-on; chmod +x bin/*"))).code == 0


def test_a_resume_pauses_again_until_the_program_is_there(project, server, monkeypatch):
    mend_with(project, "my-runner")
    assert project.resume().code == 4
    runner = program(project.base / "tools/bin/my-runner")
    monkeypatch.setenv("PATH", f"{runner.parent}:{os.environ['PATH']}")
    assert project.resume().code == 0


def test_the_flag_goes_past_it(project):
    assert mend_with(project, "no-runner", "--no-preflight").lots == {"fix": "unverified"}


def test_a_program_in_an_environment_that_is_not_mounted_is_pointed_out(project):
    project.write("venv/pyvenv.cfg", "")
    program(project.root / "venv/bin/my-runner")
    assert "add venv to the task's `mount`" in mend_with(project, "my-runner").err


@pytest.mark.usefixtures("generated")
@pytest.mark.parametrize("way", ["task", "flag"])
def test_an_ignored_file_pauses_the_run_until_it_is_mounted(project, server, way):
    run = mend_with(project, "sh generated.sh")
    assert run.code == 4
    assert "generated.sh, which is ignored" in run.err
    assert not server.requests
    if way == "task":
        edit_task(project, mount="generated.sh")
    assert project.resume(*["--mount", "generated.sh"] if way == "flag" else []).code == 0
    paid = len(server.requests)
    assert project.resume().code == 0
    assert len(server.requests) == paid


@pytest.mark.usefixtures("generated")
def test_check_says_the_same_for_free(project, server):
    coding(project, "sh generated.sh", done={"command": "true"})
    checked = project.tour("check", "task.yaml")
    said = checked.out + checked.err
    assert "`true` passes" in said
    assert "`sh generated.sh` fails (exit code" in said
    assert "pass --mount generated.sh" in said
    assert checked.code == 0
    assert not server.requests


def test_an_ignored_file_that_the_command_itself_writes_is_no_obstacle(project):
    project.write(".gitignore", "*.log\n")
    project.write("tests.log", "from yesterday")
    assert mend_with(project, "echo ran > tests.log").code == 0


def test_a_failing_setup_pauses_the_run_before_the_planner_is_paid(project, server):
    project.task(setup="echo 'getaddrinfo EAI_AGAIN registry'; exit 1")
    run = project.run()
    assert run.code == 4
    assert "EAI_AGAIN" in run.err
    assert run.err.rstrip().endswith("--network")
    assert not server.requests


@pytest.mark.parametrize("change", [{"env": {"READY": "1"}}, {"setup": "touch ready"}])
def test_a_resume_takes_a_changed_environment_and_keeps_the_work(project, server, change):
    assert mend_with(project, '{ test -n "$READY" || test -f ready; }').lots == {"fix": "failed"}
    paid = len(server.of("worker"))
    edit_task(project, **change, budget=0.000001)
    resumed = project.resume()
    assert resumed.lots == {"fix": "verified"}
    assert len(server.of("worker")) == paid
    assert next(iter(change)) in yaml.safe_load(resumed.read("plan.yaml"))


@pytest.mark.parametrize(
    ("text", "warning"), [("goal: [", "the task has a fault"), ("goal: Other.\nenv: {READY: 1}", "has another goal")]
)
def test_a_task_file_that_is_broken_or_replaced_stops_no_resume(project, text, warning):
    mend_with(project, 'test -z "$READY"')
    project.write("task.yaml", text)
    resumed = project.resume()
    assert resumed.code == 0
    assert warning in resumed.err


@pytest.mark.parametrize(
    ("change", "error"), [({"mount": "vendr"}, '"vendr" is not'), ({"env": {"K": KEY}}, "API key")]
)
def test_a_bad_change_is_refused(project, change, error):
    mend_with(project, "true")
    edit_task(project, **change)
    resumed = project.resume()
    assert resumed.code == 2
    assert error in resumed.err


def test_a_resume_runs_a_failed_command_again_and_recalls_one_that_passed(project, server):
    switch = project.base / "service-is-up"
    counter = project.base / "count"
    coding(project)
    criteria = ["Halves.", {"command": f"echo >> {counter}"}, {"command": f"test -f {switch}"}]
    project.task(lot("fix", writes="maths.py", criteria=criteria), materials=".")
    assert project.run("--no-sandbox", script=coder(MEND)).lots == {"fix": "failed"}
    paid = len(server.of("worker"))
    runs = counter.read_text()
    switch.touch()
    assert project.resume("--no-sandbox").lots == {"fix": "verified"}
    assert len(server.of("worker")) == paid
    assert counter.read_text() == runs


def test_a_worker_is_told_how_the_commands_fared(project, server):
    coding(project)
    criteria = ["Halves.", {"command": "true"}, {"command": f"{TEST} || {{ echo got $((8-2)); exit 3; }}"}]
    project.task(lot("fix", writes="maths.py", criteria=criteria), materials=".")
    project.run(script=coder(MEND))
    told = server.of("worker")[0].text
    assert "`true` passed." in told
    assert "did not pass: exit code 3." in told
    assert "got 6" in told


def test_the_planner_can_run_commands_on_a_copy_that_is_thrown_away(project, server):
    coding(project)
    project.task(materials=".", done={"command": TEST}, review="never")
    commit_all(project)
    criteria = [{"text": "Halves.", "check": "judge"}, {"check": "command", "value": "test ! -e probe"}]
    plan = {"lots": [planned("fix", writes=["maths.py"], criteria=criteria)]}
    planner = using(shell("touch probe; git ls-files"), then=plan)
    run = project.run(script=lambda request: (planner if request.role == "planner" else coder(MEND))(request))
    first, second = server.of("planner")
    assert f"`{TEST}` did not pass" in first.text
    assert "maths.py" in second.last
    assert run.code == 0
    assert list(run.files) == ["maths.py"]
