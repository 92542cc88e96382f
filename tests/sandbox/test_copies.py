import os

import pytest

from tests.sandbox.scripts import MEND, MENDED, coder, coding, shell

pytestmark = pytest.mark.usefixtures("sandbox")


def test_a_link_that_a_command_leaves_is_never_followed(project):
    coding(project, writes="**")
    outside = project.base / "outside"
    outside.mkdir()
    (outside / "secret").write_text("hidden")
    tools = [
        shell(f"ln -s {outside} door; ln -s {outside}/secret key"),
        ("write_file", {"path": "door/x", "content": "x"}),
    ]
    run = project.run(script=coder(*tools, shell("true"), MEND))
    assert set(run.files) == {"maths.py", "door/x"}
    assert os.listdir(outside) == ["secret"]


def test_a_link_in_the_root_follows_its_target_and_ignored_leftovers_are_no_changes(project, server):
    coding(project, "cmp alias.py maths.py", writes="**")
    os.symlink("maths.py", "alias.py")
    project.write("sub/.gitignore", "*.o\n")
    tools = [("write_file", {"path": "alias.py", "content": ""}), MEND, shell("touch sub/a.o .coverage.1")]
    assert project.run("--apply", script=coder(*tools)).files == {"maths.py": MENDED.encode()}
    assert 'Change "maths.py" instead' in server.of("worker")[1].last
    assert project.read("alias.py") == MENDED
