"""A lease that a killed coordinator left open is seen through and closed by a resume, and nothing is paid twice."""

import asyncio
import json
import threading

import pytest
from temporalio import activity
from temporalio.worker import Worker

from tests.journal.released_runs import FINISHED, STOPPED, restore
from tests.project import PRICES, RIGHT, honest, lot, until, using, working
from tests.remote.samples import calls_to
from tests.server import Say
from tour.engine.state import State
from tour.journal.record import dump_event
from tour.journal.sqlite import Journal
from tour.remote.protocol import ACTIVITY, QUEUE, StepWorkflow, connect
from tour.remote.store import LogEntry, SharedStore


def state_of(project):
    with Journal(project.out) as journal:
        return State.of(journal.events())


def kill_coordinator_during(role, lot_id, project, server, cluster, *flags, reply=honest):
    """Start a run and kill its coordinator while that call is in flight. The call ends when the event is set."""
    released = threading.Event()

    async def script(request):
        while (request.role, request.lot) == (role, lot_id) and not released.is_set():
            await asyncio.sleep(0.05)
        return reply(request)

    server.script = script
    cluster.start_worker()
    coordinator = cluster.start_coordinator("run", "task.yaml", "--out", project.out, *flags)
    until(lambda: server.of(role, lot_id))
    cluster.kill(coordinator)
    return released


def at_full_length(request):
    return Say(RIGHT, usage={"output_tokens": request.body["max_tokens"]})


def release_once_resumed(released, project):
    def wait_and_release():
        until(lambda: state_of(project).openings > 1)
        threading.Timer(2, released.set).start()

    threading.Thread(target=wait_and_release, daemon=True).start()


@pytest.mark.parametrize("role", ["worker", "verifier"])
def test_a_step_that_is_still_out_is_awaited_and_not_paid_twice(project, server, cluster, role):
    project.task(lot("a"))
    released = kill_coordinator_during(role, "a", project, server, cluster)
    release_once_resumed(released, project)

    run = project.resume(*cluster.flags)

    assert run.code == 0
    assert calls_to(server) == [("worker", "a"), ("verifier", "a")]
    assert run.report["cost_usd"] == pytest.approx(server.bill(PRICES))
    assert run.report["unconfirmed_usd"] == 0


def test_a_lease_that_no_step_waits_for_is_seen_through_too(project, server, cluster):
    project.task(lot("a"), lot("b", needs="a"))
    released = kill_coordinator_during("worker", "b", project, server, cluster)
    release_once_resumed(released, project)

    pilot = project.resume("--only", "a", *cluster.flags)

    assert pilot.report["cost_usd"] == pytest.approx(server.bill(PRICES))
    assert pilot.report["unconfirmed_usd"] == 0
    assert project.resume("--only", "b").code == 0
    assert len(server.of("worker", "b")) == 1


def test_lots_that_start_beside_an_open_lease_cannot_spend_its_money(project, server, cluster):
    """Each reply is as long as it may be. The budget covers the call that is out and one more, but not two."""
    project.task(*(lot(id, criteria={"min_words": 1}) for id in "abc"), verify="checks", budget=0.45)
    released = kill_coordinator_during("worker", "a", project, server, cluster, "--parallel", 1, reply=at_full_length)
    resumed = cluster.start_coordinator("resume", project.out, "--parallel", 3)

    until(lambda: state_of(project).cost)  # of another lot, while the call of "a" is still out
    released.set()

    assert resumed.wait(120) == 4
    assert len(server.requests) == 2
    assert server.bill(PRICES) <= 0.45
    run = project.resume("--budget", 5, *cluster.flags)
    assert run.code == 0
    assert sorted(calls_to(server)) == [("worker", "a"), ("worker", "b"), ("worker", "c")]
    assert run.report["cost_usd"] == pytest.approx(server.bill(PRICES))
    assert run.report["unconfirmed_usd"] == 0


def test_a_lower_budget_keeps_the_call_that_is_out_and_lets_its_step_make_no_other(project, server, cluster):
    project.task(lot("a"))
    reading = working(using(("read_file", {"path": "log.txt"}), then=RIGHT))
    released = kill_coordinator_during("worker", "a", project, server, cluster, reply=reading)
    resumed = cluster.start_coordinator("resume", project.out, "--budget", 0.01)

    state = state_of(project)
    [lease] = state.spending.leases
    until(lambda: SharedStore(cluster.store).is_closed(state.started.run_id, lease))
    released.set()

    assert resumed.wait(120) == 4
    assert len(server.requests) == 1
    run = project.resume("--budget", 5, *cluster.flags)
    assert run.code == 0
    assert [request.turn for request in server.of("worker")] == [0, 1]
    assert run.report["cost_usd"] == pytest.approx(server.bill(PRICES))


