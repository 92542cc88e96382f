import os

import pytest

from tests.sandbox.projects import commit_all, git, printed_by
from tests.sandbox.scripts import MEND, MENDED, coder, coding, shell

pytestmark = pytest.mark.usefixtures("sandbox")


def test_the_copy_is_one_commit_of_the_materials_with_the_nearest_tag(project):
    project.write("private/diary.txt", "not a material")
    project.write("src/windows.txt", "one\r\ntwo\r\n")
    project.write("src/.gitattributes", "* text eol=crlf\n")
    commit_all(project, "A message of the user's")
    git(project, "tag", "v1.2.0")
    git(project, "commit", "--quiet", "--allow-empty", "--message", "Later")
    git(project, "remote", "add", "origin", "https://token@example.com/ferry.git")
    project.write(".git/hooks/pre-commit", "exit 1")
    script = "git describe; git log --format=%s; git ls-files; git status --short; git remote; ls .git | grep hooks; :"
    printed = printed_by(project, script, materials="src")
    assert printed.split("\n") == ["v1.2.0", "The materials", "src/.gitattributes", "src/windows.txt"]


def test_git_shows_a_worker_its_own_changes_and_none_of_the_mounts(project, server):
    coding(project)
    commit_all(project)
    project.write("node_modules/left-pad/index.js", "")
    tools = [MEND, shell("git status --short; git diff"), shell("git stash -q"), shell("git stash pop -q")]
    run = project.run(script=coder(*tools))
    seen = server.of("worker")[2].last
    assert "+    return n / 2" in seen
    assert "node_modules" not in seen
    assert run.files == {"maths.py": MENDED.encode()}
    assert git(project, "stash", "list") == ""


def test_outside_a_repository_the_copy_has_none(project):
    assert printed_by(project, "test -e .git || echo none") == "none"


@pytest.mark.parametrize("flags", [[], ["--no-sandbox"]])
def test_links_are_links(project, flags):
    project.write("tools/check.sh", "echo checked")
    os.symlink("tools/check.sh", "to-file")
    os.symlink("tools", "to-folder")
    os.symlink("to-file", "to-link")
    os.symlink(project.root / "log.txt", "absolute")
    os.symlink("made/later", "dangling")
    printed = printed_by(project, "readlink to-file to-folder to-link absolute dangling; sh to-folder/check.sh", *flags)
    assert printed.split() == ["tools/check.sh", "tools", "tools/check.sh", "log.txt", "made/later", "checked"]


def test_a_link_that_leaves_the_root_shows_nothing(project):
    (project.base / "secret").write_text("hidden")
    os.symlink(project.base / "secret", "door")
    assert printed_by(project, "test -L door && { cat door || echo shut; }") == "shut"


def test_a_link_that_a_command_removes_comes_back_and_is_no_change(project, server):
    coding(project, "cmp alias.py maths.py", writes="**")
    os.symlink("maths.py", "alias.py")
    run = project.run(script=coder(shell("rm alias.py"), shell("readlink alias.py"), MEND))
    assert "changes to alias.py will not be kept" in server.of("worker")[1].last
    assert "maths.py" in server.of("worker")[2].last
    assert list(run.files) == ["maths.py"]


def test_a_file_written_behind_a_link_to_a_folder_is_there_for_commands(project):
    coding(project, "test -f shared/new.txt && test -f shared/old.txt", writes="**")
    project.write("common/old.txt", "old")
    os.symlink("common", "shared")
    assert project.run(script=coder(MEND, ("write_file", {"path": "shared/new.txt", "content": "new"}))).code == 0


def test_a_pointer_that_was_never_fetched_is_named(project):
    project.write("sales.csv", f"version https://git-lfs.github.com/spec/v1\noid sha256:{'ab' * 32}\nsize 4821\n")
    project.write("about.md", "A pointer starts with version https://git-lfs.github.com/spec/v1, and is short.")
    project.task(materials=".")
    checked = project.tour("check", "task.yaml")
    assert "Git LFS, so only a pointer is there: sales.csv;" in checked.err + checked.out


@pytest.mark.parametrize(
    ("in_repository", "materials", "warns"), [(True, [], True), (True, ".", False), (False, [], False)]
)
def test_a_goal_without_materials_in_a_repository_gets_a_warning(project, in_repository, materials, warns):
    if in_repository:
        commit_all(project)
    project.task(materials=materials)
    checked = project.tour("check", "task.yaml")
    assert ("add `materials: .`" in checked.err + checked.out) == warns
