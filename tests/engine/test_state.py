"""The fold, fed events directly."""

import pytest

from tests.engine.history import History, make_lot, work_of
from tour.engine.state import State
from tour.schema import events
from tour.schema.errors import TourError
from tour.schema.grid import Usage


def statuses(history):
    return {id: lot.status for id, lot in history.state.lots.items()}


def call(history, name, lot="", role="worker", reserved=1.0, **ending):
    account = events.Account(role=role, lot=lot)
    history.add(events.CallStarted(call=name, account=account, model="small", reserved=reserved))
    if ending:
        history.add(events.CallEnded(call=name, **ending))


def test_a_run_that_was_never_opened_is_refused():
    with pytest.raises(TourError, match="before it began"):
        State.of([])


def test_a_call_counts_at_its_reservation_until_it_reports_its_usage():
    history = History.of_plan([make_lot("a")])
    call(history, "lost", reserved=2)
    call(history, "cut", unconfirmed=0.5, fault="cut")
    call(history, "whole", cost=0.25, usage=Usage(input=10, output=5))
    assert history.state.cost == 0.25
    assert history.state.spending.unconfirmed == 2.5
    assert history.state.spending.failed_calls == 1


def test_a_lease_is_unconfirmed_until_it_closes():
    history = History.of_plan([make_lot("a")])
    history.add(events.Leased(lease="one", amount=3, order=""))
    assert history.state.spending.unconfirmed == 3
    history.add(events.Leased(lease="one", amount=3, order="", closed=True))
    assert history.state.spending.unconfirmed == 0


def test_an_attempt_bears_the_cost_of_its_worker_and_verifier_but_not_of_a_canary():
    history = History.of_plan([make_lot("a")])
    history.start("a")
    for role, cost in [("worker", 1), ("verifier", 2), ("canary", 4)]:
        call(history, role, "a", role, cost=cost)
    assert history["a"].cost == 3


def test_time_between_two_processes_is_not_counted():
    history = History.of_plan([make_lot("a")])
    began = history.state.time
    history.add(events.Noted(text="", time=began + 10))
    history.add(history.events[1].model_copy(update={"time": began + 1000}))
    history.add(events.Noted(text="", time=began + 1005))
    assert history.state.seconds == pytest.approx(15, abs=1)


def test_finished_work_is_kept_by_itself_and_delivers_nothing():
    history = History.of_plan([make_lot("a")])
    history.start("a")
    history.add(events.WorkEnded(lot="a", work=work_of("a")))
    assert history["a"].attempts[0].draft.work == work_of("a")
    assert history.state.deliverables == {}


def test_a_resume_keeps_each_status_but_counts_no_lot_as_ended():
    history = History.of_plan([make_lot("a")])
    history.finish("a")
    history.open()
    assert history["a"].status == "verified"
    assert not history["a"].has_ended


@pytest.fixture
def with_a_gap():
    needs = {"a": [], "table": ["a"], "memo": ["table"], "strict": ["a"], "apart": []}
    history = History.of_plan([make_lot(id, needs=ids, allow_missing=id == "table") for id, ids in needs.items()])
    history.finish("a", "failed")
    history.add(events.LotEnded(lot="strict", status="blocked"))
    for id in ("table", "memo", "apart"):
        history.finish(id)
    history.open(round=2)
    return history


def test_retrying_a_lot_unblocks_those_behind_it_and_leaves_delivered_ones(with_a_gap):
    with_a_gap.start("a")
    assert with_a_gap["strict"].status == "pending"
    assert with_a_gap["table"].status == "verified"


def test_filling_a_gap_reopens_all_that_was_built_without_it(with_a_gap):
    with_a_gap.finish("a")
    assert statuses(with_a_gap) == {
        "a": "verified",
        "table": "pending",
        "memo": "pending",
        "strict": "pending",
        "apart": "verified",
    }
    assert list(with_a_gap.state.deliverables) == ["a.md", "apart.md"]


def test_members_join_the_graph_before_the_lots_that_need_their_family():
    history = History.of_plan([make_lot("rows", for_each="*"), make_lot("memo", needs=["rows"])])
    history.add(events.FamilyExpanded(lot="rows", members=[{"lot": make_lot("rows-a")}, {"lot": make_lot("rows-b")}]))
    assert list(history.state.lots) == ["rows-a", "rows-b", "memo"]


def test_a_member_that_leaves_takes_its_files_away_and_brings_its_work_back():
    history = History.of_plan([make_lot("rows", for_each="*")])
    with_it = events.FamilyExpanded(lot="rows", members=[{"lot": make_lot("rows-a")}])
    history.add(with_it)
    history.finish("rows-a")
    history.add(events.FamilyExpanded(lot="rows", members=[]))
    assert history.state.deliverables == {}
    history.add(with_it)
    assert len(history["rows-a"].attempts) == 1


def test_a_family_that_needs_a_family_has_edges_in_proportion_to_its_lots():
    first = [make_lot(f"x-{number}") for number in range(50)]
    second = [make_lot(f"y-{number}", needs=["x"]) for number in range(50)]
    groups = {"x": [lot.id for lot in first], "y": [lot.id for lot in second]}
    assert History.of_plan(first + second, groups).state.graph.edges.number_of_edges() == 150


def test_a_chain_deeper_than_pythons_stack_is_no_trouble():
    lots = [make_lot(f"n{number}", needs=[f"n{number - 1}"] if number else []) for number in range(1500)]
    history = History.of_plan(lots)
    assert len(history.state.basis_of(history["n1499"]).inputs.ancestors) == 1499
