"""`apply` beside another `apply`, from a damaged journal, and in a project that was copied or moved."""

import shutil
import sqlite3
from contextlib import closing

import pytest

from tests.project import RIGHT, lot
from tour.files import tree_lock as locking
from tour.files.tree_lock import tree_lock


@pytest.fixture
def ran(project):
    """Its run's folder is inside the project."""
    project.task(lot("a"), lot("b"))
    assert project.tour("run", "task.yaml").code == 0
    return project


@pytest.mark.parametrize("held, code", [(".", 1), ("..", 1), ("inner", 1), ("../neighbour", 0)])
def test_nothing_is_written_while_another_apply_holds_an_overlapping_root(ran, monkeypatch, held, code):
    monkeypatch.setattr(locking, "WAIT_SECONDS", 0)
    (ran.root / held).mkdir(exist_ok=True)
    with tree_lock(ran.root / held):
        assert ran.tour("apply").code == code
    assert (ran.root / "a.md").exists() == (code == 0)
    assert ran.tour("apply").code == 0


def test_an_altered_file_in_the_journal_stops_every_write(project):
    project.task(lot("a", criteria={"min_words": 1}), lot("b", criteria={"min_words": 1}), verify="checks")
    assert project.run(script=lambda request: f"This is {request.lot}.").code == 0
    with closing(sqlite3.connect(project.out / "journal.db")) as database, database:
        database.execute("UPDATE blobs SET data = ? WHERE data = ?", [b"That is b.\n", b"This is b.\n"])
    applied = project.tour("apply", project.out)
    assert applied.code == 3
    assert "no longer matches its hash" in applied.err
    assert not list(project.root.glob("*.md"))


def test_apply_in_a_copy_writes_into_the_copy(ran, monkeypatch):
    copy = shutil.copytree(ran.root, ran.base / "copy")
    monkeypatch.chdir(copy)
    assert ran.tour("apply").code == 0
    assert (copy / "a.md").read_text() == f"{RIGHT}\n"
    assert not (ran.root / "a.md").exists()


def test_undo_in_a_copy_leaves_the_original_applied(ran, monkeypatch):
    ran.tour("apply")
    copy = shutil.copytree(ran.root, ran.base / "copy")
    monkeypatch.chdir(copy)
    assert ran.tour("apply", "--undo").code == 0
    assert not (copy / "a.md").exists()
    assert (ran.root / "a.md").exists()


def test_a_resume_that_applies_in_a_copy_writes_into_the_copy(ran, monkeypatch):
    copy = shutil.copytree(ran.root, ran.base / "copy")
    monkeypatch.chdir(copy)
    assert ran.tour("resume", "--apply").code == 0
    assert (copy / "a.md").exists()
    assert not (ran.root / "a.md").exists()


def test_apply_follows_a_project_that_was_moved(ran, monkeypatch):
    moved = ran.root.rename(ran.base / "moved")
    monkeypatch.chdir(moved)
    assert ran.tour("apply").code == 0
    assert (moved / "a.md").exists()


def test_a_run_that_was_put_away_alone_still_applies_to_its_root(ran):
    [folder] = ran.root.glob("reports/*/journal.db")
    archived = shutil.move(folder.parent, ran.base / "archived")
    assert ran.tour("apply", archived).code == 0
    assert (ran.root / "a.md").exists()


def test_a_copy_of_a_project_whose_run_lies_outside_it_is_asked_about(project, monkeypatch):
    project.task(lot("a"))
    assert project.run().code == 0
    copy = shutil.copytree(project.root, project.base / "copy")
    monkeypatch.chdir(copy)
    refused = project.tour("apply", project.out)
    assert refused.code == 1
    assert f"--root {copy}" in refused.err
    assert not (project.root / "a.md").exists()
    assert project.tour("apply", project.out, "--root", copy).code == 0
    assert (copy / "a.md").exists()


def test_a_copy_that_no_longer_resembles_the_root_is_asked_about(ran, monkeypatch):
    copy = shutil.copytree(ran.root, ran.base / "copy")
    (copy / "log.txt").unlink()
    monkeypatch.chdir(copy)
    refused = ran.tour("apply")
    assert refused.code == 1
    assert "say which you mean" in refused.err
    assert not list(ran.base.glob("*/a.md"))


def test_a_plan_that_is_resumed_in_a_copy_does_not_write_into_the_original(project, monkeypatch):
    project.task()
    assert project.tour("plan", "task.yaml", "--budget", "0.000001").code != 0
    monkeypatch.chdir(shutil.copytree(project.root, project.base / "copy"))
    refused = project.tour("resume", "--budget", "5")
    assert refused.code == 2
    assert "copied or moved" in refused.err
