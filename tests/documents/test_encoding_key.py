"""A run says which encoding it took, and the task's `encoding` reaches every reader of text."""

import pytest

from tests.project import lot, using, working

TOWNS = "Größe;Straße\r\nMüller;Köln\r\n"
DOS = TOWNS.encode("cp850")  # which no guess gets right
BY_CHECKS = {"verify": "checks", "materials": ["towns.csv"]}


@pytest.fixture(autouse=True)
def towns(project):
    project.write("towns.csv", DOS)


def test_a_guess_is_announced_with_its_cure(project):
    project.write("copy.csv", DOS)
    project.task(lot("a"), materials=["*.csv", "log.txt"])
    told = " ".join(project.tour("check", "task.yaml").out.split())
    assert "each of copy.csv, towns.csv is not Unicode, and was read as " in told
    assert "give the task an `encoding`" in told


def test_a_task_file_that_is_not_unicode_is_announced(project):
    project.write("task.yaml", "goal: Résumer l’été à Besançon.\n".encode("cp1252"))
    assert "task.yaml is not Unicode, and was read as cp1252" in project.tour("check", "task.yaml").out


@pytest.mark.parametrize("name", ["ansi-ish", "base64"])
def test_an_unknown_encoding_is_an_error_on_its_line(project, name):
    project.write("task.yaml", f"goal: Read.\nencoding: {name}\n")
    checked = project.tour("check", "task.yaml")
    assert checked.code == 2
    assert f'task.yaml:2:1: error: "{name}" is not a known encoding' in checked.err


def test_it_reaches_prompts_and_splitting_and_ends_the_warning(project, server):
    family = lot("row", for_each="towns.csv", split={"rows": 1}, materials="$file", criteria=[{"min_words": 1}])
    whole = lot("all", materials="towns.csv", criteria=[{"min_words": 1}])
    project.task(family, whole, encoding="IBM850", **BY_CHECKS)
    run = project.run()
    assert ["Müller;Köln" in request.text for request in server.of("worker")] == [True, True]
    assert "not Unicode" not in run.err


def test_it_reaches_edits_checks_and_the_audit(project):
    project.task(lot("a", writes="towns.csv", criteria=[{"contains": "Düren"}]), encoding="cp850", **BY_CHECKS)
    edit = ("edit_file", {"path": "towns.csv", "old": "Köln", "new": "Düren"})
    passing = {"id": "mission", "passed": True, "reason": "Read.", "fix": ""}
    verdict = {"criteria": [passing | {"evidence": [{"file": "towns.csv", "quote": "Müller;Düren"}]}]}
    run = project.run(script=working(using(edit), lambda request: verdict))
    assert run.files == {"towns.csv": TOWNS.replace("Köln", "Düren").encode("cp850")}
    assert project.tour("audit", project.out).code == 0


def test_work_on_a_misread_file_is_not_reused(project, server):
    lots = [lot(id, materials=name, criteria=[{"min_words": 1}]) for id, name in [("a", "towns.csv"), ("b", "log.txt")]]
    project.task(*lots, verify="checks", materials=[])
    project.run()
    project.task(*lots, verify="checks", materials=[], encoding="cp850")
    project.run("--reuse", project.out, out=project.base / "again")
    assert [request.lot for request in server.of("worker")][2:] == ["a"]
