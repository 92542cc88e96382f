"""Disputed cells within and beyond `tolerate`, and the pause after a bad start."""

import pytest

from tests.project import lot
from tests.tables.scripts import asked, delays, disputing, row_number, rows_of, tabling, tickets


def test_within_the_tolerance_the_table_is_delivered_marked_and_accepted(project, server):
    tickets(project, 100, lot("memo", needs="label"), tolerate="2%")
    run = project.run("--apply", script=disputing(7, 80))
    assert (run.code, run.report["status"]) == (0, "accepted")
    assert list(run.lots.values()) == ["accepted", "verified", "verified", "accepted", "verified"]
    assert [row["item"] for row in rows_of(run.files["kinds.csv"]) if row["open"]] == [
        "tickets.csv#7",
        "tickets.csv#80",
    ]
    assert (project.root / "kinds.csv").read_bytes() == run.files["kinds.csv"]
    assert project.tour("audit", project.out).code == 0


@pytest.mark.parametrize("where", [{"tolerate": "1.9%"}, {}, {"tolerate": "0%", "task": {"tolerate": "50%"}}])
def test_beyond_it_the_family_fails_and_its_table_is_a_draft(project, where):
    tickets(project, 100, lot("memo", needs="label"), **where)
    run = project.run(script=disputing(7, 80))
    assert (run.code, run.files, run.lots["memo"]) == (1, {}, "blocked")
    assert "accepted" not in run.lots.values()
    assert "2 of 100 items stayed disputed" in run.err
    assert len(rows_of((project.out / "drafts/label/kinds.csv").read_bytes())) == 100


def test_the_tasks_tolerance_holds_for_a_family_that_has_none(project):
    tickets(project, 100, task={"tolerate": "29%"})
    assert project.run(script=disputing(*range(2, 89, 3))).report["status"] == "accepted"


def test_a_resume_of_an_accepted_run_pays_nothing_and_stays_accepted(project, server):
    tickets(project, 30, tolerate="5%")
    first = project.run(script=disputing(7))
    server.requests.clear()
    again = project.resume()
    assert (again.report["status"], again.lots, again.files) == ("accepted", first.lots, first.files)
    assert not server.requests


def test_retrying_failed_lots_asks_only_for_the_disputed_cells(project, server):
    tickets(project, 30)
    project.run(script=disputing(7))
    server.requests.clear()
    run = project.resume("--retry-failed", script=tabling(delays))
    assert run.report["status"] == "verified"
    assert asked(server, "worker") == [["tickets.csv#7"]]
    assert not (project.out / "drafts/label/kinds.csv").exists()


def test_a_draft_that_the_user_edited_is_left_alone(project):
    tickets(project, 3)
    project.run(script=disputing(2))
    draft = project.out / "drafts/label/kinds.csv"
    draft.write_text("Mine.")
    project.resume("--retry-failed", script=tabling(delays))
    assert draft.read_text() == "Mine."


def lots_begun(server):
    return len({request.lot for request in server.of("worker")})


def mostly_wrong():
    return tabling(delays, lambda request, item, column: row_number(item) % 3)


def test_a_bad_start_costs_five_lots_and_pauses_once(project, server):
    tickets(project, 36, split={"rows": 3})
    run = project.run("--parallel", 50, script=mostly_wrong())
    assert (run.code, lots_begun(server)) == (4, 5)
    assert "The item says otherwise." in run.err
    assert (project.resume().code, lots_begun(server)) == (1, 12)


def test_with_yes_there_is_no_pause(project, server):
    tickets(project, 36, split={"rows": 3})
    assert (project.run("--yes", script=mostly_wrong()).code, lots_begun(server)) == (1, 12)


def test_lots_that_fail_on_few_of_their_items_are_no_bad_start(project, server):
    tickets(project, 36, split={"rows": 3})
    assert (project.run(script=disputing(*range(1, 37, 3))).code, lots_begun(server)) == (1, 12)


def test_one_good_lot_among_the_first_five_is_enough(project, server):
    tickets(project, 12, split={"rows": 1})
    assert (project.run(script=disputing(1, 2, 3, 4)).code, lots_begun(server)) == (1, 12)


def test_a_pilot_can_be_one_piece(project, server):
    tickets(project, 12, split={"rows": 1})
    run = project.run("--only", "label-tickets-9", script=tabling(delays))
    assert (run.code, run.lots, run.files) == (0, {"label-tickets-9": "verified"}, {})
    assert len(rows_of(project.resume().files["kinds.csv"])) == 12
    assert len(server.of("worker")) == 12
