"""Which calls go through batches, and which of them go together."""

import asyncio

import pytest

import tour
from tests.llm.batches.scripts import assert_paid_once, direct, first, lots
from tests.project import PRICES, RIGHT, WRONG, honest, in_turn, lot, planned, using, working
from tests.server import Say, Server
from tests.tables.scripts import delays, tabling, tickets
from tour.llm.batches import packing


def test_all_the_work_is_one_round_and_all_the_verdicts_another(project, server):
    lots(project, 30)
    assert_paid_once(project.run("--batch", "--parallel", 2), server)
    assert server.batches.sizes == [30, 30]


def test_the_python_api_takes_the_flag(project, server):
    lots(project, 3)
    assert tour.run("task.yaml", out=project.out, batch=True).exit_code == 0
    assert server.batches.sizes == [3, 3]


def test_without_the_flag_nothing_is_batched(project, server):
    lots(project, 3)
    project.run()
    assert not server.batches.asked


def test_a_round_waits_for_a_slow_check(project, server):
    slow = lot("slow", criteria=["True.", {"command": "sleep 0.5"}])
    project.task(lot("quick"), slow, budget=100)
    project.run("--batch", "--no-sandbox")
    assert server.batches.sizes == [2, 2]


def test_a_lot_joins_the_round_after_its_needs(project, server):
    project.task(lot("a"), lot("b"), lot("c", needs="a"), lot("d", needs="b"), budget=100)
    project.run("--batch")
    assert server.batches.sizes == [2, 2, 2, 2]


def test_a_retry_and_a_tool_call_each_take_another_round(project, server):
    scripts = {"n0": in_turn(WRONG, RIGHT), "n1": using(("list_files", {}), then=RIGHT), "n2": honest}
    lots(project, 3)
    run = project.run("--batch", script=working(lambda request: scripts[request.lot](request)))
    assert run.code == 0
    assert server.batches.sizes == [3, 3, 2, 1]


def test_a_cut_reply_is_asked_for_again_with_more_room(project, server):
    lots(project, 1)
    project.run("--batch", script=first(Say("In May", stop="max_tokens")))
    cut, whole = server.of("worker")
    assert whole.batch != cut.batch
    assert whole.body["max_tokens"] == 2 * cut.body["max_tokens"]


def test_a_line_separator_in_a_reply_does_not_split_its_result(project):
    lots(project, 1)
    run = project.run("--batch", script=first(f"{RIGHT}\u2028It was calm."))
    assert run.files["n0.md"].decode() == f"{RIGHT}\u2028It was calm.\n"


def test_planning_is_direct(project, server):
    project.task(budget=100)
    assert project.run("--batch", script=first({"lots": [planned("a")]})).code == 0
    assert [request.role for request in direct(server)] == ["planner"]


@pytest.mark.parametrize("field", [{"writes": "notes/*"}, {"web": True}])
def test_a_lot_with_tools_of_its_own_is_direct(project, server, field):
    project.task(lot("a"), lot("b", output="b.md", **field), budget=100)
    assert project.run("--batch", "--network", "--no-sandbox").code == 0
    assert [request.lot for request in direct(server)] == ["b", "b"]


def test_the_first_five_lots_of_a_split_family_are_direct(project, server):
    tickets(project, 16, split={"rows": 2})
    assert project.run("--batch", script=tabling(delays)).code == 0
    assert [bool(request.batch) for request in server.of("worker")] == [False] * 5 + [True] * 3


def test_parallel_still_bounds_direct_calls(project, server):
    in_flight = []
    most = []

    async def script(request):
        in_flight.append(request)
        most.append(len(in_flight))
        await asyncio.sleep(0.05)
        in_flight.remove(request)
        return honest(request)

    lots(project, 6, web=True)
    assert project.run("--batch", "--network", "--parallel", 2, script=script).code == 0
    assert max(most) <= 2


def test_parallel_still_bounds_commands(project):
    log = project.base / "commands.log"
    commands = [f"echo in >>{log}; sleep 0.05; echo out >>{log}; test -f n{at}.md" for at in range(3)]
    project.task(*(lot(f"n{at}", criteria=["True.", {"command": commands[at]}]) for at in range(3)), budget=100)
    assert project.run("--batch", "--no-sandbox", "--parallel", 1).code == 0
    assert "in\nin" not in log.read_text()


def test_direct_lots_that_wait_for_money_do_not_hold_the_round_up(project, server):
    project.task(lot("a"), lot("b"), lot("c", web=True), lot("d"), budget=1.35)  # "c" reserves nearly all
    assert_paid_once(project.run("--batch", "--network", "--parallel", 1), server)


def test_a_round_with_too_many_requests_is_several_batches(project, server, monkeypatch):
    monkeypatch.setattr(packing, "MAX_REQUESTS", 2)
    lots(project, 5)
    assert_paid_once(project.run("--batch"), server)
    assert max(server.batches.sizes) == 2


def test_a_round_with_too_many_bytes_is_several_batches(project, server, monkeypatch):
    monkeypatch.setattr(packing, "MAX_BYTES", 30_000)
    lots(project, 12)
    assert_paid_once(project.run("--batch"), server)
    sizes = [sum(each.headers["content-length"] for each in batch.requests) for batch in server.batches.made.values()]
    assert 15_000 < max(sizes) <= 30_000


def test_each_server_gets_a_batch_of_its_own(project, server):
    other = Server(honest)
    try:
        project.grid(models={"small": {"base_url": other.url}})
        project.task(lot("a", tier="haiku"), lot("b", tier="opus"), budget=100)
        run = project.run("--batch")
    finally:
        other.close()
    assert [request.model for request in other.requests] == ["small"]
    assert run.report["cost_usd"] == pytest.approx(server.bill(PRICES) + other.bill(PRICES))


def test_a_replay_never_batches(project, server):
    lots(project, 2)
    project.run("--batch")
    project.tour("export", project.out, "-o", "recording.json")
    server.batches.asked.clear()
    assert project.run("--batch", "--replay", "recording.json", out=project.base / "again").code == 0
    assert not server.batches.asked
