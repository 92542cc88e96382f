"""The GitHub Action's definition, and its shell scripts, which run here on stand-ins that change nothing."""

import re
import shutil
import subprocess

import pytest
import yaml

from tests.project import REPOSITORY, require

ACTION = yaml.safe_load((REPOSITORY / "action.yml").read_text("utf-8"))
MANUAL = (REPOSITORY / "docs/agents.md").read_text("utf-8")


def actionlint(folder, workflow):
    require(shutil.which("actionlint") and shutil.which("git"), "needs actionlint and git")
    subprocess.run(["git", "init", "-q", folder], check=True)
    shutil.copy(REPOSITORY / "action.yml", folder)
    (folder / ".github/workflows").mkdir(parents=True)
    (folder / ".github/workflows/test.yml").write_text(workflow, "utf-8")
    return subprocess.run(["actionlint"], cwd=folder, capture_output=True, text=True)


def workflow_in_the_manual():
    workflow = re.search(r"(?ms)^```yaml workflow\n(.*?)^```", MANUAL)[1]
    return workflow.replace("OWNER/REPOSITORY@COMMIT", "./")


def test_the_workflow_in_the_manual_passes_actionlint(tmp_path):
    linted = actionlint(tmp_path, workflow_in_the_manual())
    assert linted.returncode == 0, linted.stdout


def test_actionlint_does_read_the_action(tmp_path):
    linted = actionlint(tmp_path, workflow_in_the_manual().replace("budget:", "budgett:"))
    assert 'input "budgett" is not defined' in linted.stdout


def test_the_actions_own_steps_pass_actionlint(tmp_path):
    """actionlint does not look into an action's steps, so they become those of a workflow with the same inputs."""
    job = {
        "runs-on": "ubuntu-24.04",
        "outputs": {name: output["value"] for name, output in ACTION["outputs"].items()},
        "steps": ACTION["runs"]["steps"],
    }
    inputs = {name: {"type": "string"} for name in ACTION["inputs"]}
    linted = actionlint(tmp_path, yaml.safe_dump({"on": {"workflow_call": {"inputs": inputs}}, "jobs": {"tour": job}}))
    assert linted.returncode == 0, linted.stdout


def test_the_scripts_pass_shellcheck():
    require(shutil.which("shellcheck"), "needs shellcheck")
    checked = subprocess.run(["shellcheck", *REPOSITORY.glob("action/*.sh")], capture_output=True, text=True)
    assert checked.returncode == 0, checked.stdout


def test_no_expression_is_put_into_a_script():
    assert [step for step in ACTION["runs"]["steps"] if "${{" in step.get("run", "")] == []


def test_the_manual_lists_each_input_and_output():
    assert re.findall(r"(?m)^\| `([\w-]+)` \|", MANUAL) == [*ACTION["inputs"], *ACTION["outputs"]]


class Machine:
    """A folder of stand-ins, which is all that is on the PATH of a script."""

    def __init__(self, folder):
        self.folder = folder
        (folder / "bin").mkdir()
        (folder / "calls").touch()

    def has(self, name, body="", place="bin"):
        program = self.folder / place / name
        program.write_text(f'#!/bin/sh\necho "{name} $*" >>"$MACHINE/calls"\n{body}\n')
        program.chmod(0o755)

    def has_real(self, *names):
        for name in names:
            (self.folder / "bin" / name).symlink_to(shutil.which(name))

    def run(self, script, **variables):
        environment = {"PATH": self.folder / "bin", "MACHINE": self.folder, **variables}
        command = [shutil.which("bash"), REPOSITORY / "action" / script]
        return subprocess.run(command, env=environment, check=True, capture_output=True, text=True).stdout

    def read(self, name):
        return (self.folder / name).read_text()


@pytest.fixture
def ubuntu(tmp_path):
    """It has no bubblewrap yet, and bubblewrap will work only once it has a profile."""
    machine = Machine(tmp_path)
    machine.has_real("cat", "cp")
    machine.has("id", "echo 1001")
    machine.has("sudo", 'shift; exec "$@"')
    machine.has("sysctl", "echo 1")
    machine.has("bwrap", '[ -s "$MACHINE/profile" ]', place=".")
    machine.has("apt-get", '[ "$1" != install ] || cp "$MACHINE/bwrap" "$MACHINE/bin"')
    machine.has("apparmor_parser", 'cat >"$MACHINE/profile"')
    return machine


def test_bubblewrap_is_installed_and_let_through_apparmor(ubuntu):
    assert ubuntu.run("install-sandbox.sh") == ""
    assert "/usr/bin/bwrap flags=(unconfined) {\n  userns," in ubuntu.read("profile")


def test_a_machine_whose_sandbox_works_is_left_alone(ubuntu):
    ubuntu.has("bwrap")
    assert ubuntu.run("install-sandbox.sh") == ""
    assert "sudo" not in ubuntu.read("calls")


def test_no_profile_is_loaded_if_apparmor_is_not_the_cause(ubuntu):
    ubuntu.has("sysctl", "echo 0")
    assert ubuntu.run("install-sandbox.sh").startswith("::warning")
    assert "apparmor_parser" not in ubuntu.read("calls")


def test_without_sudo_the_job_goes_on_with_a_warning(ubuntu):
    ubuntu.has("sudo", "exit 1")
    assert ubuntu.run("install-sandbox.sh").startswith("::warning")


@pytest.mark.parametrize(("extras", "suffix"), [("", ""), ("mcp,otel", "[mcp,otel]")])
def test_tour_is_installed_from_the_checkout_and_only_its_command_goes_on_the_path(tmp_path, extras, suffix):
    machine = Machine(tmp_path)
    machine.has_real("mktemp", "mkdir", "ln", "cp")
    machine.has("python", '[ "$2" != venv ] || { mkdir -p "$3/bin" && cp "$0" "$3/bin"; }')
    machine.run(
        "install-tour.sh",
        BASE_PYTHON=tmp_path / "bin/python",
        INPUT_EXTRAS=extras,
        RUNNER_TEMP=tmp_path,
        GITHUB_ACTION_PATH="/the action",
        GITHUB_PATH=tmp_path / "path",
        GITHUB_OUTPUT=tmp_path / "output",
    )
    [place] = tmp_path.glob("tour-install.*")
    assert machine.read("calls").endswith(f" /the action{suffix}\n")
    assert machine.read("output") == f"python={place}/venv/bin/python\n"
    assert machine.read("path") == f"{place}/bin\n"
    assert [link.readlink() for link in (place / "bin").iterdir()] == [place / "venv/bin/tour"]
