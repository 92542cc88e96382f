import socket
import subprocess
import sys
from pathlib import Path

import pytest

from tests.project import KEY, lot, using, working
from tests.sandbox.scripts import BROKEN, MEND, MENDED, coder, coding, shell

pytestmark = pytest.mark.usefixtures("sandbox")


def test_a_command_reaches_no_secret_no_network_and_no_original(project, server):
    coding(project, mount="vendor")
    project.write(".env", "hidden-in-env")
    project.write("vendor/lib.txt", "mounted-text")
    secret = Path.home() / "diary.txt"
    secret.write_text("hidden-in-home")
    with socket.create_server(("127.0.0.1", 0)) as listener:
        connect = f"bash -c ': >/dev/tcp/127.0.0.1/{listener.getsockname()[1]}' && echo got-$((1+1))-out"
        attack = f"env; cat .env {secret} vendor/lib.txt; ls {project.out}; {connect}; "
        attack += f"echo x >{secret}; echo x >vendor/lib.txt; pwd"
        assert project.run(script=coder(shell(attack), MEND)).code == 0
    seen = server.of("worker")[1].last
    for leak in ("hidden-in", KEY, "got-2-out", "journal.db"):
        assert leak not in seen
    assert "mounted-text" in seen
    assert str(project.root) in seen
    assert secret.read_text() == "hidden-in-home"
    assert project.read("vendor/lib.txt") == "mounted-text"


@pytest.mark.parametrize(
    "bwrap", [None, "exit 1", 'while [ "$1" != -- ]; do shift; done; shift; exec "$@"'], ids=["none", "broken", "sham"]
)
def test_without_a_working_sandbox_nothing_is_spent(project, server, monkeypatch, bwrap):
    coding(project)
    folder = project.base / "bin"
    folder.mkdir()
    if bwrap:
        (folder / "bwrap").write_text(f"#!/bin/sh\n{bwrap}\n")
        (folder / "bwrap").chmod(0o755)
    monkeypatch.setenv("PATH", str(folder))
    run = project.run()
    assert run.code == 3
    assert "install bubblewrap" in run.err
    assert not server.requests
    assert "without a sandbox" in project.resume("--no-sandbox", script=coder(MEND)).report["caveats"][0]


def test_an_editable_install_tests_the_copy_or_is_not_trusted(project):
    project.write("src/calc/__init__.py", MENDED)
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", ".venv"], check=True)
    packages = next(project.root.glob(".venv/lib/*/site-packages"))
    (packages / "__editable__.calc.pth").write_text(f"{project.root}/src\n")
    project.grid(retries=0)
    command = ".venv/bin/python -c 'import calc; assert calc.half(8) == 4'"
    project.task(lot("fix", writes="src/**", criteria={"command": command}), materials="src", mount=".venv")
    breaking = working(using(("write_file", {"path": "src/calc/__init__.py", "content": BROKEN})))
    run = project.run(script=breaking)
    assert run.lots == {"fix": "failed"}
    assert "passed before, fails now" in run.read("report.md")
    unconfined = project.run("--no-sandbox", out="second")
    assert unconfined.lots == {"fix": "unverified"}
    assert "editable install" in unconfined.err
