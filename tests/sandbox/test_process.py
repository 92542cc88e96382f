import os
import signal
import subprocess
import tempfile
import uuid
from pathlib import Path

import pytest

from tests.project import until
from tests.sandbox.scripts import MEND, coder, coding, shell

pytestmark = pytest.mark.usefixtures("sandbox")


def processes_with(word):
    command_lines = Path("/proc").glob("[0-9]*/cmdline")
    search = subprocess.run(["grep", "-ls", word, *command_lines], capture_output=True)
    return [path for path in search.stdout.split() if os.path.exists(path)]


@pytest.mark.parametrize("flags", [[], ["--no-sandbox"]])
def test_no_process_outlives_its_command(project, flags):
    coding(project, limits={"command_seconds": 1})
    mark = f"900.{uuid.uuid4().int % 10**9}"
    tools = [shell(f"sleep {mark} & setsid sleep {mark} & echo started"), shell(f"sleep {mark} & sleep {mark}"), MEND]
    assert project.run(*flags, script=coder(*tools)).code == 0
    assert "timed out after 1 seconds" in project.server.of("worker")[2].last
    until(lambda: not processes_with(mark))


@pytest.mark.parametrize("flags", [[], ["--no-sandbox"]])
def test_no_process_outlives_a_killed_tour_and_a_resume_sweeps_its_copies(project, server, monkeypatch, flags):
    coding(project)
    scratch = project.base / "tmp"
    scratch.mkdir()
    monkeypatch.setenv("TMPDIR", str(scratch))
    monkeypatch.setattr(tempfile, "tempdir", str(scratch))
    mark = f"900.{uuid.uuid4().int % 10**9}"
    server.script = coder(
        shell(f"test -e {project.base}/again || {{ setsid sleep {mark[:3]}''{mark[3:]} & sleep 900; }}")
    )
    with project.spawn("run", "task.yaml", "--out", project.out, *flags) as process:
        until(lambda: processes_with(mark))
        process.send_signal(signal.SIGKILL)
    until(lambda: not processes_with(mark))
    assert os.listdir(scratch)
    (project.base / "again").touch()
    project.resume("--no-sandbox")
    assert not os.listdir(scratch)


def test_output_keeps_its_head_and_tail_and_memory_is_capped(project, server):
    coding(project, limits={"command_memory_mb": 200})
    project.run(script=coder(shell("seq 1 500000"), shell("python3 -c 'bytearray(500_000_000)'"), shell("yes")))
    long, greedy, endless = (request.last for request in server.of("worker")[1:])
    assert "\n1\n2\n" in long
    assert long.endswith("500000")
    assert "bytes cut" in long
    assert len(long) < 20_000
    assert "MemoryError" in greedy
    assert "MB of output" in endless


@pytest.mark.parametrize(
    ("command", "status"), [("sleep 30", "failed"), ("no-such-tool -q", "unverified"), ("exit 127", "failed")]
)
def test_a_timeout_fails_but_a_missing_program_could_not_run(project, command, status):
    coding(project, command, limits={"command_seconds": 1})
    assert project.run("--no-preflight", script=coder(MEND)).lots == {"fix": status}
