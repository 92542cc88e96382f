"""The scout's step, and one verification for several lots, are taken by workers as they would be here."""

import asyncio
import threading

import pytest

from tests.project import PRICES, until
from tests.remote.samples import calls_to, is_from_a_worker, leases_of, steps_on_workers
from tests.tables.scripts import asked, items_in
from tests.tables.test_pools import registers, scouted
from tests.verify.test_excerpts import CORRECTION, TIDES, long_log, scouting


def test_what_a_scout_finds_on_a_worker_reaches_the_verifier(project, server, cluster):
    long_log(project)
    cluster.start_worker()

    run = project.run(*cluster.flags, script=scouting(CORRECTION))

    assert run.code == 0
    assert steps_on_workers(run, "a") == ["work", "scout", "verify"]
    assert all(is_from_a_worker(request) for request in server.requests)
    [verifier] = server.of("verifier")
    assert CORRECTION in verifier.text
    assert TIDES[400] not in verifier.text
    assert run.report["cost_usd"] == pytest.approx(server.bill(PRICES))


def test_a_pooled_verification_on_a_worker_is_the_one_that_would_be_made_here(project, server, cluster):
    def is_wrong_at_first(request, item, column):
        return item == "boats/b01.txt" and len(items_in(request)) > 1

    registers(project, 3)
    local = project.run(out="local", script=scouted(is_wrong_at_first))
    prompts = [request.text for request in server.of("verifier")]
    server.requests.clear()
    cluster.start_worker()

    run = project.run(*cluster.flags)

    assert (run.code, run.lots, run.files) == (local.code, local.lots, local.files)
    assert len(asked(server, "verifier")[0]) == 3
    assert [request.text for request in server.of("verifier")] == prompts
    assert all(is_from_a_worker(request) for request in server.requests)
    costs = [attempt["cost_usd"] for lot in run.report["lots"] for attempt in lot["attempts"]]
    assert sum(costs) == pytest.approx(server.bill(PRICES))
    assert project.tour("audit", project.out).code == 0


@pytest.mark.parametrize("role", ["scout", "verifier"])
def test_neither_is_paid_twice_if_the_coordinator_is_killed_while_it_is_out(project, server, cluster, role):
    registers(project, 2)
    released = threading.Event()

    async def holding(request):
        while request.role == role and not released.is_set():
            await asyncio.sleep(0.05)
        return scouted()(request)

    server.script = holding
    cluster.start_worker()
    coordinator = cluster.start_coordinator("run", "task.yaml", "--out", project.out)
    until(lambda: server.of(role))
    cluster.kill(coordinator)
    released.set()

    run = project.resume(*cluster.flags)

    assert run.code == 0
    assert sorted(role for role, _ in calls_to(server)) == ["scout", "scout", "verifier", "worker", "worker"]
    assert {step for _, step, _ in leases_of(run)} == {"work", "scout", "verify"}
    assert run.report["cost_usd"] == pytest.approx(server.bill(PRICES))
    assert run.report["unconfirmed_usd"] == 0
