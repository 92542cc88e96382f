"""A marker is planted in each place from which a material's text could reach an archive."""

import io
import re
import zipfile

import pytest

from tests.project import RIGHT, WRONG, honest, in_turn, lot, planned, ruling, using, working
from tests.server import Say
from tests.sharing.archives import (
    QUOTED,
    SECRET,
    citing_the_log,
    holders,
    plain_run,
    quoting,
    report_of,
    shared,
    with_secret,
)
from tests.site import site
from tests.tables.scripts import boats, delays, items_in, ruled, sentence, tabling, tickets
from tour.journal.sqlite import Journal
from tour.sharing.masking import Masker


@pytest.fixture(autouse=True)
def secret_in_the_log(project):
    with_secret(project)


def leaks(project, *flags):
    """The run's own page must have the marker, or the test would prove nothing."""
    own_reports = (project.out / "report.html").read_text() + (project.out / "report.json").read_text()
    assert "zebra" in own_reports
    return holders(shared(project, *flags))


def test_the_surroundings_of_a_quote_and_the_verifiers_reason(project):
    plain_run(project)
    assert leaks(project) == []


def test_the_quote_itself_is_shared(project):
    plain_run(project)
    assert holders(shared(project), QUOTED) == ["report.html", "report.md", "report.json"]


def test_an_earlier_attempt_with_its_quotes_and_complaints(project):
    def verifier(request):
        if request.attempt > 1:
            return ruling(request)
        return quoting(request, ("log.txt", SECRET), quote=WRONG, passed=False, fix=SECRET)

    project.task(lot("a"))
    project.run(script=working(in_turn(f"{WRONG} {SECRET}", RIGHT), verifier))
    assert leaks(project) == []


def test_the_draft_and_reason_of_a_failed_lot(project):
    project.task(lot("a"))
    project.run(script=working(lambda _: f"{WRONG} {SECRET}", lambda r: quoting(r, quote=WRONG, passed=False)))
    assert leaks(project) == []


def test_the_value_and_detail_of_a_check(project):
    project.task(lot("a", criteria=["Is right.", {"lacks": "zebra"}, {"figures_from": "log.txt"}]))
    project.run()
    assert leaks(project) == []


def test_a_command_and_its_output(project, sandbox):
    project.task(lot("a", criteria=["Is right.", {"command": "cat log.txt # zebra"}]))
    assert project.run().code == 0
    assert leaks(project) == []


def test_removed_lines_and_a_tools_result(project, sandbox):
    def verifier(request):
        if request.turn == 0:
            return Say(tools=[("run", {"command": "cat log.txt"})])
        return quoting(request, ("old.txt", SECRET), ("tool", SECRET), file="old.txt")

    project.write("old.txt", f"{SECRET}\n")
    project.task(lot("a", writes=["old.txt"]), materials=["log.txt", "old.txt"])
    rewrite = using(("write_file", {"path": "old.txt", "content": RIGHT}))
    run = project.run(script=working(rewrite, verifier))
    kinds = {evidence["kind"] for evidence in run.report["lots"][0]["attempts"][0]["rulings"][0]["evidence"]}
    assert kinds == {"deliverable", "removed", "tool"}
    assert leaks(project) == []


def test_the_address_of_a_fetched_page(project):
    with site({"/log?token=zebra": f"<p>{QUOTED}.</p>"}) as host:
        address = f"{host}/log?token=zebra"

        def verifier(request):
            return quoting(request, (re.search(r"_web/[\w./-]+\.html", request.text)[0], QUOTED))

        project.task(lot("a"), materials=[address])
        assert project.run("--network", script=working(lambda _: RIGHT, verifier)).code == 0
    assert leaks(project) == []
    assert holders(shared(project), QUOTED)


def test_a_quote_of_words_that_a_later_lot_took_out(project):
    def script(request):
        if request.role == "worker":
            return f"{RIGHT} {SECRET}" if request.lot == "a" else RIGHT
        if request.lot == "c":
            return quoting(request, ("a.md", SECRET))
        return ruling(request, SECRET if request.lot == "a" else RIGHT, file="a.md")

    project.task(lot("a"), lot("c", needs="a"), lot("b", needs=["a", "c"], output="a.md"))
    assert project.run(script=script).code == 0
    assert leaks(project) == []


def test_the_mission_of_the_repair(project):
    def script(request):
        if request.lot == "done":
            return quoting(request, file="a.md", passed="Thanks" in request.text, fix="zebra")
        if request.lot == "repair" and request.role == "worker":
            return using(("write_file", {"path": "a.md", "content": f"{RIGHT} Thanks."}))(request)
        return RIGHT if request.role == "worker" else ruling(request, file="a.md")

    project.task(lot("a"), done=["Is polite."])
    assert project.run(script=script).lots["repair"] == "verified"
    assert leaks(project, "--planner-text") == []
    assert holders(shared(project), "failed") == []


