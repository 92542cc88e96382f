"""What the page does to a run, and what it must ask first."""

import io
import json
import signal
import threading
import urllib.parse
import urllib.request
import zipfile

import pytest

from tests.page.pages import Page, command
from tests.plan.test_planner import planning
from tests.project import RIGHT, WRONG, honest, lot, until, working
from tests.tables.scripts import disputing, rows_of, tickets
from tour.decide.requests import AcceptRequest
from tour.page.jobs import BackgroundJob

REJECT = {"action": "reject", "lot": "north", "text": "Name the month."}


def report(project):
    return json.loads((project.out / "report.json").read_text())


def cell(number, value):
    return {"action": "accept", "lot": "label-tickets-1", "item": f"tickets.csv#{number}", "column": "kind"} | {
        "value": value
    }


def opened(project, *lots, script=honest, flags=()):
    project.task(*lots)
    project.run(*flags, script=script)
    project.server.requests.clear()
    project.server.script = honest
    return Page(project.out)


def failed(project, *others):
    return opened(project, lot("north"), *others, script=working(lambda request: WRONG))


@pytest.fixture
def gate(server):
    """Workers that are scripted with `waiting` reply only once it is set."""
    event = threading.Event()
    event.waiting = working(lambda request: event.wait(60) and RIGHT)
    yield event
    event.set()


@pytest.mark.parametrize("form", [REJECT, {"action": "revise", "text": "Shorter."}, {"action": "retry"}])
def test_what_spends_is_not_begun_without_agreement(project, server, form):
    page = failed(project)
    response = page.post(**form, agreed="yes")
    assert (response.status_code, page.runner.waiting, server.requests) == (402, (), [])
    assert "bout $0.0" in response.json["terms"]


def test_an_agreement_holds_for_one_job_only(project):
    page = failed(project)
    token = page.token_for(**REJECT)
    assert page.post(**REJECT | {"text": "Something else."}, agreed=token).status_code == 402


def test_accepting_asks_first_if_a_later_lot_would_run(project):
    page = failed(project, lot("south", needs="north"))
    assert "south" in page.post(action="accept", lot="north", seen=page.seen("north")).json["terms"]


def test_a_job_that_was_taken_for_free_calls_no_model(project, server):
    page = failed(project, lot("south", needs="north"))
    page.runner.submit(BackgroundJob("Accept north", AcceptRequest("north")))
    page.runner.wait()
    assert (report(project)["status"], server.requests) == ("paused", [])
    page.act(action="resume")
    assert report(project)["status"] == "accepted"


def test_a_series_of_cells_leads_to_one_payment_for_what_is_built_on_them(project, server):
    tickets(project, 5, lot("north", needs="label"))
    project.run(script=disputing())
    server.requests.clear()
    page = Page(project.out)
    for number in range(1, 6):
        page.act(**cell(number, "refund"))
    assert (server.requests, "needs a model" in page.part("notices")) == ([], True)
    page.act(action="resume")
    assert [request.model for request in server.of("worker")] == ["medium"]


def test_the_whole_result_is_revised_through_the_planner(project, server):
    page = opened(project, lot("north"), lot("south"))
    server.script = planning({"lots": [{"id": "south", "mission": "Add the crossings."}]})
    page.act(action="revise", text="Say how often it sailed.")
    assert [request.lot for request in server.of("worker")] == ["south"]


def test_failed_lots_are_retried(project):
    failed(project).act(action="retry")
    assert report(project)["status"] == "verified"


def test_a_run_that_paused_on_its_budget_goes_on_with_more(project):
    page = opened(project, lot("north"), flags=["--budget", "0.001"])
    assert "Raise the budget" in page.part("notices")
    page.act(action="resume", budget="3")
    assert (report(project)["status"], report(project)["budget_usd"]) == ("verified", 3)


