import asyncio
import re

import pytest

from tests.project import lot, ruling, using, working
from tour.tools.tool import Reader, ToolCall, ToolError


def use(files, name, room=1000, **given):
    return asyncio.run(getattr(Reader(files), name)(ToolCall("key", given, room))).text


def test_a_long_file_comes_in_parts_that_make_up_the_whole(workspace):
    text = "".join(f"line {number}\n" for number in range(400)) + "x" * 3000 + "\nthe end"
    files, place, parts = workspace({"a.txt": text}), {}, []
    while cut := re.search(r"\n\[cut: .* and (.*)\]$", part := use(files, "read_file", path="a.txt", **place)):
        place = dict(re.findall(r"(\w+)=(\d+)", cut[1]))
        parts.append(part[: cut.start()] + "\n" * ("column" not in place))
    assert "".join([*parts, part]) == text


@pytest.mark.parametrize("path", ["../x", "/etc/passwd", "a/../../x", "C:\\x", "~/x", "nope.txt", 7])
def test_nothing_outside_the_workspace_can_be_read(workspace, path):
    with pytest.raises(ToolError):
        use(workspace({"a.txt": "a"}), "read_file", path=path)


def test_grep_gives_lines_and_announces_its_cut(workspace):
    files = workspace({"a.txt": "one\ntwo\n\ntwo two\n", "sub/b.txt": "two\n" * 500})
    assert use(files, "grep", pattern="^two", glob="*.txt") == "a.txt:2: two\na.txt:4: two two"
    assert "[cut after 200" in use(files, "grep", pattern="two")
    assert use(files, "list_files", glob="**/*.txt").split()[::3] == ["a.txt", "sub/b.txt"]


def test_a_name_is_found_however_its_accents_are_encoded(workspace):
    assert use(workspace({"e\u0301te\u0301.txt": "summer"}), "read_file", path="\xe9t\xe9.txt") == "summer"


@pytest.mark.parametrize(
    ("tool", "given", "told"),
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
def test_a_tools_error_says_how_to_recover(project, server, tool, given, told):
    project.write("a.txt", "same été same".encode("cp1252"))
    project.grid(retries=0)
    project.task(lot("a", writes="a.txt", materials="a.txt"))
    assert project.run(script=using((tool, given))).lots == {"a": "failed"}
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
