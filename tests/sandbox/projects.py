"""What makes a user's folder a real project: git, programs, and a run that only has to pass one command."""

import subprocess

from tests.project import lot
from tests.sandbox.scripts import MEND, TEST, coder, coding


def git(project, *words):
    line = ["git", "-c", "user.name=A", "-c", "user.email=a@example.com", *words]
    return subprocess.run(line, cwd=project.root, check=True, capture_output=True, text=True).stdout


def commit_all(project, message="Start"):
    git(project, "init", "--quiet")
    git(project, "add", "--all")
    git(project, "commit", "--quiet", "--message", message)


def program(file, body="exit 0"):
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(f"#!/bin/sh\n{body}\n")
    file.chmod(0o755)
    return file


def printed_by(project, script, *flags, **fields):
    """What a script lot prints in the sandbox."""
    project.task(lot("a", script=script, criteria={"min_words": 1}), **{"materials": ".", "verify": "checks"} | fields)
    run = project.run(*flags)
    assert run.code == 0, run.err
    return run.files["a.md"].decode().strip()


def mend_with(project, command, *flags, **fields):
    """Run a lot whose worker does right, and whose check is `command` before the real test."""
    coding(project, f"{command} && {TEST}", **fields)
    return project.run(*flags, script=coder(MEND))
