"""write_file and edit_file."""

import pytest

from tests.project import lot, ruling, using, working


@pytest.mark.parametrize(
    ("tool", "arguments", "told"),
    [
        ("edit_file", {"path": "a.txt", "old": "nope", "new": ""}, "Read the file again"),
        ("edit_file", {"path": "a.txt", "old": "same", "new": ""}, "occurs 2 times"),
        ("edit_file", {"path": "a.txt", "old": "été", "new": "夏"}, "saved as cp1252"),
        ("write_file", {"path": "log.txt", "content": ""}, "You may change: a.txt"),
        ("write_file", {"path": "a.txt/b", "content": ""}, "cannot be a file"),
        ("write_file", {"path": "a.txt"}, "`content` must be given"),
        ("fly", {}, "no such tool"),
    ],
)
def test_a_tools_error_says_how_to_recover(project, server, tool, arguments, told):
    project.write("a.txt", "same été same".encode("cp1252"))
    project.grid(retries=0)
    project.task(lot("a", writes="a.txt", materials="a.txt"), encoding="cp1252")
    assert project.run(script=using((tool, arguments))).lots == {"a": "failed"}
    assert told in server.requests[1].last


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "cp1252"])
def test_an_edited_file_keeps_its_encoding_and_every_line_end(project, encoding):
    before = "Déjà vu à la gare\r\nligne deux\r\nligne trois\nfin"
    for name in ("edited.txt", "written.txt"):
        project.write(name, before.encode(encoding))
    project.task(lot("a", writes="*.txt"), materials="*.txt")
    edit = ("edit_file", {"path": "edited.txt", "old": "gare\nligne deux", "new": "plage\nété"})
    write = ("write_file", {"path": "written.txt", "content": "où\nlà\n"})
    run = project.run(script=working(using(edit, write), lambda r: ruling(r, "Déjà vu à la plage", file="edited.txt")))
    assert run.files["edited.txt"] == "Déjà vu à la plage\r\nété\r\nligne trois\nfin".encode(encoding)
    assert run.files["written.txt"] == "où\r\nlà\r\n".encode(encoding)
