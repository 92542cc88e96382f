import io
import json
import shlex
import subprocess
import sys

import pexpect
import pytest
import yaml

from tests.project import RIGHT, honest, lot, planned
from tests.sandbox.projects import commit_all, git
from tour.files.workspace import Files
from tour.journal.sqlite import Journal

GOAL = "Report on the ferry."


def planning(request):
    if request.role == "planner":
        return {"lots": [planned("note")]}
    return honest(request)


def run_goal(project, *words):
    return project.tour("run", "--goal", GOAL, *words, "--out", project.out, script=planning)


def piping(monkeypatch, data):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(data)))


def test_the_paths_are_all_the_materials(project, server):
    project.write("private.txt", "Not for this task.")
    assert run_goal(project, project.root / "log.txt").files == {"note.md": f"{RIGHT}\n".encode()}
    assert "log.txt" in server.of("planner")[0].text
    assert not any("private.txt" in request.text for request in server.requests)


@pytest.mark.parametrize("in_repository", [True, False])
def test_with_no_paths_only_a_repository_is_the_materials(project, server, in_repository):
    if in_repository:
        commit_all(project)
    run_goal(project)
    assert ("log.txt" in server.of("planner")[0].text) == in_repository


@pytest.mark.usefixtures("sandbox")
def test_checks_and_sentences_become_criteria_of_the_whole(project):
    commit_all(project)
    ended = project.tour("plan", "--goal", GOAL, "--check", "test -s note.md", "--done", "Tone: calm", script=planning)
    assert ended.code == 0
    assert yaml.safe_load(project.read("plan.yaml"))["done"] == [{"command": "test -s note.md"}, "Tone: calm"]
    assert git(project, "status", "--short") == "?? plan.yaml\n"


def test_the_task_is_saved_to_edit_and_run_again(project, server):
    project.tour("run", "--goal", GOAL, "log.txt", "--out", "reports/first", script=planning)
    saved = project.root / "reports/first/task.yaml"
    assert "lots" not in yaml.safe_load(saved.read_text())
    saved.write_text(saved.read_text().replace("ferry", "harbour"))
    assert project.tour("run", saved, "--out", project.out).code == 0
    assert "Report on the harbour." in server.of("planner")[-1].text


@pytest.mark.usefixtures("sandbox")
def test_a_resume_takes_a_setup_from_the_saved_task(project):
    assert run_goal(project, "log.txt", "--check", "my-runner").code == 4
    with (project.out / "task.yaml").open("a") as saved:
        saved.write("setup: mkdir -p .venv/bin && echo true > .venv/bin/my-runner && chmod +x .venv/bin/*\n")
    assert project.resume().code == 0


def test_a_task_file_in_the_out_folder_is_never_overwritten(project):
    project.write("mine/task.yaml", "goal: Mine.")
    assert project.tour("run", "--goal", GOAL, "--out", "mine").code == 2
    assert project.read("mine/task.yaml") == "goal: Mine."


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_a_task_comes_on_standard_input(project, monkeypatch, encoding):
    piping(monkeypatch, f"goal: {GOAL}\r\nmaterials: log.txt\r\n".encode(encoding))
    assert project.tour("run", "-", "--out", project.out, script=planning).code == 0
    assert yaml.safe_load((project.out / "task.yaml").read_text())["materials"] == ["log.txt"]


def test_a_fault_on_standard_input_names_its_line(project, monkeypatch):
    piping(monkeypatch, b"goal: Report.\nmaterial: log.txt\n")
    assert 'standard input:2:1: error: unknown key "material"' in project.tour("check", "-").err


@pytest.mark.parametrize(
    ("words", "error"),
    [
        ([], "there is no task"),
        (["Report on the ferry"], "pass it with --goal"),
        (["task.yaml", "log.txt"], "is not one task file"),
        (["task.yaml", "--check", "true"], "go with --goal"),
        (["--goal", " "], '"goal" is missing or empty'),
        (["--goal", GOAL, "log.tx"], 'did you mean "log.txt"'),
        (["--goal", GOAL, ".."], "is outside the root"),
        (["--goal", GOAL, "-"], "do not go together"),
        (["--goal", GOAL, "--json", "--events"], "do not go together"),
        (["-"], "standard input is empty"),
    ],
)
def test_bad_usage_names_its_cause_and_leaves_nothing(project, monkeypatch, words, error):
    piping(monkeypatch, b"")
    ended = project.tour("run", *words)
    assert ended.code == 2
    assert error in ended.err
    assert not (project.root / "reports").exists()


