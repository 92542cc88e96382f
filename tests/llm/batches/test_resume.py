"""A batch outlives the process that submitted it, and is never submitted twice."""

import signal
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.batch_server import Mishap
from tests.llm.batches.scripts import assert_paid_once, direct, lots
from tests.project import PRICES, lot, until
from tests.server import refuse
from tour.engine.state import State
from tour.journal.sqlite import Journal
from tour.llm.batches import courier

KILLS = {
    "before create": ("create", Mishap(stalls=True, is_heard=False)),
    "with the answer to create lost": ("create", Mishap(stalls=True)),
    "while polling": ("retrieve", Mishap(stalls=True)),
    "while reading results": ("results", Mishap(0.6, stalls=True)),
}


def state_of(project):
    with Journal(project.out) as journal:
        return State.of(journal.events())


def stop_at(project, point, how=signal.SIGKILL):
    """Runs a real process up to that point of its first batch. Gives its exit code and what it printed."""
    action, mishap = KILLS[point]
    project.server.batches.mishaps[action].append(mishap)
    process = project.spawn("run", "task.yaml", "--out", project.out, "--batch")
    try:
        until(lambda: project.server.batches.stalled)
        if action == "results":
            until(lambda: state_of(project).cost)
    finally:
        process.send_signal(how)
        _, printed = process.communicate(timeout=60)
    return process.returncode, printed


def leave_open(project, *, id_is_lost=False):
    """The same state as a kill leaves, without the cost of a process: a refused key stops the run."""
    mishaps = project.server.batches.mishaps
    if id_is_lost:
        mishaps["create"].append(Mishap())
    mishaps["list" if id_is_lost else "retrieve"].append(refuse(401, "authentication_error"))
    run = project.run("--batch")
    assert run.code == 3
    return run


@pytest.mark.parametrize("point", KILLS)
def test_a_resume_after_a_kill_pays_for_nothing_twice(project, server, point):
    lots(project, 6)
    stop_at(project, point)
    assert_paid_once(project.resume(), server)
    assert server.batches.sizes == [6, 6]  # so the run has remembered the flag


def test_ctrl_c_says_that_the_batch_goes_on_and_how_to_collect_it(project, server):
    lots(project, 3)
    code, printed = stop_at(project, "while polling", signal.SIGINT)
    assert code == 130
    assert "Still at the provider: a batch of 3 calls" in printed
    assert f"tour resume {project.out}" in printed
    assert_paid_once(project.resume(), server)


def test_a_run_cut_after_any_event_finishes_without_a_second_bill(project, server):
    lots(project, 2)
    project.run("--batch")
    for cut, _ in project.cuts():
        with Journal(cut) as journal:
            events = list(journal.events())
        if events[-1].type in ("batch_opened", "call_started"):  # these are one transaction
            continue
        submitted = sum(event.type == "call_started" for event in events)
        before = len(server.requests)
        run = project.tour("resume", cut)
        assert (run.code, len(server.requests) - before) == (0, 4 - submitted)


def test_what_is_still_running_is_unconfirmed(project, server):
    lots(project, 3)
    report = leave_open(project).report
    assert report["cost_usd"] == 0
    assert report["unconfirmed_usd"] >= server.bill(PRICES) > 0


def test_reservations_stand_across_a_resume(project, server):
    """The budget covers two workers' worst cases, and the open batch holds both."""
    lots(project, 3, budget=0.2)
    leave_open(project)
    server.batches.asked.clear()
    server.batches.mishaps["retrieve"] += [refuse(500, "api_error")] * 10
    project.resume()
    assert server.batches.sizes[0] == 2
    assert server.batches.asked.index("results") < server.batches.asked.index("create")


def test_a_lost_id_is_not_confused_with_the_batches_of_other_runs(project, server):
    lots(project, 3)
    server.batches.add_foreign(3)
    leave_open(project, id_is_lost=True)
    server.batches.add_foreign(3)
    server.batches.add_foreign(3, is_held=True)
    server.batches.add_foreign(4)
    assert_paid_once(project.resume(), server)


def test_a_batch_that_may_be_ours_is_waited_for_past_the_grace(project, server):
    lots(project, 3)
    leave_open(project, id_is_lost=True)
    server.batches.holds = True

    def end_after_many_polls():
        until(lambda: server.batches.asked.count("retrieve") > 15)
        server.batches.holds = False

    with ThreadPoolExecutor() as pool:
        pool.submit(end_after_many_polls)
        assert_paid_once(project.resume(), server)


def test_a_batch_that_was_never_made_is_not_held_up_by_older_or_other_sized_ones(project, server):
    lots(project, 3)
    server.batches.add_foreign(3, is_held=True, created=time.time() - 7200)
    server.batches.add_foreign(4, is_held=True)
    server.batches.add_foreign(3)
    server.batches.mishaps["create"].append(Mishap(is_heard=False))
    assert_paid_once(project.run("--batch"), server)


def test_a_batch_is_collected_even_if_its_lots_are_no_longer_asked_for(project, server):
    project.task(lot("a"), lot("b"), lot("local", script="echo 1", criteria={"min_words": 1}), verify="checks")
    server.batches.mishaps["retrieve"].append(refuse(401, "authentication_error"))
    project.run("--batch", "--no-sandbox", "--only", "a,b")
    server.batches.mishaps["retrieve"] += [refuse(500, "api_error")] * 20
    assert_paid_once(project.resume("--no-sandbox", "--only", "local"), server)


def test_going_on_without_batches_still_uses_the_open_one(project, server):
    lots(project, 3)
    leave_open(project)
    server.batches.mishaps["retrieve"] += [refuse(500, "api_error")] * 5
    assert_paid_once(project.resume("--no-batch"), server)
    assert [request.role for request in direct(server)] == ["verifier"] * 3


def test_a_batch_keeps_the_prices_of_the_grid_that_it_was_sent_under(project, server):
    lots(project, 2)
    leave_open(project)
    project.grid(models={"medium": {"input": 50, "output": 250}})
    assert_paid_once(project.resume("--routing", "routing.yaml"), server)


def test_a_resume_refuses_temporal_and_a_grid_without_batches(project, server):
    lots(project, 1)
    leave_open(project)
    project.grid(models={"judge": {"provider": "vertex"}})
    assert project.resume("--routing", "routing.yaml").code == 2
    assert project.resume("--temporal", server.url.removeprefix("http://"), "--store", project.base).code == 2


def test_a_batch_that_is_gone_is_given_up_only_when_the_user_says_so(project, server):
    lots(project, 2)
    reserved = leave_open(project).report["unconfirmed_usd"]
    server.batches.made.clear()
    refused = project.resume()
    assert (refused.code, len(server.requests)) == (3, 2)
    assert "--retry-failed" in refused.err
    run = project.resume("--retry-failed")
    assert (run.code, run.report["unconfirmed_usd"]) == (0, pytest.approx(reserved))


@pytest.mark.parametrize("id_is_lost", [False, True])
def test_a_batch_that_the_provider_has_stopped_keeping_stays_unconfirmed(project, server, monkeypatch, id_is_lost):
    lots(project, 2)
    reserved = leave_open(project, id_is_lost=id_is_lost).report["unconfirmed_usd"]
    server.batches.made.clear()
    monkeypatch.setattr(courier, "KEPT_SECONDS", 0)
    run = project.resume()
    assert (run.code, run.report["unconfirmed_usd"]) == (0, pytest.approx(reserved))
