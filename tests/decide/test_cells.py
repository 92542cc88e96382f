"""The user's decisions about the cells of a table."""

import csv
import io

import openpyxl
import pytest

from tests.project import RIGHT, lot, ruling
from tests.tables.scripts import asked, delays, disputing, items_in, row_number, rows_of, tabling, tickets

TYPED = {"fee": {"ask": "How much?", "type": "number"}, "day": {"ask": "When?", "type": "date"}, "note": "Why?"}


def decide(project, command, *words, script=None):
    project.server.requests.clear()
    return project.tour(command, project.out, "label", *words, script=script)


def kinds(run):
    return [(row["kind"], row["open"]) for row in rows_of(run.files["kinds.csv"])]


def test_one_cell_is_set_for_nothing(project, server):
    tickets(project, 4, split={"rows": 2})
    project.run(script=disputing())
    run = decide(project, "accept", "--cell", "#3", "kind", "Refund")
    assert (run.report["status"], server.requests) == ("accepted", [])
    assert [kind for kind, _ in kinds(run)] == ["delay", "delay", "refund", "delay"]
    assert run.lots == {"label-tickets-1": "verified", "label-tickets-2": "accepted"}


def test_setting_one_disputed_cell_accepts_no_other(project, server):
    tickets(project, 3)
    project.run(script=disputing(1, 2))
    assert decide(project, "accept", "--cell", "tickets.csv#1", "kind", "refund").code == 1
    run = decide(project, "accept", "--cell", "tickets.csv#2", "kind", "delay")
    assert (run.code, kinds(run), server.requests) == (0, [("refund", ""), ("delay", ""), ("delay", "")], [])


def test_without_a_cell_the_open_ones_are_accepted_as_they_are(project):
    tickets(project, 4, split={"rows": 2})
    project.run(script=disputing(1, 4))
    assert kinds(decide(project, "accept")) == [("delay", "")] * 4


@pytest.mark.parametrize(
    ("cell", "cause"),
    [
        (["#1", "kind", "maybe"], "is not one of: delay, refund"),
        (["#9", "kind", "delay"], 'no item "#9"'),
        (["tickets", "kind", "delay"], "could be any of"),
        (["#1", "colour", "red"], 'no column "colour"'),
    ],
)
def test_a_cell_that_does_not_fit_is_refused(project, cell, cause):
    tickets(project, 3)
    project.run(script=disputing())
    refused = decide(project, "accept", "--cell", *cell)
    assert (refused.code, cause in refused.err) == (2, True)


def test_a_check_that_the_users_cell_fails_is_reported(project):
    tickets(project, 2, criteria={"lacks": "refund"})
    project.run(script=disputing())
    run = decide(project, "accept", "--cell", "#1", "kind", "refund")
    assert (run.code, "fails c1" in run.err) == (0, True)


@pytest.mark.parametrize(("delimiter", "encoding"), [(",", "utf-8"), (";", "utf-8-sig"), ("\t", "utf-16")])
def test_an_edited_csv_sets_the_cells_that_changed_however_it_was_saved(project, delimiter, encoding):
    tickets(project, ["=Late", "Très tard", "Later"])
    rows = rows_of(project.run(script=disputing()).files["kinds.csv"])
    rows[1]["kind"] = "refund"
    text = io.StringIO()
    writer = csv.DictWriter(text, list(rows[0]), delimiter=delimiter)
    writer.writeheader()
    writer.writerows(reversed(rows))
    (project.out / "deliverables/kinds.csv").write_bytes(text.getvalue().encode(encoding))
    run = decide(project, "accept")
    assert [kind for kind, _ in kinds(run)] == ["delay", "refund", "delay"]
    assert "the user decided on 1 cell" in run.err


def typed_table(project):
    tickets(project, 2, columns=TYPED, output="fees.xlsx")
    project.run(script=tabling(lambda request, item: {"fee": "1200.50", "day": "2031-12-25", "note": "=1+1"}))
    return project.out / "deliverables/fees.xlsx"


def test_an_edited_workbook_sets_numbers_and_dates(project):
    file = typed_table(project)
    workbook = openpyxl.load_workbook(file)
    sheet = workbook.active
    columns = {cell.value: cell.column for cell in sheet[1]}
    sheet.cell(2, columns["fee"]).value = 99.5
    sheet.cell(3, columns["day"]).value = sheet.cell(3, columns["day"]).value.replace(year=2032)
    sheet.cell(3, columns["who"]).value = "somebody"
    workbook.save(file)
    run = decide(project, "accept")
    rebuilt = openpyxl.load_workbook(file).active
    assert (rebuilt.cell(2, columns["fee"]).value, rebuilt.cell(3, columns["day"]).value.year) == (99.5, 2032)
    assert "the user decided on 2 cells" in run.err
    assert "without your changes to who" in run.err
    assert (project.out / "versions/1/edited/deliverables/fees.xlsx").exists()


