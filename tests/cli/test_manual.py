"""The examples in the README and the docs, and the files that come with tour."""

import asyncio
import json
import re
import runpy
import shlex
import shutil
import subprocess
import sys

import jsonschema
import pytest
import typer
import yaml

import tour
from tests.project import REPOSITORY, honest, lot
from tests.server import Say
from tour.checks import markdown
from tour.cli import app

PAGES = [REPOSITORY / "README.md", *sorted(REPOSITORY.glob("docs/*.md"))]


def examples(kind):
    """The code blocks of this kind in all the pages, as parameters of a test."""
    blocks = []
    for page in PAGES:
        for text in re.findall(rf"(?ms)^```{kind}\n(.*?)^```", page.read_text("utf-8")):
            blocks.append(pytest.param(text, id=page.name))
    return blocks


@pytest.mark.parametrize("text", examples("yaml task"))
def test_each_task_in_the_docs_is_valid_and_fits_the_schema(project, text):
    shutil.copytree(REPOSITORY / "tasks/board-note", project.root, dirs_exist_ok=True)
    project.write("task.yaml", text)
    assert project.tour("check", "task.yaml").code == 0
    jsonschema.validate(yaml.safe_load(text), json.loads(project.tour("schema").out))


@pytest.mark.parametrize(
    "text", [*examples("yaml grid"), pytest.param((REPOSITORY / "tasks/local-routing.yaml").read_text(), id="local")]
)
def test_each_grid_in_the_docs_is_valid_and_fits_the_schema(project, text):
    project.write("routing.yaml", text)
    project.task(local_only="base_url" in text)
    assert project.tour("check", "task.yaml").code == 0
    jsonschema.validate(yaml.safe_load(text), json.loads(project.tour("schema", "routing").out))


@pytest.mark.parametrize("text", examples("python"))
def test_the_python_example_runs(project, text):
    project.task(lot("north"))
    names = {}
    exec(text, names)
    assert names["result"].exit_code == 0
    if "events" in names:
        assert "ended" in [event.type for event in names["events"]]


def test_each_command_in_the_docs_and_the_help_parses():
    lines = []
    for page in PAGES:
        lines += re.findall(r"(?m)^(?:  Example: )?tour ([^|>\n]*)", page.read_text("utf-8"))
    assert len(lines) > 40
    for words in map(shlex.split, lines):
        command = typer.main.get_command(app)
        while hasattr(command, "commands"):
            command = command.commands[words.pop(0)]
        command.make_context("tour", words)


def test_the_command_reference_is_current():
    generator = runpy.run_path(str(REPOSITORY / "docs/make_commands.py"))
    assert generator["PAGE"].read_text("utf-8") == generator["reference"](), "run python docs/make_commands.py"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_no_link_in_the_docs_is_dead(page):
    for link in markdown.links(page.read_text("utf-8")):
        target = markdown.local_target(link.text, page.name)
        if not target:
            continue
        path, anchor = target
        file = page.parent / path
        assert file.exists(), link
        if anchor:
            assert anchor in markdown.anchors(file.read_text("utf-8")), link


@pytest.mark.parametrize("task", sorted(REPOSITORY.glob("tasks/*/task.yaml")), ids=lambda task: task.parent.name)
def test_each_example_task_is_valid(project, task):
    assert project.tour("check", task).code == 0


def test_the_branch_tutorials_recording_still_plays(project, sandbox):
    (project.root / "routing.yaml").unlink()
    assert project.tour("init", "--example", "fix").code == 0
    assert project.run("--replay", REPOSITORY / "docs/tutorial-branch.json").lots == {"fix": "verified"}


def test_init_writes_files_that_check_and_never_overwrites(project):
    assert project.tour("init", "new").code == 0
    assert project.tour("check", "new/task.yaml").code == 0
    assert project.tour("init", "new").code == 2
    for name in ("task", "routing"):
        text = project.read(f"new/{name}.yaml")
        schema_path = re.search(r"\$schema=(.*)", text)[1]
        schema = json.loads(project.read(f"new/{schema_path}"))
        jsonschema.validate(yaml.safe_load(text), schema)


@pytest.mark.parametrize(
    ("words", "unwanted"), [("--help", ["pydantic"]), ("run task.yaml", ["temporalio", "openpyxl", "docx", "PIL"])]
)
def test_nothing_slow_is_imported_before_it_is_needed(project, words, unwanted):
    project.task(lot("a"))
    run = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "tour", *words.split()], capture_output=True, text=True
    )
    assert run.returncode == 0
    assert " typer" in run.stderr
    assert [name for name in unwanted if f" {name}\n" in run.stderr] == []


def test_cancelling_the_coroutine_leaves_reports_and_a_run_to_resume(project, server):
    project.task(lot("a"))
    server.script = lambda _: Say(wait=600)

    async def impatient():
        await asyncio.wait_for(tour.run_async("task.yaml", out=project.out), 3)

    with pytest.raises(TimeoutError):
        asyncio.run(impatient())
    assert json.loads((project.out / "report.json").read_text())["status"] == "interrupted"
    server.script = honest
    assert tour.resume(project.out).status == "verified"


@pytest.mark.parametrize("wrong", [{"budget": "2"}, {"parallel": 1.5}, {"only": "ab"}, {"on_event": asyncio.sleep}])
def test_a_wrong_keyword_is_an_input_error(project, wrong):
    project.task(lot("a"))
    with pytest.raises(tour.InputError):
        tour.run("task.yaml", **wrong)
