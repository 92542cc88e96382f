"""With --reuse, the estimate has just the roles and lots that the run then pays for."""

import pytest

from tests.project import WRONG, honest, lot, working
from tests.tables.scripts import COLUMNS, boats, delays, filled, ruled, tabling, tickets
from tour.engine.state import State
from tour.journal.sqlite import Journal


def estimate_of(folder):
    with Journal(folder) as journal:
        return State.of(journal.events()).planned.estimate


def again(project, script=None):
    project.server.requests.clear()
    return estimate_of(project.run("--reuse", project.out, out=project.base / "again", script=script).folder)


def paid_for(estimate):
    return {id for id, cost in estimate.by_lot.items() if cost}


def test_an_unchanged_task_is_estimated_at_nothing(project):
    project.task(lot("a", for_each="*.txt"), lot("b", needs="a"))
    project.run()
    assert again(project).total == 0


def test_a_lot_with_the_same_id_and_another_mission_is_priced_with_what_needs_it(project):
    project.task(lot("a"), lot("b", needs="a"), lot("c"))
    project.run()
    project.task(lot("a", mission="Say it anew."), lot("b", needs="a"), lot("c"))
    assert paid_for(again(project)) == {"a", "b"}


def test_a_new_criterion_is_priced_as_a_verdict_alone(project):
    project.task(lot("a"))
    project.run()
    project.task(lot("a", criteria=["Is polite."]))
    assert {role for role, cost in again(project).by_role.items() if cost} == {"verifier"}


def test_work_that_was_rejected_is_priced_in_full(project):
    project.task(lot("a"))
    project.run(script=working(lambda request: WRONG))
    assert again(project).total == pytest.approx(estimate_of(project.out).total)


def test_an_unchanged_table_and_what_needs_it_are_estimated_at_nothing(project):
    boats(project, lot("memo", needs="fleet"))
    project.run(script=tabling())
    assert again(project).total == 0


def test_a_changed_item_is_priced_alone(project):
    boats(project)
    project.run(script=tabling())
    project.write("boats/ada.txt", project.read("boats/ada.txt") + "Amended.\n")
    assert paid_for(again(project)) == {"fleet", "fleet-ada"}


def test_a_changed_column_is_priced_below_the_whole_table(project):
    boats(project)
    project.run(script=tabling())
    boats(project, columns=COLUMNS | {"port": "Where is its home?"})
    assert 0 < again(project).total < estimate_of(project.out).total * 0.95


def finding_nothing(request):
    return {"passages": []} if request.role == "scout" else honest(request)


def test_a_new_criterion_on_excerpts_is_priced_with_its_scout(project):
    project.write("long.txt", "The tide was high. " * 500)
    project.task(lot("a", materials="long.txt"))
    project.run()
    project.task(lot("a", materials="long.txt", reading="excerpts", criteria=["Is polite."]))
    assert {role for role, cost in again(project, finding_nothing).by_role.items() if cost} == {"scout", "verifier"}


def labelling(request):
    if request.role == "worker":
        return filled(request, delays)
    return ruled(request, lambda request, item, column: False)


@pytest.mark.parametrize(("verify", "roles"), [("sample", set()), ("always", {"verifier"})])
def test_screened_cells_are_priced_only_once_the_sample_is_given_up(project, verify, roles):
    tickets(project, 200, verify="sample", tolerate="10%")
    assert project.run(script=labelling).report["status"] == "accepted"
    tickets(project, 200, verify=verify, tolerate="10%")
    assert {role for role, cost in again(project).by_role.items() if cost} == roles
    assert {request.role for request in project.server.requests} == roles