def test_events_are_lines_of_json_that_arrive_while_the_run_goes_on(project, server):
    project.task({"id": "a", "mission": "Line\u2028break, \x9b.", "criteria": ["Gives the passenger count."]})
    read = []

    def waiting_for_the_reader(request):
        while request.role == "worker" and "call_started" not in read:
            read.append(json.loads(process.stdout.readline())["type"])
        return honest(request)

    server.script = waiting_for_the_reader
    with project.spawn("run", "task.yaml", "--events", stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as process:
        process.wait()
        rest = [json.loads(line) for line in process.stdout.read().splitlines()]
    assert read[:2] == ["started", "opened"]
    assert {"type": "ended", "status": "verified"}.items() <= next(e for e in rest if e["type"] == "ended").items()


def test_check_imports_nothing_that_only_a_run_or_a_document_needs(project):
    project.task({"id": "a", "mission": "Describe it.", "criteria": ["Gives the passenger count."]})
    command = [sys.executable, "-X", "importtime", "-m", "tour", "check", "task.yaml"]
    checked = subprocess.run(command, capture_output=True, text=True, check=True)
    imported = {line.rpartition("|")[2].strip() for line in checked.stderr.splitlines()}
    assert "tour.plan.rules" in imported
    slow = {"anthropic", "networkx", "tour.engine", "openpyxl", "docx", "pypdfium2", "PIL", "jsonschema", "flask"}
    slow |= {"jinja2", "pathspec", "regex", "tour.checks.mechanical", "tour.sandbox.commands"}
    assert slow & imported == set()


def test_the_saved_task_keeps_its_budget(project):
    run_goal(project, "log.txt", "--budget", "3")
    assert yaml.safe_load((project.out / "task.yaml").read_text())["budget"] == 3


def test_check_takes_a_budget_too(project):
    checked = project.tour("check", "--goal", GOAL, "log.txt", "--budget", "3", "--json")
    assert json.loads(checked.out)["budget_usd"] == 3


@pytest.mark.parametrize(("words", "is_warned"), [([], True), (["log.txt"], False)])
def test_a_goal_without_materials_gets_a_warning(project, words, is_warned):
    assert ("has no materials" in project.tour("check", "--goal", GOAL, *words).out) == is_warned


def test_a_sentence_on_standard_input_is_pointed_to_the_goal_flag(project, monkeypatch):
    piping(monkeypatch, b"Report on the ferry.\n")
    assert "--goal" in project.tour("check", "-").err


def test_a_closed_standard_input_is_bad_input(project, monkeypatch):
    monkeypatch.setattr(sys, "stdin", None)
    assert project.tour("check", "-").code == 2


def test_a_piped_task_still_asks_for_approval_in_a_terminal(project, server):
    project.task(lot("north"), budget=0.05)
    command = f"cat task.yaml | {shlex.quote(sys.executable)} -m tour run -"
    with pexpect.spawn("sh", ["-c", command], encoding="utf-8") as child:
        child.expect("\n> ")
        child.sendline("no")
        child.expect(pexpect.EOF)
    assert server.requests == []


@pytest.mark.parametrize("out", ["notes", "."])
def test_a_folder_of_the_users_stays_material_when_a_run_is_put_into_it(project, out):
    project.write("notes/a.txt", "A note.")
    project.tour("run", "--goal", GOAL, "log.txt", "--out", out, script=planning)
    project.tour("run", "--goal", GOAL, ".", "--out", project.out, script=planning)
    with Journal(project.out) as journal:
        materials = set(journal.load(Files, journal.recall("started").snapshot))
    assert "notes/a.txt" in materials
    assert [path for path in materials if "journal" in path or "report" in path or "deliverables" in path] == []
