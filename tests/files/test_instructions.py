"""AGENTS.md and CLAUDE.md go to those who plan, work and verify, and never to a blind reviewer."""

import pytest

from tests.project import RIGHT, honest, lot, planned, using, working

RULE = "Write every figure with its thousands separator."
HEADING = "# The project's own instructions"


def planning(request):
    if request.role == "planner":
        return {"lots": [planned("a", materials=["log.txt"])]}
    if request.role == "reviewer":
        return using(("grep", {"pattern": "thousands"}), then={"summary": "Fine.", "findings": []})(request)
    return honest(request)


@pytest.mark.parametrize("name", ["AGENTS.md", "CLAUDE.md"])
def test_every_role_but_the_reviewers_is_given_them_once(project, server, name):
    project.write(name, RULE)
    project.task(materials=["."], review="always", lots=None)
    assert project.run(script=planning).code == 0
    for role in ("planner", "worker", "verifier"):
        text = server.of(role)[0].text
        assert text.count(RULE) == 1, role
        assert RULE in text.partition(HEADING)[2], role
    assert server.of("reviewer")
    assert not any(RULE in str(request.body) for request in server.of("reviewer"))


def test_a_copy_under_the_other_name_is_not_shown_again(project, server):
    project.write("AGENTS.md", RULE)
    (project.root / "CLAUDE.md").symlink_to("AGENTS.md")
    project.task(lot("a", materials=["log.txt"]), materials=["."])
    project.run(script=honest)
    assert server.of("worker")[0].text.count(RULE) == 1


@pytest.mark.parametrize(("path", "materials"), [("AGENTS.md", ["log.txt"]), ("vendor/AGENTS.md", ["."])])
def test_only_those_at_the_root_and_among_the_materials_count(project, server, path, materials):
    project.write(path, RULE)
    project.task(lot("a", materials=["log.txt"]), materials=materials)
    project.run(script=honest)
    assert HEADING not in server.of("worker")[0].text


def test_a_lot_cannot_write_instructions_for_later_lots(project, server):
    project.task(lot("a", output="AGENTS.md", criteria=[{"min_words": 1}]), lot("b", needs=["a"]), verify="checks")
    project.run(script=working(lambda request: RIGHT))
    assert HEADING not in server.of("verifier", "b")[0].text


def test_work_is_not_reused_once_they_have_changed(project, server):
    project.write("AGENTS.md", RULE)
    project.task(lot("a", materials=["log.txt"]), materials=["."])
    project.run(script=honest)
    project.write("AGENTS.md", "Write figures in words.")
    project.run("--reuse", project.out, out=project.base / "again")
    assert "in words" in server.of("worker")[-1].text
