"""`tour audit` on runs that hold the user's decisions."""

import json
import shutil
import sqlite3
from contextlib import closing

import pytest

from tests.decide.test_accept import edit, failing, mine, polished
from tests.project import honest, lot, ruling, working
from tests.tables.scripts import disputing, tickets


def decide(project, command, *words, script=None):
    return project.tour(command, project.out, *words, script=script)


def audit(project, folder=None):
    return project.tour("audit", folder or project.out)


def rewrite(folder, type, change):
    """Alters each event of that type in the journal."""
    with closing(sqlite3.connect(folder / "journal.db")) as database, database:
        for number, body in database.execute("SELECT number, body FROM events").fetchall():
            event = json.loads(body)
            if event["type"] == type:
                change(event)
                database.execute("UPDATE events SET body = ? WHERE number = ?", [json.dumps(event), number])


@pytest.mark.parametrize(
    ("criteria", "done", "note"),
    [([{"contains": "ferry"}], [], "a c2 failed"), ([], [{"contains": "ferry"}], "done c1 failed")],
    ids=["its own", "the merged result's"],
)
def test_a_check_that_the_users_bytes_fail_is_reported_and_passes(project, criteria, done, note):
    project.task(lot("a", criteria=["True.", *criteria]), lot("b"), done=done)
    project.run(script=honest)
    decide(project, "accept", "a", "--file", mine(project))
    audited = audit(project)
    assert (audited.code, f"note: as the user accepted it, {note}" in audited.out) == (0, True)


def test_a_merged_result_that_the_user_accepted_passes(project):
    project.task(lot("a"), done=[{"contains": "Atlantis"}])
    project.run(script=honest)
    decide(project, "accept", "done")
    assert audit(project).code == 0


def test_a_lot_that_was_passed_over_passes(project):
    project.run(script=polished(project))
    decide(project, "accept", "draft", "--file", mine(project))
    assert audit(project).code == 0


def test_a_joined_file_that_was_given_whole_passes(project):
    def verifier(request):
        return ruling(request, passed=request.lot != "sum-x", file=f"parts/{request.lot}.md")

    for name in "xy":
        project.write(f"in/{name}.txt", name)
    project.task(lot("sum", for_each="in/*", output="all.md"))
    project.run(script=working(honest, verifier))
    edit(project, "drafts/sum/all.md")
    decide(project, "accept", "sum")
    assert audit(project).code == 0


def test_a_revised_lot_is_audited_on_its_current_criteria(project):
    project.task(lot("a", criteria=["True.", {"contains": "ferry"}]))
    project.run(script=honest)
    decide(project, "revise", "a", "Be brief.")
    audited = audit(project)
    assert (audited.code, "3 quotes and 1 check" in audited.out) == (0, True)


def test_an_accepted_lot_needs_a_decision(project):
    project.task(lot("a"))
    project.run(script=failing("a"))
    rewrite(project.out, "lot_ended", lambda event: event.update(status="accepted"))
    assert "lot a is accepted, and no recorded decision says so" in audit(project).out


@pytest.fixture
def corrected(project):
    tickets(project, 3, criteria=[{"lacks": "refund"}])
    project.run(script=disputing(2))
    return decide(project, "accept", "label", "--cell", "#2", "kind", "refund")


def test_a_cell_that_the_user_set_passes_whatever_its_rows_checks_say(project, corrected):
    audited = audit(project)
    assert (audited.code, "note: as the user accepted it, tickets.csv#2" in audited.out) == (0, True)


def test_such_a_cell_needs_a_decision_for_its_very_value(project, corrected):
    rewrite(project.out, "decided", lambda event: event["decision"]["cells"][0].update(new="delay"))
    audited = audit(project)
    assert (audited.code, "#2, kind: no recorded decision" in audited.out) == (1, True)


def test_decisions_that_were_reused_pass_without_the_earlier_run(project):
    tickets(project, 3, lot("a"))
    table = disputing(2)
    project.run(script=table)
    decide(project, "accept", "label", "--cell", "#2", "kind", "refund")
    decide(project, "accept", "a", "--file", mine(project))
    second = project.run("--reuse", project.out, out=project.base / "second")
    third = project.run("--reuse", second.folder, out=project.base / "third")
    shutil.rmtree(project.out)
    shutil.rmtree(second.folder)
    assert (len(third.report["decisions"]), audit(project, third.folder).code) == (2, 0)
