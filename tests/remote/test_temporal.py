import asyncio
import shutil
import signal
import subprocess
import sys
import threading
from collections import Counter

import boto3
import pytest

from tests.project import (
    KEY,
    PRICES,
    RIGHT,
    WRONG,
    free_port,
    honest,
    is_listening,
    lot,
    require,
    until,
    using,
    working,
)
from tests.remote.cluster import Cluster
from tests.server import Say
from tour.remote.store import SharedStore
from tour.schema.errors import TourError


@pytest.fixture
def cluster(project):
    require(shutil.which("temporal"), "needs the temporal command line")
    cluster = Cluster(project.base, str(project.base / "store"))
    yield cluster
    cluster.close()


@pytest.fixture
def on_s3(cluster, monkeypatch):
    port = free_port()
    settings = {"ENDPOINT_URL": f"http://127.0.0.1:{port}", "ACCESS_KEY_ID": "dummy", "SECRET_ACCESS_KEY": "dummy"}
    for name, value in (settings | {"DEFAULT_REGION": "us-east-1", "EC2_METADATA_DISABLED": "true"}).items():
        monkeypatch.setenv(f"AWS_{name}", value)
    cluster.start([sys.executable, "-m", "moto.server", "-H", "127.0.0.1", "-p", port])
    until(lambda: is_listening(port))
    boto3.Session().client("s3").create_bucket(Bucket="runs")
    cluster.flags[-1] = "s3://runs/tour"
    return cluster


def test_killing_a_worker_the_coordinator_and_the_server_changes_no_deliverable(project, server, on_s3, sandbox):
    cluster, checked = on_s3, ["True.", {"command": "grep -q 62 log.txt"}]
    project.task(lot("a"), lot("b", needs="a"), lot("c", needs="b", criteria=checked), lot("d"), budget=3)
    reading = using(("read_file", {"path": "log.txt"}), then=RIGHT)
    plain = working(lambda r: reading(r) if r.lot != "d" else [WRONG, RIGHT][r.attempt - 1])
    local = project.run(out="local", script=plain)
    expected = Counter((each.role, each.lot, each.turn) for each in server.requests)
    server.requests.clear()
    held = {"a", "b", "c"}

    async def script(request):
        while request.role == "verifier" and request.lot in held:
            await asyncio.sleep(0.05)
        return plain(request)

    server.script = script
    workers = {f"Bearer worker-key-{n}": cluster.start_worker(ANTHROPIC_API_KEY=f"worker-key-{n}") for n in (1, 2)}
    coordinator = cluster.start(
        [sys.executable, "-m", "tour", "run", "task.yaml", "--out", project.out, *cluster.flags]
    )
    until(lambda: server.of("verifier", "d")[1:] and server.of("verifier", "d")[1].ended)
    cluster.kill(workers[until(lambda: server.of("verifier", "a"))[0].headers["authorization"]])
    held.remove("a")
    until(lambda: server.of("verifier", "b"))
    cluster.kill(coordinator)
    held.remove("b")
    coordinator = cluster.start([sys.executable, "-m", "tour", "resume", project.out, *cluster.flags])
    until(lambda: server.of("verifier", "c"))
    cluster.kill(cluster.server)
    cluster.start_server()
    held.remove("c")
    assert coordinator.wait(120) == 0

    repeated = Counter((each.role, each.lot, each.turn) for each in server.requests) - expected
    assert (
        set(repeated) <= {("verifier", "a", 0), ("verifier", "c", 0), ("verifier", "d", 0)}
        and repeated["verifier", "a", 0] == 1
    )
    assert server.bill(PRICES) <= 3 and all(KEY not in str(each.headers) for each in server.requests)
    cluster.close()
    assert b"worker-key" not in b"".join(file.read_bytes() for file in project.base.glob("temporal.db*"))
    run = project.resume()
    assert (
        run.files == local.files and run.report["unconfirmed_usd"] > 0 and project.tour("audit", project.out).code == 0
    )


def test_a_run_waits_for_a_worker_refuses_another_version_and_keeps_its_budget(project, server, cluster):
    project.task(*(lot(f"n{number}") for number in range(4)), budget=0.6)
    server.script = lambda request: Say(honest(request), usage={"output_tokens": 6000})
    with project.spawn("run", "task.yaml", "--out", project.out, *cluster.flags) as process:
        assert any("no worker is listening" in line for line in process.stderr)
        stranger = cluster.start_worker(prelude="import tour.schema.version as v; v.__version__ = '0.0.1'")
        assert "a worker has tour 0.0.1" in process.stderr.read()
    assert process.returncode == 3 and not server.requests
    cluster.kill(stranger)
    cluster.start_worker()
    run = project.resume(*cluster.flags)
    assert run.code == 4 and "verified" in run.lots.values()
    assert run.report["cost_usd"] == pytest.approx(server.bill(PRICES)) and server.bill(PRICES) <= 0.6
    assert project.resume("--budget", 9, *cluster.flags).code == 0 and len(server.requests) == 8


def test_ctrl_c_cancels_remote_attempts_and_a_lot_with_a_mount_stays_at_home(project, server, cluster, sandbox):
    project.write("vendor/x", "mounted")
    project.task(
        lot("home", criteria=["True.", {"command": "cat vendor/x"}]), lot("away", needs="home"), mount="vendor"
    )
    server.script = working(lambda request: Say(RIGHT, wait=600 * (request.lot == "away")))
    worker = cluster.start_worker(ANTHROPIC_API_KEY="worker-key")
    with project.spawn("run", "task.yaml", "--out", project.out, *cluster.flags) as process:
        until(lambda: server.of("worker", "away"))
        process.send_signal(signal.SIGINT)
        process.stderr.read()
    assert process.returncode == 130 and [KEY in str(each.headers) for each in server.of("worker")] == [True, False]
    until(lambda: b"Canceled" in subprocess.run(cluster.listing, capture_output=True).stdout)
    worker.terminate()
    assert project.resume(script=honest).code == worker.wait(20) == 0


def test_a_killed_coordinators_lease_is_neither_forgotten_nor_spent_past_a_lower_budget(project, server, cluster):
    project.task(lot("a"))
    with project.spawn("run", "task.yaml", "--out", project.out, *cluster.flags) as process:
        until(lambda: b"tour-attempt" in subprocess.run(cluster.listing, capture_output=True).stdout)
        process.kill()
    assert "--temporal" in project.resume().err
    threading.Timer(1, cluster.start_worker).start()
    assert project.resume("--budget", 0.001, *cluster.flags).code == 4 and not server.requests


def test_a_file_from_the_store_is_checked_against_its_hash(tmp_path):
    store = SharedStore(str(tmp_path))
    (tmp_path / "run/files" / (hash := store.put("run", b"true"))).write_bytes(b"false")
    with pytest.raises(TourError, match="does not match its hash"):
        store.get("run", hash)
