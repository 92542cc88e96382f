"""A run of the first release is resumed and audited on the texts that it stored."""

import json
import sqlite3
from contextlib import closing

import pytest

from tests.journal.released_runs import restore
from tour.schema.text import digest

NEWER = "note: under rules that are newer than this run, "


@pytest.fixture
def journal(project):
    return restore("format-1-documents", project.out, project.root)


def execute(journal, statement, *values):
    with closing(sqlite3.connect(journal)) as database, database:
        return database.execute(statement, values).fetchall()


def audit(project):
    audited = project.tour("audit", project.out)
    return audited.code, " ".join(audited.out.split())


def test_a_resumed_run_shows_its_files_as_it_did(project, server, journal):
    project.resume("--yes")
    [request] = server.of("worker")
    assert "[B1] -2:30\n[A2] Old estimate" in request.text  # which is wrong, but is what its first lot was verified on
    assert "X-Mailer: Harbour post 3" in request.text


def test_what_fails_only_under_newer_rules_is_a_note(project, journal):
    project.resume("--yes")
    code, told = audit(project)
    assert code == 0
    assert f"{NEWER}a: “Müller;Köln” is not at towns.csv:2" in told
    assert f"{NEWER}a c2 failed" in told
    assert told.count(NEWER) == 2


def test_a_quote_that_was_changed_in_the_report_is_a_fault(project, journal):
    project.resume("--yes")
    report = project.out / "report.json"
    report.write_text(json.dumps(json.loads(report.read_text("utf-8"))).replace("ller;K", "ller;Bonn;K"))
    code, told = audit(project)
    assert code == 1
    assert "Bonn" in told and f"{NEWER}a: “Müller;Bonn" not in told


def test_a_quote_that_was_forged_in_the_journal_is_a_fault(project, journal):
    execute(journal, "UPDATE events SET body = replace(body, 'crew | -2:30', 'crew | 99:30')")
    project.resume("--yes")
    code, told = audit(project)
    assert code == 1
    assert "99:30” is not at hours.xlsx" in told


def test_a_check_whose_rule_is_unchanged_must_still_pass(project, journal):
    project.resume("--yes")
    execute(journal, "UPDATE events SET body = replace(body, ?, ?)", '"contains": "1,250"', '"contains": "7,777"')
    code, told = audit(project)
    assert code == 1
    assert "a c3 failed" in told and f"{NEWER}a c3" not in told


@pytest.mark.parametrize("start", [b"%PDF", b'{"kind":"rendered","text":"[page'], ids=["the file", "its text"])
def test_altered_bytes_are_found(project, journal, start):
    project.resume("--yes")
    [data] = [data for (data,) in execute(journal, "SELECT data FROM blobs") if data.startswith(start)]
    execute(journal, "UPDATE blobs SET data = ? WHERE hash = ?", data + b" ", digest(data))
    audited = project.tour("audit", project.out)
    assert audited.code != 0
    assert "altered" in audited.err + audited.out
