"""Whole runs, through a real Temporal server and real workers."""

import asyncio
import signal
from collections import Counter

import pytest

from tests.project import (
    PRICES,
    RIGHT,
    WRONG,
    honest,
    in_turn,
    lot,
    planned,
    ruling,
    until,
    using,
    working,
)
from tests.remote.cluster import WORKER_KEY
from tests.remote.samples import calls_to, is_from_a_worker, leases_of, steps_on_workers
from tests.server import Say


def turns_asked(server):
    return Counter((request.role, request.lot, request.turn) for request in server.requests)


def test_killing_a_worker_the_coordinator_and_the_server_changes_no_deliverable(
    project, server, cluster, on_s3, sandbox
):
    with_command = ["True.", {"command": "grep -q 62 log.txt"}]
    project.task(lot("a"), lot("b", needs="a"), lot("c", needs="b", criteria=with_command), lot("d"), budget=3)
    reading = using(("read_file", {"path": "log.txt"}), then=RIGHT)

    def work(request):
        if request.lot != "d":
            return reading(request)
        return WRONG if request.attempt == 1 else RIGHT

    undisturbed = working(work)
    local = project.run(out="local", script=undisturbed)
    expected = turns_asked(server)
    server.requests.clear()
    held = {"a", "b", "c"}

    async def holding_verifiers(request):
        while request.role == "verifier" and request.lot in held:
            await asyncio.sleep(0.05)
        return undisturbed(request)

    def is_d_verified():
        return sum(1 for request in server.of("verifier", "d") if request.ended) >= 2

    server.script = holding_verifiers
    keys = [f"{WORKER_KEY}-1", f"{WORKER_KEY}-2"]
    workers = {f"Bearer {key}": cluster.start_worker(ANTHROPIC_API_KEY=key) for key in keys}
    coordinator = cluster.start_coordinator("run", "task.yaml", "--out", project.out)
    until(is_d_verified)

    verification = until(lambda: server.of("verifier", "a"))[0]
    cluster.kill(workers[verification.headers["authorization"]])
    held.remove("a")

    until(lambda: server.of("verifier", "b"))
    cluster.kill(coordinator)
    held.remove("b")
    coordinator = cluster.start_coordinator("resume", project.out)

    until(lambda: server.of("verifier", "c"))
    cluster.kill(cluster.server)
    cluster.start_server()
    held.remove("c")
    assert coordinator.wait(120) == 0

    repeated = turns_asked(server) - expected
    assert set(repeated) <= {("verifier", "a", 0), ("verifier", "c", 0), ("verifier", "d", 0)}
    assert repeated["verifier", "a", 0] == 1
    assert server.bill(PRICES) <= 3
    assert all(is_from_a_worker(request) for request in server.requests)

    cluster.close()
    for file in project.base.glob("temporal.db*"):
        assert WORKER_KEY.encode() not in file.read_bytes()
    run = project.resume()
    assert run.files == local.files
    assert run.report["unconfirmed_usd"] > 0
    assert project.tour("audit", project.out).code == 0


def test_a_run_waits_for_a_worker_and_stops_if_it_has_another_version(project, server, cluster):
    project.task(lot("a"))

    with project.spawn("run", "task.yaml", "--out", project.out, *cluster.flags) as process:
        assert any("no worker is listening" in line for line in process.stderr)
        stranger = cluster.start_worker(prelude="import tour.schema.version as v; v.__version__ = '0.0.1'")
        assert "a worker has tour 0.0.1" in process.stderr.read()
    assert process.returncode == 3
    assert calls_to(server) == []

    cluster.kill(stranger)
    cluster.start_worker()
    assert project.resume(*cluster.flags).code == 0


def test_a_run_keeps_its_budget_and_goes_on_with_a_larger_one(project, server, cluster):
    project.task(*(lot(f"n{number}") for number in range(4)), budget=0.6)
    cluster.start_worker()

    run = project.run(*cluster.flags, script=lambda request: Say(honest(request), usage={"output_tokens": 6000}))

    assert run.code == 4
    assert "verified" in run.lots.values()
    assert run.report["cost_usd"] == pytest.approx(server.bill(PRICES))
    assert server.bill(PRICES) <= 0.6
    assert project.resume("--budget", 9, *cluster.flags).code == 0
    assert len(server.requests) == 8


