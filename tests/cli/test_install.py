"""tour as it is installed, away from the checkout."""

import os
import re
import shlex
import shutil
import subprocess
import sys

import pytest

from tests.project import REPOSITORY, require

REAL_ENVIRONMENT = dict(os.environ)  # pip's own settings may be in the home folder


def call(folder, *words):
    command = [str(word) for word in words]
    subprocess.run(command, cwd=folder, check=True, capture_output=True, env=REAL_ENVIRONMENT)


def copy_sources(clone):
    shutil.copytree(REPOSITORY / "tour", clone / "tour", ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md", "LICENSE", "routing.yaml", ".gitignore"):
        shutil.copy(REPOSITORY / name, clone)


def as_wheel(clone):
    call(clone, sys.executable, "-m", "pip", "wheel", "--no-deps", ".")
    return next(clone.glob("*.whl"))


def as_git_url(clone):
    call(clone, "git", "init")
    call(clone, "git", "add", ".")
    call(clone, "git", "-c", "user.name=t", "-c", "user.email=t@example.com", "commit", "-m", "t")
    return f"git+{clone.as_uri()}"


def files_in(folder):
    return sorted(file.relative_to(folder) for file in folder.rglob("*.py"))


def first_arguments_in_readme():
    readme = (REPOSITORY / "README.md").read_text("utf-8")
    return shlex.split(re.search(r"\.venv/bin/tour (.*)", readme)[1])


@pytest.mark.parametrize("package", [as_wheel, as_git_url], ids=["wheel", "git"])
def test_the_readmes_first_command_works_from_an_install(project, monkeypatch, package):
    require(shutil.which("git"), "needs git")
    clone = project.base / "clone"
    site = project.base / "site"
    copy_sources(clone)
    call(clone, sys.executable, "-m", "pip", "install", "--no-deps", "--target", site, package(clone))
    shutil.rmtree(clone)

    monkeypatch.delenv("ANTHROPIC_API_KEY")
    monkeypatch.setenv("PYTHONPATH", str(site))
    run = subprocess.run([site / "bin/tour", *first_arguments_in_readme()], capture_output=True, text=True)
    assert run.returncode == 0
    for words in ("replay", "planted", "rejected", "12 of 12 lots verified"):
        assert words in run.stderr

    subprocess.run([site / "bin/tour", "init", "--example", "fix", "fix"], check=True, capture_output=True)
    assert files_in(project.root / "fix/rentals") == files_in(REPOSITORY / "tour/examples/fix/rentals")

    where = subprocess.run([sys.executable, "-c", "import tour; print(tour.__file__)"], capture_output=True, text=True)
    assert where.stdout.startswith(str(site))
