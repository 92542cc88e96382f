"""A verifier may say that it could have ruled either way. Such close calls come first in what needs a person."""

from tests.project import RIGHT, honest, lot, ruling
from tests.tables.scripts import KIND, asked, delays, disputing, items_in, row_number, tabling, tickets
from tour.engine.state import State
from tour.files.workspace import Library
from tour.journal.sqlite import Journal
from tour.report.attention import attention


def concerns(run):
    with Journal(run.folder) as journal:
        found = attention(State.of(journal.events()), Library(journal))
        return [(concern.kind, concern.item or concern.lot) for concern in found]


def unsure_of(*numbers, script, role="verifier"):
    def unsure(request):
        reply = script(request)
        if request.role == role:
            for row in reply["rows"]:
                row["close"] = ["Kind", "no such column"] if row_number(row["item"]) in numbers else []
        return reply

    return unsure


def by_name(request):
    """A lot's id says how it is ruled on."""
    if request.role == "worker":
        return RIGHT
    if request.lot == "mute":
        return "No verdict."
    verdict = ruling(request, passed="fail" not in request.lot)
    verdict["criteria"][0]["close"] = "close" in request.lot
    return verdict


def test_lots_come_in_order_of_need(project):
    project.task(*map(lot, ["mute", "fail", "pass", "close-pass", "close-fail"]), lot("late", needs="fail"))
    assert concerns(project.run(script=by_name)) == [
        ("close_fail", "close-fail"),
        ("close_pass", "close-pass"),
        ("failed", "fail"),
        ("unverified", "mute"),
    ]


def test_a_close_pass_is_verified(project):
    project.task(lot("close-pass"))
    assert project.run(script=by_name).report["status"] == "verified"


def test_the_users_decision_settles_a_close_call(project):
    project.task(lot("close-fail"), lot("close-pass"))
    project.run(script=by_name)
    project.tour("accept", project.out, "close-fail")
    assert concerns(project.tour("accept", project.out, "close-pass")) == []


def test_cells_keep_their_marks_through_pools_and_retries(project):
    tickets(project, 6, split={"rows": 2})
    run = project.run(script=unsure_of(2, 3, 6, script=disputing(1, 6)))
    assert concerns(run) == [
        ("close_fail", "tickets.csv#6"),
        ("close_pass", "tickets.csv#2"),
        ("close_pass", "tickets.csv#3"),
        ("disputed", "tickets.csv#1"),
    ]


def test_a_mark_outlives_a_reply_that_left_another_item_out(project):
    def forgetful(request):
        reply = unsure_of(1, script=disputing())(request)
        if request.role == "verifier":
            reply["rows"] = reply["rows"][:1]
        return reply

    tickets(project, 2)
    assert concerns(project.run(script=forgetful)) == [("close_pass", "tickets.csv#1")]


def test_a_new_value_is_no_close_call(project):
    def second_thoughts(request):
        if request.role == "verifier" and len(items_in(request)) == 2:
            return unsure_of(1, script=disputing(1))(request)
        return disputing()(request)

    tickets(project, 2)
    assert concerns(project.run(script=second_thoughts)) == []


def test_a_cell_that_the_user_set_is_no_close_call(project):
    tickets(project, 3)
    project.run(script=unsure_of(1, 2, script=disputing()))
    run = project.tour("accept", project.out, "label", "--cell", "#1", "kind", "delay")
    assert concerns(run) == [("close_pass", "tickets.csv#2")]


def test_a_cell_that_was_sent_back_is_no_close_call(project):
    tickets(project, 2)
    project.run(script=unsure_of(1, script=disputing()))
    run = project.tour("reject", project.out, "label", "Look again.", "--cell", "#1", "kind", script=disputing())
    assert concerns(run) == []


def test_reuse_carries_the_marks(project):
    tickets(project, 2)
    project.run(script=unsure_of(2, script=disputing()))
    tickets(project, 3, columns=KIND)
    again = project.run("--reuse", project.out, out=project.base / "again", script=tabling(delays))
    assert concerns(again) == [("close_pass", "tickets.csv#2")]


def test_a_close_pass_of_the_screen_goes_to_the_verifier(project, server):
    doubted = range(1, 201, 10)
    tickets(project, 200, verify="sample")
    project.run("--yes", script=unsure_of(*doubted, script=disputing(), role="screen"))
    verified = {row_number(item) for items in asked(server, "verifier") for item in items}
    assert set(doubted) <= verified < set(range(1, 201))


def test_a_lot_that_the_screen_was_unsure_of_goes_to_the_verifier(project, server):
    def unsure(request):
        reply = honest(request)
        if request.role == "screen":
            reply["criteria"][0]["close"] = request.lot.endswith("0")
        return reply

    for number in range(100):
        project.write(f"logs/{number}.txt", f"Log {number}.")
    project.task(lot("sum", for_each="logs/*.txt", verify="sample"), budget=100)
    run = project.run("--yes", script=unsure)
    assert {status for id, status in run.lots.items() if id.endswith("0")} == {"verified"}
    assert "screened" in run.lots.values()
