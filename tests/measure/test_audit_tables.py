"""A journal is altered here as a faulty program would alter it: its hashes stay right."""

from tests.tables.scripts import boats, disputing, tabling, tickets
from tour.engine.state import State
from tour.journal.sqlite import Journal
from tour.schema.events import AttemptEnded, LotEnded


def rewrite(project, lot_id, old, new):
    """Changes the one file of a lot or a family."""
    with Journal(project.out, write=True) as journal:
        state = State.of(journal.events())
        outcome = state.graph[lot_id].outcome
        [(path, entry)] = outcome.work.changes.items()
        altered = journal.put_file(journal.get(entry.hash).replace(old, new))
        work = outcome.work.model_copy(update={"changes": {path: altered}})
        journal.emit(AttemptEnded(lot=lot_id, outcome=outcome.model_copy(update={"work": work})))


def test_the_passages_and_the_row_checks_of_a_table_are_checked_again(project):
    boats(project, criteria={"max_words": 5})
    project.run(script=tabling())
    audit = project.tour("audit", project.out)
    assert "The audit passed: 1 file, 3 quotes and 3 checks" in audit.out


def test_a_passage_that_is_not_in_its_item_is_found_out(project):
    boats(project)
    project.run(script=tabling())
    rewrite(project, "fleet-bea", b"all year", b"all week")
    assert "boats/bea.txt, port: “The boat is based in Dover all week.” is not at line 2" in audit_faults(project)


def test_a_table_that_is_not_what_its_parts_give_is_found_out(project):
    boats(project)
    project.run(script=tabling())
    rewrite(project, "fleet", b"Dover", b"Dieppe")
    assert "fleet.csv is not what the lots of the family fleet give" in audit_faults(project)


def test_a_disputed_cell_in_a_verified_lot_is_found_out(project):
    tickets(project, 3, tolerate="50%")
    project.run(script=disputing(2))
    with Journal(project.out, write=True) as journal:
        journal.emit(LotEnded(lot="label-tickets-1", status="verified"))
    assert "tickets.csv#2, kind: the cell did not pass" in audit_faults(project)


def test_a_report_that_calls_an_accepted_family_verified_is_found_out(project):
    tickets(project, 3, tolerate="50%")
    project.run(script=disputing(2))
    file = project.out / "report.json"
    file.write_text(file.read_text().replace('"label", "status": "accepted"', '"label", "status": "verified"'))
    assert "the report says that label is verified" in audit_faults(project)


def audit_faults(project):
    audit = project.tour("audit", project.out)
    assert audit.code == 1
    return audit.out
