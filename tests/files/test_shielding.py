"""A run's folder inside a project stays out of git, and out of the project's own test run."""

import shutil
import subprocess
import sys
from urllib.parse import unquote

import pytest

from tests.project import RIGHT, honest, lot, require, ruling, working
from tour.files.shielding import SUFFIX, original_path, stored_path

BROKEN_PYTHON = "import no_such_module"
BROKEN_SCRIPT = "require('./no-such-module')"


def run_in(project, *words):
    return subprocess.run(words, cwd=project.root, capture_output=True, text=True)


def deliver(project, path, text, *, passed=True, out="reports/one"):
    project.task(lot("a", output=path))
    script = working(lambda request: text, lambda request: ruling(request, text, passed, file=path))
    return project.run(script=script, out=project.root / out)


def untracked(project):
    return run_in(project, "git", "ls-files", "--others", "--exclude-standard").stdout.split()


def test_git_adds_nothing_of_a_run(project):
    run_in(project, "git", "init")
    deliver(project, "a.py", BROKEN_PYTHON)
    assert untracked(project) == ["log.txt", "routing.yaml", "task.yaml"]


def test_the_users_files_in_the_same_folder_stay_in_sight(project):
    run_in(project, "git", "init")
    project.write("notes/mine.md", "Mine.")
    deliver(project, "a.py", BROKEN_PYTHON, out="notes")
    assert untracked(project) == ["log.txt", "notes/mine.md", "routing.yaml", "task.yaml"]


def test_the_users_ignore_file_is_not_replaced(project):
    project.write("notes/.gitignore", "*.bak\n")
    deliver(project, "a.md", RIGHT, out="notes")
    assert project.read("notes/.gitignore") == "*.bak\n"


def test_deliverables_can_be_the_materials_of_another_run(project, server):
    run_in(project, "git", "init")
    deliver(project, "a.md", "The first run wrote this.")
    project.task(lot("b"), materials=["reports/one/deliverables/"])
    project.run(script=honest)
    assert "The first run wrote this." in server.of("worker", "b")[0].text


@pytest.mark.parametrize("passed", [True, False], ids=["deliverable", "draft"])
def test_pytest_collects_nothing_of_a_run(project, passed):
    project.write("tests/conftest.py", "FARE = 3\n")
    project.write("tests/test_fare.py", "from conftest import FARE\n\ndef test_fare():\n    assert FARE == 3\n")
    ended = deliver(project, "tests/test_fare.py", BROKEN_PYTHON, passed=passed)
    assert list(ended.folder.rglob("test_fare.py"))
    ran = run_in(project, sys.executable, "-m", "pytest", "--doctest-modules")
    assert ran.returncode == 0, ran.stdout


@pytest.mark.parametrize("passed", [True, False], ids=["deliverable", "draft"])
def test_node_collects_nothing_of_a_run(project, passed):
    require(shutil.which("node"), "needs Node")
    project.write("package.json", "{}")
    project.write("fare.test.js", "require('node:test')('fare', () => {})")
    ended = deliver(project, "more.test.js", BROKEN_SCRIPT, passed=passed)
    assert list(ended.folder.rglob(f"more.test.js{SUFFIX}"))
    ran = run_in(project, "node", "--test")
    assert ran.returncode == 0, ran.stdout


def test_go_files_are_put_in_a_module_of_their_own(project):
    assert "module " in deliver(project, "fare.go", "package fare").read("go.mod")


def test_a_run_of_documents_gets_no_markers(project):
    folder = deliver(project, "a.md", RIGHT).folder
    assert not {"go.mod", "pyvenv.cfg", "bin"} & {child.name for child in folder.iterdir()}


def test_a_renamed_file_is_linked_audited_shared_and_applied_as_itself(project):
    project.write("package.json", "{}")
    ended = deliver(project, "a.test.js", BROKEN_SCRIPT)
    assert f'href="deliverables/a.test.js{SUFFIX}"' in unquote(ended.read("report.html"))
    assert project.tour("audit", ended.folder).code == 0
    assert project.tour("share", ended.folder, "-o", project.base / "run.zip").code == 0
    assert project.tour("apply", ended.folder).code == 0
    assert project.read("a.test.js").strip() == BROKEN_SCRIPT


def test_an_edit_of_a_renamed_draft_can_be_accepted(project):
    project.write("package.json", "{}")
    ended = deliver(project, "a.test.js", BROKEN_SCRIPT, passed=False)
    (ended.folder / ended.report["lots"][0]["draft"]).write_text("// mine\n")
    assert project.tour("accept", ended.folder, "a").code == 0
    assert ended.files == {f"a.test.js{SUFFIX}": b"// mine\n"}


@pytest.mark.parametrize(
    ("path", "is_renamed"),
    [
        ("src/a.spec.tsx", True),
        ("src/__tests__/a.mjs", True),
        ("src/__mocks__/a.js", True),
        ("src/__snapshots__/a.test.js.snap", True),
        ("test/deep/a.cjs", True),
        ("package.json", True),
        ("src/latest.ts", False),
        ("test/a.md", False),
        (f"notes{SUFFIX}", False),
    ],
)
def test_only_what_a_node_runner_would_load_is_renamed(tmp_path, path, is_renamed):
    (tmp_path / "package.json").write_text("{}")
    stored = stored_path(tmp_path / "reports/one", f"deliverables/{path}")
    assert (stored != f"deliverables/{path}") == is_renamed
    assert original_path(stored) == f"deliverables/{path}"


def test_outside_a_project_nothing_is_renamed(tmp_path):
    assert stored_path(tmp_path, "deliverables/a.test.js") == "deliverables/a.test.js"
