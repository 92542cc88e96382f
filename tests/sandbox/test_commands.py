import os
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import uuid
from pathlib import Path

import pytest

from tests.project import KEY, RIGHT, lot, ruling, until, using, working

BROKEN, MENDED = "def half(n):\n    return n - 2\n", "def half(n):\n    return n / 2\n"
MEND = ("edit_file", {"path": "maths.py", "old": "n - 2", "new": "n / 2"})
TEST = "grep -q 'n / 2' maths.py"
pytestmark = pytest.mark.usefixtures("sandbox")


def coding(project, command="sh check.sh", writes="maths.py", **fields):
    project.write("maths.py", BROKEN)
    project.write("check.sh", TEST)
    project.grid(retries=0)
    project.task(lot("fix", writes=writes, criteria=["Halves.", {"command": command}]), **{"materials": "."} | fields)


def coder(*tools):
    return working(using(*tools), lambda request: ruling(request, "return n / 2", file="maths.py"))


def shell(command):
    return "run", {"command": command}


def processes_with(word):
    found = subprocess.run(["grep", "-ls", word, *map(str, Path("/proc").glob("[0-9]*/cmdline"))], capture_output=True)
    return [line for line in found.stdout.split() if os.path.exists(line)]


def test_a_fix_is_checked_before_and_after_and_shown_to_the_verifier_as_a_diff(project, server):
    coding(project)
    run = project.run(script=coder(MEND, shell("sh check.sh; echo exit=$?")))
    assert (run.code, project.read("maths.py")) == (0, BROKEN) and "exit=0" in server.of("worker")[-1].last
    (asked,) = server.of("verifier")
    assert "-    return n - 2" in asked.text and asked.tools == ["read_file", "list_files", "grep", "run"]
    assert "failed before, passes now" in asked.text and "failed before, passes now" in run.read("report.md")


def test_a_command_that_passed_before_is_called_a_guard(project, server):
    coding(project, "true", writes=["maths.py", "tests/**"])
    run = project.run(script=coder(MEND, ("write_file", {"path": "tests/conftest.py", "content": "x = 1\n"})))
    assert "passed before too" in run.read("report.md")
    assert "a check runs them: tests/conftest.py" in server.of("verifier")[0].text


@pytest.mark.parametrize("writes", ["maths.py", "**"])
def test_a_weakened_test_is_dropped_before_the_check(project, server, writes):
    coding(project, writes=writes, protect="check.sh")
    run = project.run(script=coder(shell("echo true > check.sh; echo '#' >> maths.py")))
    assert run.lots == {"fix": "failed"} and not server.of("verifier")
    assert run.report["lots"][0]["attempts"][0]["dropped"] == ["check.sh"]


def test_the_verifiers_commands_change_nothing(project):
    coding(project)

    def verifier(request):
        verdict = ruling(request, "return n / 2", file="maths.py")
        return using(shell("echo broken > maths.py"), then=verdict)(request)

    assert project.run(script=working(using(MEND), verifier)).files == {"maths.py": MENDED.encode()}


def test_a_command_reaches_no_secret_no_network_and_no_original(project, server):
    coding(project, mount="vendor")
    project.write(".env", "hidden-in-env")
    project.write("vendor/lib.txt", "mounted-text")
    (secret := Path.home() / "diary.txt").write_text("hidden-in-home")
    with socket.create_server(("127.0.0.1", 0)) as listener:
        connect = f"bash -c ': >/dev/tcp/127.0.0.1/{listener.getsockname()[1]}' && echo got-$((1+1))-out"
        attack = f"env; cat .env {secret} vendor/lib.txt; ls {project.out}; {connect}; "
        attack += f"echo x >{secret}; echo x >vendor/lib.txt; pwd"
        assert project.run(script=coder(shell(attack), MEND)).code == 0
    seen = server.of("worker")[1].last
    assert not [word for word in ("hidden-in", KEY, "got-2-out", "journal.db") if word in seen]
    assert "mounted-text" in seen and str(project.root) in seen
    assert (secret.read_text(), project.read("vendor/lib.txt")) == ("hidden-in-home", "mounted-text")


def test_a_link_that_a_command_leaves_is_never_followed(project):
    coding(project, writes="**")
    (outside := project.base / "outside").mkdir()
    (outside / "secret").write_text("hidden")
    tools = [
        shell(f"ln -s {outside} door; ln -s {outside}/secret key"),
        ("write_file", {"path": "door/x", "content": "x"}),
    ]
    run = project.run(script=coder(*tools, shell("true"), MEND))
    assert set(run.files) == {"maths.py", "door/x"} and os.listdir(outside) == ["secret"]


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
    (scratch := project.base / "tmp").mkdir()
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
    long, greedy, endless = (each.last for each in server.of("worker")[1:])
    assert "\n1\n2\n" in long and long.endswith("500000") and "bytes cut" in long and len(long) < 20_000
    assert "MemoryError" in greedy and "MB of output" in endless


@pytest.mark.parametrize(
    ("command", "status"), [("sleep 30", "failed"), ("no-such-tool -q", "unverified"), ("exit 127", "failed")]
)
def test_a_timeout_fails_but_a_missing_program_could_not_run(project, command, status):
    coding(project, command, limits={"command_seconds": 1})
    assert project.run(script=coder(MEND)).lots == {"fix": status}


