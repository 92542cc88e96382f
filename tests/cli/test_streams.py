"""A run whose reader or terminal goes away."""

import asyncio
import json
import os
import pty
import signal
import subprocess
import threading

import pytest

from tests.project import honest, lot, until


@pytest.fixture
def release(project, server):
    """The server answers nothing until this is set."""
    released = threading.Event()

    async def held(request):
        while not released.is_set():
            await asyncio.sleep(0.02)
        return honest(request)

    project.task(lot("a"), lot("b", needs="a"))
    server.script = held
    yield released
    released.set()


def status(project):
    return json.loads((project.out / "report.json").read_text())["status"]


def test_a_run_outlives_a_closed_pipe(project, server, release):
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    with project.spawn("run", "task.yaml", "--out", project.out, "--json", **pipes) as process:
        until(lambda: server.requests)
        process.stdout.close()
        release.set()
    assert process.returncode == 0
    assert status(project) == "verified"


def test_a_hang_up_leaves_a_report_and_a_run_that_resumes(project, server, release):
    ours, theirs = pty.openpty()
    terminal = {"stdin": theirs, "stdout": theirs, "stderr": theirs}
    with project.spawn("run", "task.yaml", "--out", project.out, "--yes", **terminal) as process:
        os.close(theirs)
        os.set_blocking(ours, False)
        until(lambda: drained(ours) and server.requests)
        os.close(ours)
        process.send_signal(signal.SIGHUP)
    assert process.returncode == 130
    assert status(project) == "interrupted"
    release.set()
    assert project.resume().code == 0


def drained(descriptor):
    try:
        while os.read(descriptor, 65_536):
            pass
    except BlockingIOError:
        pass
    return True


def test_under_nohup_a_hang_up_changes_nothing(project, server, release):
    def as_nohup():
        signal.signal(signal.SIGHUP, signal.SIG_IGN)

    with project.spawn("run", "task.yaml", "--out", project.out, preexec_fn=as_nohup) as process:
        until(lambda: server.requests)
        process.send_signal(signal.SIGHUP)
        release.set()
        process.stderr.read()
    assert process.returncode == 0
