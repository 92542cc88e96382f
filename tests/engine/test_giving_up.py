"""A worker that may write files and changes none has given up."""

import pytest

from tests.project import RIGHT, lot, require_sandbox, ruling, using, working

EXCUSE = "I cannot: the count is in vendor/log.py,\nwhich I may not change."
REPORTED = "The worker changed no file, and said: I cannot: the count is in vendor/log.py, which I may not change."


@pytest.mark.parametrize(
    "tools",
    [[], [("write_file", {"path": "a.md", "content": "As it was.\n"})]],
    ids=["no tool", "the same bytes"],
)
def test_its_last_reply_is_the_reason_and_it_is_retried(project, server, tools):
    project.write("a.md", "As it was.\n")
    project.task(lot("a", writes=["a.md"]), materials=["a.md"])
    ended = project.run(script=working(using(*tools, then=EXCUSE)))
    [failed] = ended.report["lots"]
    assert failed["reason"] == REPORTED
    assert len(failed["attempts"]) == 3
    assert "vendor/log.py" in ended.read("report.md")
    assert not server.of("verifier")


def test_a_lot_whose_reply_is_its_deliverable_need_change_no_other_file(project):
    project.task(lot("a", writes=["log.txt"], output="a.md"))
    assert project.run(script=working(lambda request: RIGHT)).lots == {"a": "verified"}


def repairing(repair):
    def script(request):
        if request.role == "verifier":
            return ruling(request, file="a.md")
        return repair(request) if request.lot == "repair" else RIGHT

    return script


def attempts_of_the_repair(server):
    return sorted({request.attempt for request in server.of("worker", "repair")})


@pytest.mark.parametrize(
    ("commands", "attempts"),
    [
        (["false"], [1]),
        (["test ! -e a.md"], [1, 2, 3]),
        (["false", "test ! -e a.md"], [1, 2, 3]),
        (["sh a.md || exit 1"], [1, 2, 3]),
    ],
    ids=["failed before", "passed before", "one of each", "had nothing to run"],
)
def test_a_repair_that_gives_up_is_retried_only_for_what_the_run_broke(project, server, commands, attempts):
    require_sandbox()
    project.task(lot("a"), done=[{"command": command} for command in commands])
    ended = project.run(script=repairing(lambda request: EXCUSE))
    assert ended.code == 1
    assert attempts_of_the_repair(server) == attempts
    assert ("failed before the run too" in ended.read("report.md")) == (attempts == [1])
    assert "vendor/log.py" in ended.read("report.md")


def test_a_repair_that_tries_is_retried_though_the_command_failed_before(project, server):
    require_sandbox()
    project.task(lot("a"), done=[{"command": "false"}])
    project.run(script=repairing(using(("write_file", {"path": "a.md", "content": f"{RIGHT} Truly.\n"}))))
    assert attempts_of_the_repair(server) == [1, 2, 3]


def test_only_retry_failed_asks_such_a_repair_again(project, server):
    require_sandbox()
    project.task(lot("a"), done=[{"command": "false"}])
    project.run(script=repairing(lambda request: EXCUSE))
    project.resume()
    assert len(server.of("worker", "repair")) == 1
    project.resume("--retry-failed")
    assert len(server.of("worker", "repair")) == 2