@pytest.mark.parametrize(
    "bwrap", [None, "exit 1", 'while [ "$1" != -- ]; do shift; done; shift; exec "$@"'], ids=["none", "broken", "sham"]
)
def test_without_a_working_sandbox_nothing_is_spent(project, server, monkeypatch, bwrap):
    coding(project)
    (folder := project.base / "bin").mkdir()
    if bwrap:
        (folder / "bwrap").write_text(f"#!/bin/sh\n{bwrap}\n")
        (folder / "bwrap").chmod(0o755)
    monkeypatch.setenv("PATH", str(folder))
    run = project.run()
    assert run.code == 3 and "install bubblewrap" in run.err and not server.requests
    assert "without a sandbox" in project.resume("--no-sandbox", script=coder(MEND)).report["caveats"][0]


def test_an_editable_install_tests_the_copy_or_is_not_trusted(project):
    project.write("src/calc/__init__.py", MENDED)
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", ".venv"], check=True)
    next(project.root.glob(".venv/lib/*/site-packages")).joinpath("__editable__.calc.pth").write_text(
        f"{project.root}/src\n"
    )
    project.grid(retries=0)
    command = ".venv/bin/python -c 'import calc; assert calc.half(8) == 4'"
    project.task(lot("fix", writes="src/**", criteria={"command": command}), materials="src", mount=".venv")
    breaking = working(using(("write_file", {"path": "src/calc/__init__.py", "content": BROKEN})))
    run = project.run(script=breaking)
    assert run.lots == {"fix": "failed"} and "passed before, fails now" in run.read("report.md")
    unconfined = project.run("--no-sandbox", out="second")
    assert unconfined.lots == {"fix": "unverified"} and "editable install" in unconfined.err


def test_a_script_joins_files_with_no_worker_and_is_not_retried(project, server):
    rows = [lot(id, criteria={"min_words": 1}) for id in "ab"]
    printed = lot("printed", needs=["a", "b"], script="cat a.md b.md; echo noise >&2", criteria={"min_words": 14})
    written = lot(
        "written", needs="a", script="wc -w < a.md > n.txt; echo noise", output="n.txt", criteria={"contains": "7"}
    )
    project.task(
        *rows, printed, written, lot("bad", script="echo x; exit 3", criteria={"min_words": 1}), verify="checks"
    )
    run = project.run()
    assert (run.files["printed.md"], run.files["n.txt"]) == (f"{RIGHT}\n{RIGHT}\n".encode(), b"7\n")
    assert len(server.requests) == 2 and len(run.report["lots"][-1]["attempts"]) == 1 and "exit code 3" in run.err


def test_a_command_runs_once_on_each_distinct_tree(project):
    counter = project.base / "count"
    criteria = [{"command": f"echo >> {counter}"}]
    project.task(lot("a", criteria=criteria), lot("b", criteria=criteria), verify="checks")
    assert project.run("--no-sandbox").code == 0
    assert counter.read_text() == "\n" * 4  # untouched, with a, with b, and merged


def test_modes_deletions_binaries_and_odd_names_survive_diff_and_apply(project):
    coding(project, writes="**")
    odd = os.fsdecode(b'caf\xe9 "old".txt')
    for name, content in {"gone/x.txt": "x", odd: b"a\r\nb", "swap": "file", "keep.bin": b"\0\1"}.items():
        project.write(name, content)
    twin = shutil.copytree(project.root, project.base / "twin")
    changes = "rm -r gone swap; mkdir swap __pycache__; : >swap/empty; : >__pycache__/m.pyc; chmod +x check.sh; "
    changes += "printf '\\0\\2\\377' >>keep.bin; for f in caf*; do printf c >>\"$f\"; done; echo new >'é $(x).txt'"
    assert project.run(script=coder(MEND, shell(changes))).code == 0
    with project.spawn("diff", project.out, stdout=subprocess.PIPE, text=False) as diff:
        subprocess.run(["git", "apply"], stdin=diff.stdout, cwd=twin, check=True)
    assert project.tour("apply", project.out).code == 0

    def tree(base):
        return {
            str(f.relative_to(base)): (f.read_bytes(), os.access(f, os.X_OK)) for f in base.rglob("*") if f.is_file()
        }

    after = tree(project.root)
    assert after == tree(twin) and not (project.root / "gone").exists() and "__pycache__/m.pyc" not in after
    assert (after[odd][0], after["keep.bin"][0], after["check.sh"][1]) == (b"a\r\nbc", b"\0\1\0\2\xff", True)


def test_a_link_in_the_root_follows_its_target_and_ignored_leftovers_are_no_changes(project, server):
    coding(project, "cmp alias.py maths.py", writes="**")
    os.symlink("maths.py", "alias.py")
    project.write("sub/.gitignore", "*.o\n")
    tools = [("write_file", {"path": "alias.py", "content": ""}), MEND, shell("touch sub/a.o .coverage.1")]
    assert project.run("--apply", script=coder(*tools)).files == {"maths.py": MENDED.encode()}
    assert 'Change "maths.py" instead' in server.of("worker")[1].last and project.read("alias.py") == MENDED


def test_a_patch_applies_from_a_root_inside_a_repository(project):
    coding(project)
    subprocess.run(["git", "init", "-q", project.base], check=True)
    project.run(script=coder(MEND))
    subprocess.run(["git", "apply"], input=project.tour("diff", project.out).out, text=True, check=True)
    assert project.read("maths.py") == MENDED