def test_a_lease_is_neither_forgotten_nor_spent_past_a_lower_budget(project, server, cluster):
    project.task(lot("a"))
    coordinator = cluster.start_coordinator("run", "task.yaml", "--out", project.out)
    until(lambda: "tour-attempt" in cluster.workflows())
    cluster.kill(coordinator)
    assert "--temporal" in project.resume().err

    threading.Timer(1, cluster.start_worker).start()
    run = project.resume("--budget", 0.001, *cluster.flags)

    assert run.code == 4
    assert calls_to(server) == []
    assert run.report["unconfirmed_usd"] == 0


# A lease of release 0.1.0, whose order is for a whole attempt

KILLED = "format-1-temporal-killed"
WHOLE = "format-1-temporal"  # the same task, run to its end


@pytest.fixture
def old_ticket(project):
    """Restores a run that was killed while lot b was out, and gives the ticket of its open lease."""
    restore(KILLED, project.out, project.root)
    state = state_of(project)
    (lease,) = state.spending.leases.values()
    run_id = state.started.run_id
    return {"version": "0.1.0", "run": run_id, "order": lease.order, "lease": lease.lease, "amount": lease.amount}


def queue(ticket, cluster):
    workflow = ["--type", "tour-attempt", "--task-queue", "tour", "--workflow-id", ticket["lease"]]
    cluster.temporal("workflow", "start", *workflow, "--input", json.dumps(ticket)).check_returncode()


def log_the_released_calls(ticket, project, store):
    """Leave in the store what a worker of 0.1.0 logged for lot b."""
    restore(WHOLE, project.base / "whole", project.root)
    with Journal(project.base / "whole") as journal:
        events = list(journal.events())
        calls = {event.call for event in events if event.type == "call_started" and event.account.lot == "b"}
        for event in events:
            if getattr(event, "call", None) not in calls:
                continue
            files = []
            if event.type == "call_ended":
                turn = journal.get(event.turn)
                header = journal.get(json.loads(turn)["header"])
                files = [store.put(ticket["run"], turn), store.put(ticket["run"], header)]
            store.append(ticket["run"], "lot/b/1", LogEntry(lease=ticket["lease"], body=dump_event(event), files=files))


async def answer_as_released(ticket, cluster):
    @activity.defn(name=ACTIVITY)
    async def answer(_ticket: dict) -> dict:
        return {"outcome": "0" * 64, "needs": 0, "error": "", "hint": ""}

    temporal = await connect(cluster.address)
    async with Worker(temporal, task_queue=QUEUE, workflows=[StepWorkflow], activities=[answer]):
        await temporal.get_workflow_handle(ticket["lease"]).result()


def test_an_old_ticket_that_workers_refuse_does_not_stop_the_run(project, server, cluster, old_ticket):
    queue(old_ticket, cluster)
    worker = cluster.start_worker()

    run = project.resume(*cluster.flags)

    assert "refuses work from version 0.1.0" in cluster.output_of(worker)
    assert run.code == 0
    assert calls_to(server) == [("worker", "b"), ("verifier", "b")]
    assert run.report["cost_usd"] == pytest.approx(STOPPED[KILLED].cost_usd + server.bill(PRICES), abs=0.00005)
    assert run.report["unconfirmed_usd"] == 0


def test_a_lease_that_temporal_never_heard_of_is_closed_without_a_ticket(project, server, cluster, old_ticket):
    cluster.start_worker()

    run = project.resume(*cluster.flags)

    assert run.code == 0
    assert calls_to(server) == [("worker", "b"), ("verifier", "b")]
    assert run.report["unconfirmed_usd"] == 0
    assert old_ticket["lease"] not in cluster.workflows()


def test_an_attempt_that_an_old_worker_finished_is_not_paid_again(project, server, cluster, store, old_ticket):
    queue(old_ticket, cluster)
    log_the_released_calls(old_ticket, project, store)
    asyncio.run(answer_as_released(old_ticket, cluster))
    cluster.start_worker()

    run = project.resume(*cluster.flags)

    assert run.code == 0
    assert calls_to(server) == []
    assert run.report["cost_usd"] == pytest.approx(FINISHED[WHOLE].cost_usd, abs=0.00005)
    assert run.report["unconfirmed_usd"] == 0
    assert project.tour("audit", project.out).code == 0
