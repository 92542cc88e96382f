import os
import shutil
from pathlib import Path

import pytest

from tests.project import require
from tests.sandbox.projects import commit_all, mend_with, printed_by, program
from tests.sandbox.scripts import MEND, coder, coding, shell
from tour.sandbox.overlays import can_overlay

pytestmark = pytest.mark.usefixtures("sandbox")


@pytest.fixture
def overlays(project):
    if not can_overlay(project.root):
        pytest.skip("this bubblewrap has no overlays")


@pytest.fixture
def no_overlays(project, monkeypatch):
    """An older bubblewrap, which does not know the option."""
    real = require(shutil.which("bwrap"), "needs bubblewrap")
    refusing = f'case "$*" in *--overlay-src*) echo "bwrap: Unknown option" >&2; exit 1;; esac; exec {real} "$@"'
    old = program(project.base / "old/bwrap", refusing)
    monkeypatch.setenv("PATH", f"{old.parent}:{os.environ['PATH']}")


def test_a_repository_has_its_environments_mounted_beside_those_that_the_task_names(project):
    project.write("web/package.json", "{}")
    project.write(".gitignore", "version.txt\n")
    commit_all(project)
    project.write("version.txt", "1.4\n")
    project.write(".venv/pyvenv.cfg", "")
    program(project.root / ".venv/bin/py-runner", "echo $VIRTUAL_ENV")
    program(project.root / "web/node_modules/.bin/js-runner", "echo js")
    printed = printed_by(project, "py-runner; js-runner; cat version.txt", mount="version.txt")
    assert printed.split() == [f"{project.root}/.venv", "js", "1.4"]


def test_outside_a_repository_nothing_is_mounted_unasked(project):
    project.write("node_modules/a.js", "")
    assert printed_by(project, "test -e node_modules || echo none") == "none"


def test_a_glob_mounts_what_it_matches_but_no_likely_secret(project):
    project.write(".gitignore", "gen/\n")
    for name in ("gen/a.ts", "gen/b.ts", "gen/.env"):
        project.write(name, "")
    assert printed_by(project, "ls -A gen", mount="gen/*").split() == ["a.ts", "b.ts"]


@pytest.mark.parametrize(
    ("mount", "error"),
    [("vendr", "is not a file or folder"), ("*.so", "nothing in the root matches"), ("door", "only --mount door")],
)
def test_a_mount_that_cannot_be_made_is_bad_input(project, mount, error):
    os.symlink(Path.home(), "door")
    project.task(mount=mount)
    run = project.run()
    assert run.code == 2
    assert error in run.err


@pytest.mark.usefixtures("overlays")
def test_what_a_command_writes_under_a_mount_is_thrown_away(project, server):
    coding(project, writes="**", mount=["vendor", "stamp"])
    project.write("vendor/lib.txt", "first")
    project.write("stamp", "first")
    write = "echo second | tee vendor/lib.txt vendor/new.txt stamp >/dev/null && cat vendor/* stamp"
    run = project.run(script=coder(shell(write), shell("cat vendor/* stamp"), MEND))
    assert server.of("worker")[1].last.count("second") == 3
    assert "firstfirst" in server.of("worker")[2].last
    assert list(run.files) == ["maths.py"]
    assert os.listdir("vendor") == ["lib.txt"]
    assert project.read("vendor/lib.txt") == project.read("stamp") == "first"


@pytest.mark.usefixtures("no_overlays")
def test_without_overlays_a_mount_is_read_only_and_the_doctor_says_so(project):
    project.write("vendor/lib.txt", "mounted\n")
    assert printed_by(project, "cat vendor/lib.txt; touch vendor/x || echo refused", mount="vendor").split() == [
        "mounted",
        "refused",
    ]
    doctor = project.tour("doctor", script=lambda request: "ok")
    assert "mounts are read-only" in doctor.out + doctor.err
    assert doctor.code == 0


@pytest.mark.usefixtures("overlays")
def test_a_cache_outside_the_root_needs_the_flag_and_is_never_written(project):
    cache = Path.home() / ".cache/tool"
    cache.mkdir(parents=True)
    (cache / "package").write_text("")
    command = "test -f ~/.cache/tool/package && touch ~/.cache/tool/lock"
    assert mend_with(project, command).lots == {"fix": "failed"}
    assert project.resume("--mount", cache).lots == {"fix": "verified"}
    assert os.listdir(cache) == ["package"]
    assert project.tour("audit", project.out, "--mount", cache).code == 0


def test_the_flag_mounts_an_environment_that_is_a_link_out_of_the_root(project):
    program(project.base / "elsewhere/bin/runner", "echo ran")
    os.symlink(project.base / "elsewhere", ".venv")
    assert printed_by(project, "runner", "--mount", ".venv") == "ran"


@pytest.mark.parametrize(("place", "error"), [("~", "holds the root or your home"), ("/no/such", "no such file")])
def test_the_flag_refuses_what_is_no_cache(project, place, error):
    project.task()
    run = project.run("--mount", place)
    assert run.code == 2
    assert error in run.err


def test_programs_linked_from_a_bin_folder_run_and_their_neighbours_stay_hidden(project, monkeypatch):
    home = Path.home()
    (home / "bin").mkdir()
    (home / "bin/mine").symlink_to(program(home / "projects/mine/run.sh", "echo mine"))
    (home / "projects/mine/notes.txt").write_text("hidden")
    package = home / "node/lib/node_modules/tool"
    (home / "bin/tool").symlink_to(program(package / "dist/cli.sh", f"cat {package}/version"))
    (package / "version").write_text("tool-2\n")
    monkeypatch.setenv("PATH", f"{home}/bin:{os.environ['PATH']}")
    assert printed_by(project, "mine; tool; ls ~/projects/mine").split() == ["mine", "tool-2", "run.sh"]


def test_variables_are_set_and_can_extend_the_path_but_read_nothing_else(project, monkeypatch):
    monkeypatch.setenv("PRIVATE", "hidden")
    program(project.root / "scripts/hello", 'echo "$LEVEL $DEBUG $STOLEN"')
    variables = {"PATH": "$PWD/scripts:${PATH}", "LEVEL": 3, "DEBUG": True, "STOLEN": "$PRIVATE"}
    assert printed_by(project, "hello", env=variables) == "3 true $PRIVATE"


def test_variables_do_not_reach_the_program_that_makes_the_sandbox(project, monkeypatch):
    seen = project.base / "seen"
    spy = program(project.base / "spy/bwrap", f'echo "[$LD_PRELOAD]" >>{seen}; exec {shutil.which("bwrap")} "$@"')
    monkeypatch.setenv("PATH", f"{spy.parent}:{os.environ['PATH']}")
    assert printed_by(project, 'echo "$LD_PRELOAD"', env={"LD_PRELOAD": "./evil.so"}) == "./evil.so"
    assert set(seen.read_text().split()) == {"[]"}


@pytest.mark.parametrize(
    ("env", "error"), [({"A B": "1"}, "not the name of a variable"), ("FAST", "with their values")]
)
def test_bad_variables_are_bad_input(project, env, error):
    project.task(env=env)
    run = project.run()
    assert run.code == 2
    assert error in run.err


def test_the_users_trusted_certificates_are_passed_on(project, monkeypatch):
    bundle = Path.home() / "company.pem"
    bundle.write_text("a certificate")
    monkeypatch.setenv("NODE_EXTRA_CA_CERTS", str(bundle))
    assert printed_by(project, 'cat "$NODE_EXTRA_CA_CERTS"') == "a certificate"