def test_a_cell_is_not_set_behind_an_edit_that_was_not_taken_in(project):
    file = typed_table(project)
    openpyxl.load_workbook(file).save(file)
    assert "has not taken in" in decide(project, "accept", "--cell", "#1", "fee", "3").err


def test_a_rejected_cell_alone_climbs_a_new_ladder_with_the_complaint(project, server):
    tickets(project, 3, tolerate="50%")
    project.run(script=disputing(1))
    script = tabling(lambda request, item: {"kind": "refund"})
    run = decide(project, "reject", "They want money.", "--cell", "#2", "kind", script=script)
    assert (asked(server, "worker"), asked(server, "verifier")) == ([["tickets.csv#2"]], [["tickets.csv#2"]])
    assert all("They want money." in request.last for request in server.requests)
    assert kinds(run) == [("delay", "kind"), ("refund", ""), ("delay", "")]


def test_the_complaint_stays_with_the_cell_all_the_way_up(project, server):
    tickets(project, 2)
    project.run(script=disputing())
    decide(project, "reject", "They want money.", "--cell", "#2", "kind", script=disputing(2))
    assert [request.attempt for request in server.of("worker")] == [1, 2, 3]
    assert "They want money." in server.of("worker")[-1].last


def test_a_revision_of_the_table_redoes_all_but_the_users_cells(project, server):
    tickets(project, 3)
    project.run(script=disputing())
    decide(project, "accept", "--cell", "#1", "kind", "delay")
    run = decide(project, "revise", "Late ferries are refunds.", script=tabling(lambda r, item: {"kind": "refund"}))
    assert [kind for kind, _ in kinds(run)] == ["delay", "refund", "refund"]
    assert "Late ferries are refunds." in server.of("verifier")[0].text


def test_the_users_cell_outlives_a_change_of_the_tables_inputs(project, server):
    def script(request):
        if items_in(request):
            return tabling(delays)(request)
        if request.role == "worker":
            return f"{RIGHT} Again." if "Longer" in request.text else RIGHT
        return ruling(request)

    tickets(project, 3, lot("guide"), needs="guide")
    project.run(script=script)
    decide(project, "accept", "--cell", "#2", "kind", "refund")
    server.requests.clear()
    run = project.tour("revise", project.out, "guide", "Longer.")
    assert [kind for kind, _ in kinds(run)] == ["delay", "refund", "delay"]
    assert [row_number(item) for items in asked(server, "worker") for item in items] == [1, 3]


def test_a_cell_of_a_sampled_table_is_set_for_nothing(project, server):
    tickets(project, 100, verify="sample")
    project.run("--yes", script=disputing())
    run = decide(project, "accept", "--cell", "#100", "kind", "refund")
    assert (run.code, server.requests, len(run.report["samples"])) == (0, [], 1)


def test_reuse_keeps_the_users_cells(project, server):
    tickets(project, 3)
    project.run(script=disputing())
    first = decide(project, "accept", "--cell", "#2", "kind", "refund")
    again = project.run("--reuse", project.out, out="again")
    assert (again.files, again.report["status"], server.requests) == (first.files, "accepted", [])


def test_a_spreadsheets_own_spelling_in_a_csv_changes_no_cell(project):
    tickets(project, 2, columns=TYPED, output="fees.csv")
    project.run(script=tabling(lambda request, item: {"fee": "1200.50", "day": "2031-12-25", "note": "007"}))
    file = project.out / "deliverables/fees.csv"
    saved = file.read_text().replace("1200.50", '"1200,5"').replace(",007,", ",7,")
    file.write_text(saved.replace("2031-12-25", "03.02.2032", 1).replace("2031-12-25", "25.12.2031"))
    run = decide(project, "accept")
    assert "the user decided on 1 cell" in run.err
    values = [(row["fee"], row["day"], row["note"]) for row in rows_of(run.files["fees.csv"])]
    assert values == [("1200.50", "2032-02-03", "007"), ("1200.50", "2031-12-25", "007")]


def test_an_edit_of_an_earlier_table_does_not_undo_what_was_settled_since(project):
    tickets(project, 3)
    earlier = project.run(script=disputing()).files["kinds.csv"]
    decide(project, "accept", "--cell", "#3", "kind", "refund")
    copy = project.base / "copy.csv"
    copy.write_bytes(earlier.replace(b",delay,", b",refund,", 1))
    run = decide(project, "accept", "--file", copy)
    assert [kind for kind, _ in kinds(run)] == ["refund", "delay", "refund"]
    assert "copy of an earlier table" in run.err

    copy.write_bytes(earlier)
    assert [kind for kind, _ in kinds(decide(project, "accept", "--file", copy))] == ["delay"] * 3