def test_a_step_that_outgrows_its_lease_goes_on_under_another(project, server, cluster):
    project.task(lot("a"))
    cluster.start_worker()
    read = ("read_file", {"path": "log.txt"})

    def long_winded(request):
        if request.turn < 2:
            return Say(tools=[read], usage={"output_tokens": 15_000})
        return RIGHT

    run = project.run(*cluster.flags, script=working(long_winded))

    assert run.code == 0
    assert steps_on_workers(run, "a") == ["work", "work", "verify"]
    assert [request.turn for request in server.of("worker")] == [0, 1, 2]


def test_ctrl_c_cancels_remote_attempts_and_a_lot_with_a_mount_stays_at_home(project, server, cluster, sandbox):
    project.write("vendor/x", "mounted")
    home = lot("home", criteria=["True.", {"command": "cat vendor/x"}])
    project.task(home, lot("away", needs="home"), mount="vendor")
    replies = {"home": RIGHT, "away": Say(RIGHT, wait=600)}
    server.script = working(lambda request: replies[request.lot])
    worker = cluster.start_worker()

    with project.spawn("run", "task.yaml", "--out", project.out, *cluster.flags) as process:
        until(lambda: server.of("worker", "away"))
        process.send_signal(signal.SIGINT)
        process.stderr.read()

    assert process.returncode == 130
    assert [is_from_a_worker(request) for request in server.of("worker")] == [False, True]
    until(lambda: "Canceled" in cluster.workflows())
    worker.terminate()
    assert project.resume(script=honest).code == 0
    assert worker.wait(20) == 0


def test_a_micro_fix_is_made_checked_and_verified_on_workers(project, server, cluster, sandbox):
    project.task(lot("a", criteria=["True.", {"command": "grep -q ferry a.md"}]))
    cluster.start_worker()
    fix = {"file": "a.md", "old": "7,777", "new": "1,250"}
    verifier = in_turn(lambda request: ruling(request, WRONG, False, micro_fix=fix), honest)

    run = project.run(*cluster.flags, script=working(in_turn(WRONG), verifier))

    assert run.code == 0
    assert run.files["a.md"].decode().strip() == RIGHT
    assert steps_on_workers(run, "a") == ["work", "check", "verify", "check", "verify"]
    assert calls_to(server) == [("worker", "a"), ("verifier", "a"), ("verifier", "a")]
    assert all(is_from_a_worker(request) for request in server.requests)
    assert project.tour("audit", project.out).code == 0


def test_only_a_step_that_calls_a_model_is_leased_money(project, cluster, sandbox):
    project.task(lot("a", script=f"echo '{RIGHT}'", criteria=["True.", {"command": "grep -q ferry a.md"}]))
    cluster.start_worker()

    run = project.run(*cluster.flags)

    has_money = {step: amount > 0 for id, step, amount in leases_of(run) if id == "a"}
    assert has_money == {"work": False, "check": False, "verify": True}


def test_a_worker_runs_an_earlier_lots_checks_on_a_later_lots_work(project, server, cluster, sandbox):
    """`edit` rewrites the file of `draft`, whose checks are a command and a comparison with the file of `facts`."""
    checks_of_draft = [
        {"text": "Gives the passenger count.", "check": "judge"},
        {"check": "command", "value": "grep -q ferry draft.md"},
        {"check": "figures_from", "value": "facts.md"},
    ]
    lots = [
        planned("facts"),
        planned("draft", needs=["facts"], criteria=checks_of_draft),
        planned("edit", needs=["draft"], output="draft.md"),
    ]
    editor = in_turn("In May the boat carried 7,777 passengers.", f"{RIGHT} Thanks.")

    def script(request):
        if request.role == "planner":
            return {"lots": lots}
        if request.lot != "edit":
            return honest(request)
        if request.role == "worker":
            return editor(request)
        return ruling(request, file="draft.md")

    project.task(review="never")
    cluster.start_worker("--no-sandbox")

    run = project.run("--yes", *cluster.flags, script=script)

    assert run.code == 0
    assert steps_on_workers(run, "edit") == ["work", "check", "work", "check", "verify"]
    complaints = server.of("worker", "edit")[1].last
    assert "draft.c2" in complaints
    assert "not in facts.md: 7,777" in complaints
    assert run.files["draft.md"].decode() == f"{RIGHT} Thanks.\n"
    assert "a worker ran commands without a sandbox" in run.read("report.md")
