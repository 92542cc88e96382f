"""The GitHub Action's last step, run as action.yml says and as a runner would."""

import os
import re
import runpy
import signal
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import pytest
import yaml

from tests.project import KEY, REPOSITORY, WRONG, lot, until, working
from tests.server import Say
from tour.checks import markdown

ACTION = yaml.safe_load((REPOSITORY / "action.yml").read_text("utf-8"))
STEP = ACTION["runs"]["steps"][-1]
GITHUB_SUMMARY_LIMIT = 1024 * 1024


@dataclass
class Step:
    code: int
    log: str
    summary: str
    outputs: dict

    @property
    def obeyed(self):
        """The lines of the log in which the runner would find a workflow command."""
        before, _, rest = self.log.partition("::stop-commands::")
        token, _, rest = rest.partition("\n")
        after = rest.partition(f"\n::{token}::\n")[2]
        return [line for line in (before + after).splitlines() if "::" in line or "##[" in line]


def start(project, **inputs):
    values = {f"inputs.{name}": about.get("default", "") for name, about in ACTION["inputs"].items()}
    values |= {f"inputs.{name.replace('_', '-')}": value for name, value in inputs.items()}
    values["steps.install.outputs.python"] = sys.executable

    environment = dict(os.environ)
    for name, expression in STEP["env"].items():
        environment[name] = values[expression.strip("${} ")]
    environment |= {"GITHUB_ACTION_PATH": str(REPOSITORY), "RUNNER_TEMP": str(project.base)}
    for name in ("GITHUB_STEP_SUMMARY", "GITHUB_OUTPUT"):
        (project.base / name).write_text("")
        environment[name] = str(project.base / name)
    command = ["bash", "-eo", "pipefail", "-c", STEP["run"]]
    return subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)


def finish(project, process):
    log, errors = process.communicate()
    assert not errors
    written = (project.base / "GITHUB_OUTPUT").read_text("utf-8")
    outputs = {name: value for name, _, value in re.findall(r"(?s)(\w+)<<(\w+)\n(.*?)\n\2\n", written)}
    assert outputs.keys() == ACTION["outputs"].keys()
    return Step(process.returncode, log, (project.base / "GITHUB_STEP_SUMMARY").read_text("utf-8"), outputs)


def run(project, **inputs):
    return finish(project, start(project, **inputs))


def test_a_verified_run_gives_its_first_screen_and_outputs(project, server, monkeypatch):
    monkeypatch.delenv("ANTHROPIC_API_KEY")
    project.task(lot("north", output="the [north] (1).md", criteria=[{"contains": "ferry"}]), verify="checks")
    project.write("tour/__init__.py", "raise SystemExit('the repository has a package of the same name')")
    step = run(project, task="task.yaml", api_key=KEY, args="--junit 'test results.xml'")
    assert (step.code, step.outputs["status"], step.obeyed) == (0, "verified", [])
    assert float(step.outputs["cost"]) > 0
    assert Path(step.outputs["folder"], "deliverables/the [north] (1).md").is_file()
    assert (project.root / "test results.xml").is_file()
    assert server.requests[0].headers["authorization"] == f"Bearer {KEY}"

    assert step.summary.startswith("# Verified")
    assert "**Result:** the \\[north\\] (1).md\n" in step.summary
    assert not list(markdown.links(step.summary))
    assert re.findall("(?m)^## (.*)", step.summary) == ["Still open"]


def test_a_failed_run_fails_the_step_and_says_what_is_open(project, server):
    project.task(lot("north"))
    server.script = working(lambda request: WRONG)
    step = run(project, task="task.yaml")
    assert (step.code, step.outputs["status"]) == (1, "failed")
    assert "Lot north failed" in step.summary


def test_a_run_pauses_at_the_budget_that_the_workflow_gives(project):
    project.task(lot("north"))
    step = run(project, task="task.yaml", budget="0.001", out="odd\nstatus=verified")
    assert (step.code, step.outputs["status"]) == (4, "paused")
    assert step.outputs["folder"] == str(project.root / "odd\nstatus=verified")
    assert "budget" in step.summary


def test_text_from_a_user_or_a_model_stays_text(project, server):
    goal = '--network "; touch made; $(touch made)\n## Produced\n::add-mask::x'
    server.script = lambda request: {"questions": ["Which?\n::warning::a\n##[warning]b <img src=x>"]}
    step = run(project, goal=goal, args="log.txt")
    assert goal in server.of("planner")[0].text
    assert not (project.root / "made").exists()
    assert "::warning::a" in step.log
    assert step.obeyed == ["::error title=tour::The status is paused. The job's summary says why."]
    assert "Which?" in step.summary
    assert "<img" not in step.summary


@pytest.mark.parametrize(
    ("inputs", "cause"),
    [
        ({"task": "--missing.yaml"}, "--missing.yaml"),
        ({}, "`task` and `goal`"),
        ({"task": "task.yaml", "goal": "Both."}, "`task` and `goal`"),
        ({"task": "task.yaml", "args": "'open"}, "No closing quotation"),
        ({"task": "task.yaml", "args": "--out=elsewhere"}, "the input `out`"),
    ],
)
def test_bad_input_is_named_in_the_summary(project, inputs, cause):
    step = run(project, **inputs)
    assert (step.code, step.outputs) == (2, {"status": "bad_input", "folder": "", "cost": ""})
    assert cause in step.summary


def test_an_earlier_report_in_the_folder_is_not_taken_for_this_runs(project):
    project.task(lot("north"))
    assert project.run().code == 0
    step = run(project, task="task.yaml", out=str(project.out))
    assert (step.code, step.outputs["status"]) == (2, "bad_input")
    assert "already holds" in step.summary


def test_a_cancelled_job_still_gets_its_summary(project, server):
    project.task(lot("north"))
    server.script = lambda request: Say(wait=600)
    process = start(project, task="task.yaml")
    until(lambda: server.requests)
    process.send_signal(signal.SIGTERM)
    step = finish(project, process)
    assert (step.code, step.outputs["status"]) == (130, "interrupted")
    assert step.summary.startswith("# Interrupted")


def test_a_long_first_screen_is_cut_between_lines_to_fit(tmp_path):
    line = f"- `{'é' * 500}`"
    (tmp_path / "report.md").write_text("# Not verified\n" + f"{line}\n" * 2000, "utf-8")
    summary = runpy.run_path(str(REPOSITORY / "action/run.py"))["first_screen"](tmp_path)
    assert GITHUB_SUMMARY_LIMIT * 0.9 < len(summary.encode()) <= GITHUB_SUMMARY_LIMIT
    assert f"\n{line}\n\n**The rest is too long" in summary