def test_the_page_grants_no_trust(project):
    page = failed(project)
    page.act(action="retry", no_sandbox="1", network="1")
    assert page.reader.state.sandboxed


def test_a_refusal_has_its_message(project):
    tickets(project, 2)
    project.run(script=disputing())
    response = Page(project.out).post(**cell(1, "maybe"))
    assert (response.status_code, "is not one of: delay, refund" in response.json["message"]) == (400, True)


def test_a_draft_that_changed_meanwhile_is_not_accepted(project):
    page = failed(project)
    seen = page.seen("north")
    project.resume("--retry-failed")
    assert "has changed" in page.post(action="accept", lot="north", seen=seen).json["message"]


def test_cells_that_are_decided_in_a_row_are_all_recorded(project):
    tickets(project, 5)
    project.run(script=disputing(1, 2, 3, 4))
    page = Page(project.out)
    with page.reader.reading():  # the first decision cannot begin until all are queued
        for number in (1, 2, 3, 4):
            page.post(**cell(number, "refund"))
        assert page.part("queue") == ""
    page.runner.wait()
    assert [row["kind"] for row in rows_of(page.get("download").data)] == ["refund"] * 4 + ["delay"]
    assert len(page.reader.state.decisions.records) == 1


def test_an_edited_table_is_taken_as_a_file(project):
    tickets(project, 2)
    project.run(script=disputing(2))
    page = Page(project.out)
    edited = page.get("download", lot="label").data.replace(b"2 was late,delay", b"2 was late,refund")
    page.act(action="accept", lot="label", seen=page.seen("label"), file=(io.BytesIO(edited), "../mine.csv"))
    assert [row["kind"] for row in rows_of(page.get("download").data)] == ["delay", "refund"]


def test_the_editor_writes_only_a_file_of_its_lot(project):
    page = failed(project)
    response = page.post(action="accept", lot="north", seen=page.seen("north"), path="../x.md", content="Mine.")
    assert response.status_code == 400


def test_several_deliverables_come_as_a_zip(project):
    page = opened(project, lot("north"), lot("south"))
    assert sorted(zipfile.ZipFile(io.BytesIO(page.get("download").data)).namelist()) == ["north.md", "south.md"]


def test_apply_asks_first(project):
    page = opened(project, lot("north"))
    assert (page.post(action="apply").status_code, (project.root / "north.md").exists()) == (402, False)
    page.act(action="apply")
    assert project.read("north.md").strip() == RIGHT


def test_a_run_of_another_process_is_followed_and_left_alone(project, server, gate):
    project.task(lot("north"))
    server.script = gate.waiting
    process = project.spawn("run", "task.yaml", "--out", project.out)
    until(lambda: server.of("worker"))
    page = Page(project.out)
    assert "<b>north</b> working" in page.part("notices")
    assert "still going" in page.post(**REJECT).json["message"]
    gate.set()
    process.communicate()
    assert "Verified" in page.part("top")


def test_stop_leaves_a_run_that_can_go_on(project, server, gate):
    page = failed(project)
    server.script = gate.waiting
    page.post(**REJECT, agreed=page.token_for(**REJECT))
    until(lambda: server.of("worker"))
    page.post("stop")
    page.runner.wait()
    assert report(project)["status"] == "interrupted"
    gate.set()
    page.act(action="resume")
    assert report(project)["status"] == "verified"


def test_ctrl_c_during_a_decision_leaves_a_run_that_can_be_resumed(project, server, gate):
    token = failed(project).token_for(**REJECT)
    server.script = gate.waiting
    with command(project) as (process, address):
        urllib.request.urlopen(f"{address}act", urllib.parse.urlencode(REJECT | {"agreed": token}).encode()).close()
        until(lambda: server.of("worker"))
        process.send_signal(signal.SIGINT)
        assert "Next: tour resume" in process.communicate()[1]
    gate.set()
    assert project.resume().code == 0
    assert "Name the month." in server.of("worker")[-1].text
