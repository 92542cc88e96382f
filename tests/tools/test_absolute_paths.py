import pytest

from tests.project import RIGHT, WRONG, honest, lot, ruling, using, working


@pytest.mark.parametrize(
    ("tool", "arguments", "answer"),
    [
        ("read_file", {"path": "ROOT/log.txt"}, "Harbour log."),
        ("list_files", {"glob": "ROOT"}, "log.txt ("),
        ("grep", {"pattern": "ferry", "glob": "ROOT/*.txt"}, "log.txt:2:"),
        ("write_file", {"path": "ROOT/new.txt", "content": "x"}, "Wrote new.txt."),
        ("edit_file", {"path": "ROOT/log.txt", "old": "Harbour", "new": "Port"}, "Edited log.txt."),
        ("read_file", {"path": "ROOT-other/log.txt"}, "outside the root"),
        ("read_file", {"path": "ROOT/../log.txt"}, "outside the root"),
    ],
)
def test_a_tool_takes_an_absolute_path_only_inside_the_root(project, server, sandbox, tool, arguments, answer):
    project.grid(retries=0)
    project.task(lot("a", writes="*.txt"))
    absolute = {name: value.replace("ROOT", str(project.root)) for name, value in arguments.items()}
    project.run(script=working(using((tool, absolute))))
    assert answer in server.of("worker")[1].last


def test_a_verdict_and_its_micro_fix_may_name_a_file_by_its_absolute_path(project):
    project.grid(retries=0)
    project.task(lot("a"))
    file = str(project.root / "a.md")

    def verifier(request):
        if RIGHT in request.text:
            return honest(request)
        return ruling(request, WRONG, False, file, micro_fix={"file": file, "old": "7,777", "new": "1,250"})

    assert project.run(script=working(lambda _: WRONG, verifier)).lots == {"a": "verified"}
