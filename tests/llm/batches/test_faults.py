"""What a provider can get wrong about a batch, and what the flag cannot go with."""

import asyncio
from itertools import islice

import pytest

from tests.batch_server import Mishap
from tests.llm.batches.scripts import assert_paid_once, direct, first, lots
from tests.project import KEY, PRICES, RIGHT, lot, using, working
from tests.server import Say, refuse
from tour.llm.batches import polling

UNSERVED = [Say(breaks="expired"), Say(breaks="canceled"), refuse(500, "api_error")]


@pytest.mark.parametrize("fault", UNSERVED)
def test_an_unserved_request_costs_nothing_and_uses_no_attempt(project, server, fault):
    lots(project, 1)
    run = project.run("--batch", script=first(fault, fault))
    assert_paid_once(run, server)
    assert len(run.report["lots"][0]["attempts"]) == 1


def test_each_try_has_a_custom_id_of_its_own(project, server):
    lots(project, 1)
    project.run("--batch", script=first(*UNSERVED[:2]))
    project.run("--batch", out=project.base / "again")
    names = [line["custom_id"] for batch in server.batches.made.values() for line in batch.results]
    assert len(set(names)) == len(names) == 6


def test_a_request_unserved_three_times_stops_the_run_until_a_resume(project, server):
    lots(project, 1)
    run = project.run("--batch", script=first(*UNSERVED[:2], refuse(500, "api_error", f"no {KEY}")))
    assert (run.code, len(server.requests)) == (3, 3)
    assert "api_error (500): no [key]" in run.err
    assert_paid_once(project.resume(), server)


@pytest.mark.parametrize(
    ("fault", "named"),
    [
        (refuse(400, "invalid_request_error", "Your credit balance is too low."), "no credit"),
        (refuse(404, "not_found_error"), "routing.yaml:"),
    ],
    ids=["account", "grid"],
)
def test_a_fault_that_would_only_come_again_stops_the_run_after_one_round(project, server, fault, named):
    lots(project, 2)
    run = project.run("--batch", script=lambda request: fault)
    assert (run.code, server.batches.sizes) == (3, [2])
    assert named in run.err


def test_a_reply_with_an_unknown_stop_reason_is_paid_for_and_asked_again(project, server):
    lots(project, 1)
    run = project.run("--batch", script=first(Say(RIGHT, stop="tea_break")))
    assert (run.code, len(server.of("worker"))) == (0, 2)
    assert run.report["cost_usd"] == pytest.approx(server.bill(PRICES))


@pytest.mark.parametrize("action", ["retrieve", "results"])
def test_failed_polls_are_waited_out_beyond_the_limit_on_outages(project, server, action):
    project.task(lot("a"), lot("b"), budget=100, limits={"outage_seconds": 1})
    server.batches.mishaps[action] += [Mishap(), Mishap(0.7), refuse(500, "api_error"), refuse(429, "rate_limit")] * 8
    assert_paid_once(project.run("--batch"), server)


def test_waiting_counts_against_no_limit(project, server):
    reading = working(using(("list_files", {}), then=RIGHT))

    async def slow(request):
        await asyncio.sleep(1.2 if len(server.requests) == 1 else 0)
        return reading(request)

    project.task(lot("a"), budget=100, limits={"attempt_seconds": 1, "call_seconds": 1})
    run = project.run("--batch", script=slow)
    assert (run.code, len(run.report["lots"][0]["attempts"])) == (0, 1)


def test_polls_slow_down_from_one_a_second_to_one_a_minute(monkeypatch):
    monkeypatch.undo()  # the real waits
    assert list(islice(polling.waits(), 8)) == [1, 2, 4, 8, 16, 32, 60, 60]


@pytest.mark.parametrize("mishap", [Mishap(), Mishap(0.9), Mishap(is_heard=False), refuse(502, "api_error")])
def test_a_create_without_a_clear_answer_is_looked_for_before_it_is_repeated(project, server, mishap):
    lots(project, 2)
    server.batches.mishaps["create"].append(mishap)
    assert_paid_once(project.run("--batch"), server)
    assert server.batches.asked[:2] == ["create", "list"]


@pytest.mark.parametrize("refusal", [refuse(429, "rate_limit_error"), refuse(529, "overloaded_error")])
def test_a_create_that_was_turned_away_is_repeated(project, server, refusal):
    lots(project, 2)
    server.batches.mishaps["create"].append(refusal)
    assert_paid_once(project.run("--batch"), server)
    assert server.batches.asked[:2] == ["create", "create"]


def test_a_server_without_batches_stops_the_run_and_says_how_to_go_on(project, server):
    lots(project, 2)
    server.batches.mishaps["create"].append(refuse(404, "not_found_error"))
    run = project.run("--batch")
    assert (run.code, run.report["unconfirmed_usd"]) == (3, 0)
    assert run.report["next"].endswith("--no-batch")
    assert_paid_once(project.resume("--no-batch"), server)
    assert len(direct(server)) == 4


def test_a_key_that_is_refused_while_polling_leaves_the_batch_for_a_resume(project, server):
    lots(project, 2)
    server.batches.mishaps["retrieve"].append(refuse(401, "authentication_error"))
    run = project.run("--batch")
    assert run.code == 3
    assert "cannot collect the batch msgbatch_0" in run.err
    assert_paid_once(project.resume(), server)


def test_a_request_that_the_results_leave_out_stays_unconfirmed(project, server):
    class Forgetful(dict):
        def __setitem__(self, id, batch):
            super().__setitem__(id, batch)
            if id == "msgbatch_0":
                del batch.results[0]

    server.batches.made = Forgetful()
    lots(project, 2)
    run = project.run("--batch")
    assert run.code == 0
    assert run.report["cost_usd"] < server.bill(PRICES) <= run.report["cost_usd"] + run.report["unconfirmed_usd"]


@pytest.mark.parametrize("command", ["check", "run"])
@pytest.mark.parametrize("provider", ["bedrock", "vertex", "foundry"])
def test_a_provider_without_batches_is_refused(project, command, provider):
    project.grid(models={"medium": {"provider": provider}})
    lots(project, 1)
    run = project.tour(command, "task.yaml", "--batch")
    assert run.code == 2
    assert f"medium is served by {provider}" in run.err


def test_a_planner_at_such_a_provider_is_no_obstacle(project):
    project.grid(planner={"model": "far"}, models={"far": {"input": 1, "output": 5, "provider": "bedrock"}})
    lots(project, 1)
    assert project.tour("check", "task.yaml", "--batch").code == 0


def test_temporal_is_refused(project, server):
    lots(project, 1)
    run = project.run("--batch", "--temporal", server.url.removeprefix("http://"), "--store", project.base / "store")
    assert run.code == 2
    assert "--batch cannot use --temporal" in run.err
