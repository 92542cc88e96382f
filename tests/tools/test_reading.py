"""read_file, list_files and grep."""

import asyncio
import re

import pytest

from tour.tools.reading import ReadingTools
from tour.tools.tool import ToolCall, ToolError


def use(files, name, **arguments):
    tool = getattr(ReadingTools(files), name)
    call = ToolCall("key", arguments, max_characters=1000)
    return asyncio.run(tool(call)).text


def test_a_long_file_comes_in_parts_that_make_up_the_whole(workspace):
    text = "".join(f"line {number}\n" for number in range(400)) + "x" * 3000 + "\nthe end"
    files = workspace({"a.txt": text})
    place = {}
    parts = []
    while True:
        part = use(files, "read_file", path="a.txt", **place)
        cut = re.search(r"\n\[cut: .* and (.*)\]$", part)
        if not cut:
            break
        place = dict(re.findall(r"(\w+)=(\d+)", cut[1]))
        parts.append(part[: cut.start()])
        if "column" not in place:
            parts.append("\n")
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
