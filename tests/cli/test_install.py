"""tour as it is installed, away from the checkout."""

import os
import shlex
import shutil
import subprocess
import sys

import pytest

from tests.project import REPOSITORY, require

REAL_ENVIRONMENT = dict(os.environ)  # pip's own settings may be in the home folder


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_the_readmes_first_command_works_from_an_install(project, monkeypatch, source):
    require(shutil.which("git"), "needs git")
    clone, site = project.base / "clone", project.base / "site"
    shutil.copytree(REPOSITORY / "tour", clone / "tour", ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md", "LICENSE", "routing.yaml", ".gitignore"):
        shutil.copy(REPOSITORY / name, clone)

    def call(*words):
        subprocess.run(list(map(str, words)), cwd=clone, check=True, capture_output=True, env=REAL_ENVIRONMENT)

    if source == "wheel":
        call(sys.executable, "-m", "pip", "wheel", "--no-deps", ".")
    else:
        for words in (
            ["init"],
            ["add", "."],
            ["-c", "user.name=t", "-c", "user.email=t@example.com", "commit", "-m", "t"],
        ):
            call("git", *words)
    package = next(clone.glob("*.whl"), f"git+{clone.as_uri()}")
    call(sys.executable, "-m", "pip", "install", "--no-deps", "--target", site, package)
    shutil.rmtree(clone)
    (project.root / "routing.yaml").unlink()
    shutil.copytree(REPOSITORY / "tasks", "tasks")
    monkeypatch.delenv("ANTHROPIC_API_KEY")
    monkeypatch.setenv("PYTHONPATH", str(site))
    first = (REPOSITORY / "README.md").read_text("utf-8").partition(".venv/bin/tour ")[2].partition("\n")[0]
    run = subprocess.run([site / "bin/tour", *shlex.split(first)], capture_output=True, text=True)
    assert run.returncode == 0 and all(
        word in run.stderr for word in ("replay", "planted", "rejected", "3 of 3 lots verified")
    )
    where = subprocess.run([sys.executable, "-c", "import tour; print(tour.__file__)"], capture_output=True, text=True)
    assert where.stdout.startswith(str(site))
