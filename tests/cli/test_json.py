import json
import threading

import pytest
import typer

from tests.project import honest, lot, until
from tour.cli import app
from tour.cli.help import GROUPS


def printed(project, *words, code=0, script=None):
    ended = project.tour(*words, "--json", script=script)
    assert ended.code == code, ended.err
    return json.loads(ended.out)


@pytest.fixture
def finished(project):
    project.task(lot("north"), lot("south"))
    return project.run(out="reports/one")


def test_check_gives_the_lots_and_the_price(project):
    project.task(lot("north"))
    checked = printed(project, "check", "task.yaml")
    assert [entry["id"] for entry in checked["lots"]] == ["north"]
    assert 0 < checked["estimate_usd"] < checked["budget_usd"]


def test_check_gives_the_cheaper_ways_with_their_prices(project):
    project.task(lot("north"), lot("south"))
    [batch] = [way for way in printed(project, "check", "task.yaml")["cheaper_ways"] if "--batch" in way["choice"]]
    assert batch["estimate_usd"] == pytest.approx(printed(project, "check", "task.yaml", "--batch")["estimate_usd"])


def test_check_names_the_families_that_its_estimate_leaves_out(project):
    project.task(lot("find", output="found/a.md"), lot("each", needs="find", for_each="found/*.md"))
    assert printed(project, "check", "task.yaml")["not_estimated"] == ["each"]


def test_an_error_is_json_too(project):
    project.write("task.yaml", "goal: Report.\nbudgett: 1\n")
    [error] = printed(project, "check", "task.yaml", code=2)["errors"]
    assert error == {"message": 'unknown key "budgett"', "hint": 'did you mean "budget"?', "where": "task.yaml:2:1"}


def test_show_gives_the_report_or_one_lot_of_it(project, finished):
    assert printed(project, "show") == finished.report
    assert printed(project, "show", "reports/one", "sou") == finished.report["lots"][1]


def test_show_and_runs_say_that_a_run_is_live(project, server):
    project.task(lot("north"))
    released = threading.Event()
    server.script = lambda request: released.wait(60) and honest(request)
    with project.spawn("run", "task.yaml") as process:
        until(lambda: server.requests)
        shown = printed(project, "show")
        [listed] = printed(project, "runs")["runs"]
        released.set()
        process.communicate()
    assert shown["status"] == listed["status"] == "running"


def test_runs_counts_the_lots(project, finished):
    [listed] = printed(project, "runs")["runs"]
    assert (listed["folder"], listed["lots"]) == ("reports/one", {"verified": 2})


def test_audit_gives_its_faults(project, finished):
    assert printed(project, "audit")["passed"]
    (finished.folder / "deliverables/north.md").write_text("Altered.")
    assert "north.md" in printed(project, "audit", code=1)["faults"][0]


def test_share_and_its_audit_give_the_same_fingerprint(project, finished):
    assert printed(project, "share", "-o", "a.zip")["fingerprint"] == printed(project, "audit", "a.zip")["fingerprint"]


@pytest.mark.parametrize("key", ["", "sk-ant-oat01-dummy"], ids=["none", "a login"])
def test_without_a_key_the_doctor_and_a_run_say_how_to_get_one(project, server, monkeypatch, key):
    monkeypatch.setenv("ANTHROPIC_API_KEY", key)
    monkeypatch.setenv("ANTHROPIC_AUTH_TOKEN", "dummy-login")
    project.task(lot("north"))
    cure = printed(project, "doctor", code=3)["diagnoses"][0]["cure"]
    assert "Max and Team plans come with monthly API credit" in cure
    assert cure in " ".join(project.run().err.split())
    assert not server.requests


def test_the_help_lists_every_command_in_one_group(project):
    listed = [name for group in GROUPS.values() for name in group]
    assert sorted(listed) == sorted(typer.main.get_command(app).commands)
    assert "Have the last word:\n  accept " in project.tour("--help").out


def test_apply_gives_the_files_that_it_wrote(project, finished):
    assert printed(project, "apply") == {"files": ["north.md", "south.md"], "merged": []}


@pytest.mark.parametrize(
    "words", [["run", "absent.yaml"], ["resume", "absent"], ["diff", "absent"], ["init", "--example", "absent"]]
)
def test_every_command_gives_its_refusal_as_json(project, words):
    [error] = printed(project, *words, code=2)["errors"]
    assert "absent" in error["message"]


def test_diff_gives_the_patch_of_a_text_and_none_of_a_workbook(project):
    project.task(lot("north"), lot("south", output="south.docx", verify="checks", criteria=[{"min_words": 1}]))
    project.run(out="reports/one")
    north, south = printed(project, "diff")["files"]
    assert north["patch"].startswith("diff --git a/north.md")
    assert south == {"path": "south.docx", "change": "added", "patch": None}


def test_routing_gives_each_value_with_its_place(project):
    project.write("own.yaml", "retries: 1\n")
    values = printed(project, "routing", "--routing", "own.yaml")["values"]
    assert {"key": "retries", "value": 1, "from": "own.yaml:1"} in values


def test_init_gives_the_task_that_it_wrote(project):
    assert printed(project, "init", "--example", "label", "mine")["task"] == "mine/task.yaml"
