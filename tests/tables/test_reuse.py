"""With --reuse, a table pays only for the cells that are new or stale."""

from tests.project import lot
from tests.tables.scripts import (
    COLUMNS,
    KIND,
    asked,
    boat_cells,
    boats,
    columns_to_rule_on,
    delays,
    disputing,
    rows_of,
    sentence,
    tabling,
    tickets,
)

ADA = "boats/ada.txt"


def reuse(project, server, script=None, earlier=None, out="again"):
    server.requests.clear()
    return project.run("--reuse", earlier or project.out, out=project.base / out, script=script)


def test_an_unchanged_table_and_what_needs_it_cost_nothing(project, server):
    boats(project, lot("memo", needs="fleet"), output="fleet.xlsx")
    first = project.run(script=tabling())
    again = reuse(project, server)
    assert not server.requests
    assert again.files == first.files
    assert all(lot["reused_from"] for lot in again.report["lots"])


def test_a_new_or_changed_column_pays_only_for_its_own_cells(project, server):
    boats(project, for_each=ADA)
    project.run(script=tabling())
    boats(project, for_each=ADA, columns=COLUMNS | {"port": "Which is its home port?", "age": "How old is it?"})
    changed_mind = lambda request, item: boat_cells(request, item) | {"insured": "yes", "age": ""}  # noqa: E731
    (row,) = rows_of(reuse(project, server, tabling(changed_mind)).files["fleet.csv"])
    assert row["insured"] == "no"
    assert "Give only: port, age" in server.of("worker")[0].last
    assert columns_to_rule_on(server.of("verifier")[0], ADA) == ["port", "age"]


def test_a_changed_file_pays_only_for_its_own_row(project, server):
    boats(project)
    project.run(script=tabling())
    project.write(ADA, f"Amended.\n{sentence(ADA)}\n")
    reuse(project, server)
    assert asked(server, "worker") == [[ADA]]


def test_a_row_put_in_at_the_top_pays_only_for_itself(project, server):
    texts = [f"Ferry {number} was late" for number in range(9)]
    tickets(project, texts, split={"rows": 4})
    project.run(script=tabling(delays))
    tickets(project, ["I want my money back", *texts], split={"rows": 4})
    run = reuse(project, server, tabling(lambda request, item: {"kind": "refund"}))
    assert asked(server, "worker") == asked(server, "verifier") == [["tickets.csv#1"]]
    assert [row["kind"] for row in rows_of(run.files["kinds.csv"])] == ["refund", *["delay"] * 9]


def test_another_verifier_or_criterion_rules_again_and_no_worker_is_paid(project, server):
    tickets(project, 3)
    project.run(script=tabling(delays))
    project.grid(verifier={"model": "large"})
    reuse(project, server)
    assert [request.role for request in server.requests] == ["verifier"]
    tickets(project, 3, criteria="Is fair.")
    reuse(project, server, earlier=project.base / "again", out="third")
    assert [request.role for request in server.requests] == ["verifier"]


def test_a_new_check_is_applied_to_reused_rows(project, server):
    tickets(project, 2)
    project.run(script=tabling(delays))
    tickets(project, 2, criteria={"lacks": "delay"})
    run = reuse(project, server, tabling(lambda request, item: {"kind": "refund"}))
    assert [row["kind"] for row in rows_of(run.files["kinds.csv"])] == ["refund", "refund"]


def test_a_changed_material_that_every_lot_reads_makes_every_cell_stale(project, server):
    project.write("policy.txt", "Delays first.")
    tickets(project, 2, materials="policy.txt")
    project.run(script=tabling(delays))
    project.write("policy.txt", "Refunds first.")
    reuse(project, server)
    assert asked(server, "worker") == [["tickets.csv#1", "tickets.csv#2"]]


def test_an_accepted_table_is_reused_like_a_verified_one_and_stays_accepted(project, server):
    tickets(project, 30, tolerate="5%")
    first = project.run(script=disputing(7))
    again = reuse(project, server)
    assert not server.requests
    assert (again.report["status"], again.files) == ("accepted", first.files)


def test_a_tolerated_cell_is_not_passed_by_a_new_column_beside_it(project, server):
    tickets(project, 30, tolerate="5%")
    project.run(script=disputing(7))
    tickets(project, 30, tolerate="5%", columns=KIND | {"note": "Why?"})
    run = reuse(project, server, tabling(lambda request, item: {"kind": "delay", "note": "Late."}))
    assert [row["open"] for row in rows_of(run.files["kinds.csv"]) if row["open"]] == ["kind"]


def test_of_a_failed_table_only_the_disputed_cells_are_paid_again(project, server):
    tickets(project, 30)
    project.run(script=disputing(7))
    assert reuse(project, server, tabling(delays)).report["status"] == "verified"
    assert asked(server, "worker") == [["tickets.csv#7"]]


def test_raising_the_tolerance_and_reusing_delivers_the_table(project, server):
    tickets(project, 30)
    project.run(script=disputing(7))
    tickets(project, 30, tolerate="5%")
    assert reuse(project, server).report["status"] == "accepted"
    assert {item for items in asked(server, "worker") for item in items} == {"tickets.csv#7"}
