"""A check on nothing does not pass, and one that ran out of disk did not run."""

import asyncio
import subprocess
import tempfile

import pytest

from tests.project import RIGHT, lot, using
from tour.checks.blank import is_blank
from tour.checks.criteria import Checker
from tour.sandbox.commands import Commands
from tour.schema.attempt import Attempt, Work
from tour.schema.criteria import Criterion
from tour.schema.job import Job
from tour.schema.task import Lot, Task

INVISIBLE = "\u200b\u2060\u3164\ufe0f\u2800\u00ad\n"


def status_of(project, criterion, reply=RIGHT):
    project.grid(retries=0)
    project.task(lot("a", criteria=criterion), verify="checks", materials=".")
    return project.run(script=lambda _: reply).lots["a"]


@pytest.mark.parametrize("text", ["0", "-", "é", "語", "\u200b."])
def test_one_visible_character_is_not_blank(text):
    assert not is_blank(text)


@pytest.mark.parametrize(
    ("criterion", "reply"),
    [
        ({"max_words": 5}, INVISIBLE),
        ({"min_words": 3}, "One \u3164 \u3164"),
        ({"quotes": True}, "[]"),
        ({"quotes": True}, '{"findings": [{"text": "none"}]}'),
        ({"cites": True}, "Nothing."),
        ({"parses": "yaml"}, "# to do\n---"),
        ({"parses": "toml"}, "# to do"),
        ({"parses": "csv"}, ",,\n,,"),
        ({"lacks": "x", "file": "none/*.md"}, RIGHT),
        ({"exists": "blank.txt"}, RIGHT),
        ({"lacks": "x", "file": "blank.txt"}, RIGHT),
        ({"matches": ".*", "file": "blank.txt"}, RIGHT),
        ({"max_words": 5, "file": "blank.txt"}, RIGHT),
        ({"links": True, "file": "blank.txt"}, RIGHT),
        ({"figures_from": "log.txt", "file": "blank.txt"}, RIGHT),
    ],
)
def test_a_check_on_nothing_fails(project, criterion, reply):
    project.write("blank.txt", INVISIBLE)
    assert status_of(project, criterion, reply) == "failed"


@pytest.mark.parametrize(
    ("criterion", "reply"),
    [
        ({"parses": "json"}, "[]"),
        ({"parses": "yaml"}, "[]"),
        ({"figures_from": "log.txt"}, "The ferry ran."),
        ({"lacks": "x", "file": "*.txt"}, RIGHT),
    ],
)
def test_an_answer_of_none_and_one_empty_file_among_others_pass(project, criterion, reply):
    project.write("blank.txt", "")
    assert status_of(project, criterion, reply) == "verified"


@pytest.mark.parametrize("reply", ["\u200b", INVISIBLE, "```markdown\n\n```"])
def test_a_word_file_that_shows_nothing_is_no_deliverable(project, reply):
    project.grid(retries=0)
    project.task(lot("a", output="a.docx", criteria={"exists": "a.docx"}), verify="checks")
    assert project.run(script=lambda _: reply).lots == {"a": "failed"}


@pytest.mark.parametrize(
    ("output", "reply", "status"),
    [
        ("a.md", "&nbsp;", "failed"),
        ("a.md", "<!-- to\ndo -->\n\n&#8203;", "failed"),
        ("a.md", "<!-- a --> Text <!-- b -->", "verified"),
        ("a.md", "`&nbsp;`", "verified"),
        ("a.txt", "&nbsp;", "verified"),
    ],
)
def test_markdown_that_shows_nothing_is_no_deliverable(project, output, reply, status):
    project.grid(retries=0)
    project.task(lot("a", output=output, criteria={"max_words": 9}), verify="checks")
    assert project.run(script=lambda _: reply).lots == {"a": status}


def test_written_files_of_invisible_characters_are_no_deliverable(project, sandbox):
    project.grid(retries=0)
    project.task(lot("a", writes="b.txt"))
    ended = project.run(script=using(("write_file", {"path": "b.txt", "content": INVISIBLE})))
    assert "The deliverable is empty" in ended.read("report.json")


@pytest.mark.parametrize(
    ("reply", "status"), [("[]", "verified"), ('[{"file": "log.txt", "quote": "No such words."}]', "failed")]
)
def test_quotes_that_may_be_empty_are_still_looked_for(project, reply, status):
    project.task(lot("a", output="a.json", criteria={"quotes": True, "may_be_empty": True}), verify="checks")
    assert project.run(script=lambda request: reply).lots == {"a": status}


def test_the_rules_of_the_first_release_let_a_check_on_nothing_pass(project, workspace):
    files = workspace({"a.json": "[]"})
    own = Lot(id="a", mission="Quote.", output="a.json", criteria=[Criterion(quotes=True)])
    job = Job(key="a", task=Task(goal="Quote."), lot=own, attempt=Attempt(1, "haiku"), snapshot=files.snapshot)
    commands = Commands(files.library.record, project.root, job.task, scope="a", network=False, sandbox=False)
    (result,) = asyncio.run(Checker(job, files, commands, passes_on_nothing=True).run(Work()))
    assert result.status == "passed"


def test_a_command_that_reports_a_full_disk_uses_no_attempt(project, server, sandbox):
    project.task(lot("a", criteria={"command": "head -c 9 /dev/zero > /dev/full"}))
    assert (project.run().lots, len(server.requests)) == ({"a": "unverified"}, 1)


@pytest.fixture
def small_disk(tmp_path, monkeypatch):
    folder = tmp_path / "small"
    folder.mkdir()
    if subprocess.run(["mount", "-t", "tmpfs", "-o", "size=1m", "tmpfs", folder], capture_output=True).returncode:
        pytest.skip("cannot mount a small disk")
    monkeypatch.setattr(tempfile, "tempdir", str(folder))
    yield
    subprocess.run(["umount", "--lazy", folder], check=True)


def test_a_command_that_passes_because_the_disk_is_full_did_not_run(project, sandbox, small_disk):
    assert status_of(project, {"command": "! head -c 3000000 /dev/zero > big 2>/dev/null"}) == "unverified"


def test_a_piece_that_is_only_a_comment_may_stay_one(project):
    project.write("in.md", "<!-- licence -->\n\n# A\n\n" + "word " * 99)
    project.grid(retries=0)
    family = lot("a", for_each="in.md", split={"words": 100}, output="b.md", criteria={"max_words": 9})
    project.task(family, verify="checks", materials="in.md")
    run = project.run("--yes", script=lambda request: RIGHT if "word word" in request.text else "<!-- licence -->")
    assert run.code == 0
    assert run.files["b.md"].startswith(b"<!-- licence -->")