def planning(project, criterion):
    one = planned(
        "a", mission="Mind the zebra.", criteria=[{"text": criterion, "check": "judge"}, *planned("a")["criteria"]]
    )
    plan = {"lots": [one], "assumptions": ["There is a zebra."], "questions": []}
    project.task(review="never")
    assert project.run("--yes", script=lambda r: plan if r.role == "planner" else honest(r)).report["open"] == []


def test_what_the_planner_wrote(project):
    planning(project, "Names no zebra.")
    assert leaks(project) == []


def test_the_planners_criteria_are_shared_on_request_but_masked(project):
    planning(project, f"Never says: {SECRET}.")
    assert report_of(shared(project, "--planner-text"))["lots"][0]["criteria"][1]["text"] == "Never says: […]."


def test_what_the_user_repeats_from_the_materials(project):
    project.task(lot("a", mission=f"Omit: {SECRET}", criteria=[f"Omits: {SECRET}"]), goal="Hide zebra9351.")
    project.run(script=citing_the_log)
    project.tour("reject", project.out, "a", f"Mind that {SECRET}.")
    project.tour("accept", project.out, "a", "--why", f"{SECRET}, I checked.")
    assert leaks(project) == []


def test_notes_and_warnings(project):
    plain_run(project)
    with Journal(project.out, write=True) as journal:
        journal.note("a zebra warning")
        journal.note("a zebra note", warning=False)
    project.resume()
    assert leaks(project) == []


def test_the_login_and_the_machines_paths(project, monkeypatch):
    monkeypatch.setenv("LOGNAME", "zebra")
    project.task(lot("a"), lot("b"), goal=f"Report on {project.root}/log.txt.")
    project.run(script=working(lambda _: WRONG))
    project.tour("accept", project.out, "a")
    members = shared(project)
    assert holders(members) + holders(members, str(project.base)) == []


def disputing_with_the_secret(request):
    if request.role == "worker" or not items_in(request):
        return tabling(delays)(request)
    verdict = ruled(request, lambda request, item, column: item.endswith("#1"))
    for row in verdict["rows"]:
        row["disputed"] = [dispute | {"reason": SECRET} for dispute in row["disputed"]]
    return verdict


def test_the_surroundings_of_a_cells_passage(project):
    boats(project)
    project.write("boats/ada.txt", f"{SECRET}. {sentence('boats/ada.txt')}\n")
    project.run(script=tabling())
    assert leaks(project) == []


def test_the_rows_of_a_table_that_was_not_delivered(project):
    tickets(project, ["Late zebra", "Later"], tolerate="0%")
    assert project.run(script=disputing_with_the_secret).code == 1
    assert leaks(project) == []


def test_the_rows_of_a_table_that_a_later_lot_replaced(project):
    def script(request):
        if items_in(request):
            return tabling(delays)(request)
        return RIGHT if request.role == "worker" else ruling(request, file="kinds.md")

    tickets(project, ["Late zebra"], lot("clean", needs="label", output="kinds.md"), output="kinds.md")
    assert project.run(script=script).code == 0
    assert leaks(project) == []


def test_the_reason_for_a_dispute_even_inside_a_workbook(project):
    tickets(project, 2, tolerate="50%", output="kinds.xlsx")
    assert project.run(script=disputing_with_the_secret).code == 0
    assert leaks(project) == []
    with zipfile.ZipFile(io.BytesIO(shared(project)["deliverables/kinds.xlsx"])) as workbook:
        assert holders({name: workbook.read(name) for name in workbook.namelist()}) == []


def test_the_reason_for_a_dispute_in_a_copy_of_a_workbook(project, sandbox):
    copy = {"id": "copy", "needs": "label", "mission": "File it.", "script": "cp kinds.xlsx b.xlsx", "output": "b.xlsx"}
    copy |= {"verify": "checks", "criteria": [{"exists": "b.xlsx"}]}
    tickets(project, 2, copy, tolerate="50%", output="kinds.xlsx")
    assert project.run(script=disputing_with_the_secret).code == 0
    with zipfile.ZipFile(io.BytesIO(shared(project)["deliverables/b.xlsx"])) as workbook:
        assert holders({name: workbook.read(name) for name in workbook.namelist()}) == []


def test_a_new_key_of_the_runs_report(project):
    plain_run(project)
    report = project.out / "report.json"
    report.write_text(report.read_text().replace("{", '{"novelty": "zebra",', 1))
    assert "novelty" not in report_of(shared(project))


@pytest.mark.parametrize(
    ("text", "masked"),
    [
        ("Say that THE VAULT,  is behind it.", "Say that […] it."),
        ("Give 7351 and 12.", "Give […] and 12."),
        ("The fare is 4,210 euros.", "The fare is 4,210 euros."),
        ("不要说金库在后面", "不要说[…]"),
    ],
)
def test_masking(text, masked):
    material = "The vault is behind the desk: 7351, 12. The fare is 4,210 euros. 金库在后面"
    assert Masker([text], [material], ["the fare is 4,210 euros"]).masked(text) == masked
