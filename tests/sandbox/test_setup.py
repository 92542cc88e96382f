import os
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

from tests.project import lot
from tests.sandbox.projects import commit_all, mend_with, printed_by
from tests.sandbox.scripts import MEND, TEST, coder, coding, shell
from tour.sandbox.manifests import is_manifest
from tour.sandbox.overlays import can_overlay

pytestmark = pytest.mark.usefixtures("sandbox")

# A package manager: each line of the manifest becomes a file, unless the registry lacks it.
INSTALL = """mkdir -p deps && for name in $(cat requirements.txt); do
    case $name in
        unknown) echo "no package $name"; exit 1;;
        remote) echo "Temporary failure in name resolution"; exit 1;;
    esac
    touch deps/$name
done"""


def requiring(names):
    return "write_file", {"path": "requirements.txt", "content": "\n".join(names)}


@pytest.fixture
def needs_oar(project):
    project.write("requirements.txt", "hull")
    coding(project, f"test -f deps/hull && test -f deps/oar && {TEST}", writes="**", setup=INSTALL)


@pytest.mark.usefixtures("needs_oar")
def test_a_lot_can_add_a_dependency(project, server):
    run = project.run(script=coder(shell("ls deps"), requiring(["hull", "oar"]), shell("ls deps"), MEND))
    assert run.code == 0
    assert "oar" not in server.of("worker")[1].last
    assert "oar" in server.of("worker")[3].last
    assert set(run.files) == {"maths.py", "requirements.txt"}
    assert not Path("deps").exists()
    assert project.tour("audit", project.out).code == 0


@pytest.mark.usefixtures("needs_oar")
def test_a_manifest_that_breaks_the_setup_fails_the_check_but_commands_can_still_mend_it(project, server):
    run = project.run(script=coder(requiring(["unknown"]), shell("ls deps"), MEND))
    seen = server.of("worker")[2].last
    assert "no package unknown" in seen
    assert "hull" in seen
    assert run.lots == {"fix": "failed"}
    assert "`setup` failed on the changed files" in run.read("report.md")


@pytest.mark.usefixtures("needs_oar")
def test_a_setup_that_lacks_the_network_costs_no_attempt(project, server):
    project.grid(retries=2)
    run = project.run(script=coder(requiring(["remote"]), MEND))
    assert run.lots == {"fix": "unverified"}
    assert "only --network allows" in run.err
    assert len(run.report["lots"][0]["attempts"]) == 1


def test_it_runs_once_for_each_state_of_the_manifests(project):
    counter = project.base / "count"
    project.write("requirements.txt", "hull")
    lots = [lot(id, criteria={"command": f"test -f made && echo {id}"}) for id in "abc"]
    adding = lot("add", script="echo oar >> requirements.txt", writes="requirements.txt", criteria={"command": "true"})
    project.task(*lots, adding, materials=".", setup=f"echo >> {counter}; touch made", verify="checks")
    passing = coder()
    project.run("--no-sandbox", script=lambda request: "Done." if request.role == "worker" else passing(request))
    assert counter.read_text() == "\n" * 2


def test_it_starts_from_the_users_environment_and_leaves_that_as_it_was(project):
    commit_all(project)
    project.write("node_modules/old", "")
    project.write("node_modules/stale", "")
    setup = "git describe --always >built; rm node_modules/stale; touch node_modules/new; echo changed >log.txt"
    printed = printed_by(project, "ls node_modules; test -s built && head -1 log.txt", setup=setup)
    assert printed.split("\n") == ["new", "old", "Harbour log."]
    assert sorted(os.listdir("node_modules")) == ["old", "stale"]


def test_a_virtual_environment_that_it_makes_is_on_the_path_and_loads_the_copy(project):
    project.write("src/ferry.py", "SEATS = 1")
    python = Path(sys.executable).resolve()
    pointer = 'echo "$PWD/src" > "$(echo .venv/lib/*/site-packages)/ferry.pth"'
    script = "echo 'SEATS = 2' > src/ferry.py; python -c 'import ferry; print(ferry.SEATS)'"
    assert printed_by(project, script, setup=f"{python} -m venv --without-pip .venv && {pointer}") == "2"


