import itertools
import subprocess
import sys

import pytest

from tests.project import RIGHT, WRONG, lot, ruling, using, working

ORIGINAL = {"one.txt": "first\n", "two.txt": "second\n"}
CHANGED = {"one.txt": f"{RIGHT}\n", "two.txt": "changed\n", "new/three.txt": "third\n"}
# Dies without any cleaning up, just before the nth operation that changes a file or the journal.
DYING = """
import os, sys
from tour.api.files import apply_files
from tour.journal.sqlite import Journal
left = int(sys.argv[2])
def tick(event="os.rename", arguments=()):
    global left
    if event in ("os.rename", "os.chmod", "os.mkdir") or (event == "open" and ".tour-" in str(arguments[0])):
        left -= 1
        if left < 0:
            os._exit(9)
sys.addaudithook(tick)
apply_files(sys.argv[1])
"""


@pytest.fixture
def changed(project):
    for path, text in ORIGINAL.items():
        project.write(path, text)
    project.task(lot("a", writes=["*.txt", "new/"]), materials="*.txt")
    worker = using(*(("write_file", {"path": path, "content": text}) for path, text in CHANGED.items()))
    assert project.run(script=working(worker, lambda request: ruling(request, file="one.txt"))).code == 0
    return project


def texts(project):
    files = (file for file in project.root.rglob("*") if file.is_file() and file.suffix != ".yaml")
    return {str(file.relative_to(project.root)): file.read_text() for file in files if file.name != "log.txt"}


def test_apply_writes_once_and_can_be_undone(changed):
    assert changed.tour("apply", changed.out).code == 0
    assert texts(changed) == CHANGED
    assert "Nothing to write" in changed.tour("apply", changed.out).err
    for _ in range(2):
        assert changed.tour("apply", changed.out, "--undo").code == 0
        assert texts(changed) == ORIGINAL


@pytest.mark.parametrize("meddle", ["edit", "delete", "create", "link", "linked folder"])
def test_apply_refuses_whole_if_the_user_got_there_first(changed, meddle):
    elsewhere = changed.base / "elsewhere"
    elsewhere.mkdir()
    two = changed.root / "two.txt"
    match meddle:
        case "edit":
            two.write_text("mine")
        case "delete":
            two.unlink()
        case "create":
            changed.write("new/three.txt", "mine")
        case "link":
            real = two.rename(changed.root / "real.yaml")
            two.symlink_to(real)
        case "linked folder":
            (changed.root / "new").symlink_to(elsewhere)
    before = texts(changed)
    refused = changed.tour("apply", changed.out)
    assert refused.code == 1
    assert "two.txt" in refused.err or "three.txt" in refused.err
    assert texts(changed) == before
    assert not list(elsewhere.iterdir())


def test_a_kill_at_any_step_leaves_files_whole_and_the_next_apply_finishes(changed):
    for step in itertools.count():
        code = subprocess.run([sys.executable, "-c", DYING, changed.out, str(step)]).returncode
        for path, text in texts(changed).items():
            assert ".tour-" in path or text in (ORIGINAL.get(path), CHANGED[path])
        assert changed.tour("apply", changed.out).code == 0
        assert texts(changed) == CHANGED
        assert changed.tour("apply", changed.out, "--undo").code == 0
        assert texts(changed) == ORIGINAL
        if code == 0:
            break
        assert code == 9
    assert step >= 9


def test_a_run_that_is_not_verified_needs_partial(project):
    project.task(lot("a"), lot("b"))
    project.run("--apply", script=working(lambda request: WRONG if request.lot == "b" else RIGHT))
    assert project.tour("apply", project.out).code == 1
    assert not (project.root / "a.md").exists()
    assert project.tour("apply", project.out, "--partial").code == 0
    assert [file.name for file in project.root.glob("*.md")] == ["a.md"]


def test_run_with_apply_writes_or_says_why_not(project):
    project.task(lot("a"))
    assert project.run("--apply").code == 0
    assert project.read("a.md").strip() == RIGHT
    project.write("a.md", "Mine.")
    refused = project.run("--apply", out="second")
    assert refused.code == 1
    assert refused.report["status"] == "verified"
    assert project.read("a.md") == "Mine."
    assert "a.md" in refused.err