def test_without_the_sandbox_an_editable_install_that_it_makes_is_not_trusted(project):
    packages = ".venv/lib/python3/site-packages"
    setup = f'mkdir -p .venv/bin {packages} && echo "$PWD" > {packages}/ferry.pth'
    run = mend_with(project, "true", "--no-sandbox", setup=setup)
    assert run.lots == {"fix": "unverified"}
    assert "editable install" in run.err


def test_what_it_leaves_in_the_home_folder_and_in_a_granted_cache_is_there_for_commands(project):
    cache = Path.home() / ".m2"
    cache.mkdir()
    (cache / "old").write_text("")
    if not can_overlay(cache):
        pytest.skip("this bubblewrap has no overlays")
    setup = "mkdir -p ~/.cache/tool && touch ~/.cache/tool/wheel ~/.m2/new"
    printed = printed_by(project, "ls ~/.cache/tool; ls ~/.m2", "--mount", cache, setup=setup)
    assert printed.split() == ["wheel", "new", "old"]
    assert os.listdir(cache) == ["old"]
    assert not (Path.home() / ".cache").exists()


def test_a_link_that_it_leaves_reveals_nothing(project):
    private = project.base / "private"
    (private / "bin").mkdir(parents=True)
    (private / "diary.txt").write_text("hidden")
    project.write("vendor/lib/a", "")
    setup = (
        f"ln -s {private} door; ln -s {private} ~/door; rm -r vendor; ln -s {private} vendor; ln -s {private} ~/.cache"
    )
    script = "cat door/* ~/door/* vendor/* ~/.cache/* 2>/dev/null; echo end"
    assert printed_by(project, script, setup=setup, mount="vendor") == "end"


def test_a_first_lock_file_that_a_worker_renews_is_delivered(project):
    coding(project, writes="**", setup="echo first > deps.lock")
    run = project.run(script=coder(shell("cat deps.lock"), shell("echo second > deps.lock"), MEND))
    assert run.files["deps.lock"] == b"second\n"


def test_no_environment_is_left_on_the_disk(project, monkeypatch):
    scratch = project.base / "scratch"
    scratch.mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(scratch))
    project.write("requirements.txt", "hull")
    coding(project, writes="**", setup=INSTALL)
    commit_all(project)
    held = []

    def counting(request):
        held.append(len(list(scratch.glob("*/files/deps"))))
        tools = [tool for number in range(5) for tool in (requiring([f"n{number}"]), shell("true"))]
        return coder(*tools, MEND)(request)

    assert project.run(script=counting).code == 0
    assert max(held) == 3
    assert os.listdir(scratch) == []


def test_a_real_pytest_finds_a_package_that_a_lot_adds(project):
    """The registry is a folder of the project, so nothing goes out."""
    project.write("registry/rounding.py", "def nearest(n):\n    return round(n)\n")
    project.write("requirements.txt", "")
    project.write("test_maths.py", "import maths, rounding\n\ndef test_half():\n    assert maths.half(8) == 4\n")
    setup = "mkdir -p site && for name in $(cat requirements.txt); do cp registry/$name.py site; done"
    pytest_command = f"{sys.executable} -m pytest -q -p no:cacheprovider test_maths.py"
    coding(project, pytest_command, writes=["maths.py", "requirements.txt"], setup=setup, env={"PYTHONPATH": "site"})
    assert subprocess.run(pytest_command, shell=True, capture_output=True).returncode != 0
    assert project.run("--mount", sys.prefix, script=coder(MEND, requiring(["rounding"]))).code == 0


@pytest.mark.parametrize(
    "path", ["package.json", "web/pnpm-lock.yaml", "uv.lock", "requirements/dev.txt", "ci/prepare.sh"]
)
def test_what_is_a_manifest(path):
    assert is_manifest(path, setup="sh ./ci/prepare.sh")


@pytest.mark.parametrize("path", ["src/package.py", "docs/requirements.md", "prepare.sh"])
def test_what_is_no_manifest(path):
    assert not is_manifest(path, setup="sh ./ci/prepare.sh")
