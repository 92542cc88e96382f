"""The bubblewrap here is a script that fails with the real one's words."""

import os

import pytest

from tests.sandbox.scripts import coding

SYMPTOMS = [
    "bwrap: loopback: Failed RTM_NEWADDR: Operation not permitted",
    "bwrap: setting up uid map: Permission denied",
]


def fail_with(words, project, monkeypatch):
    program = project.base / "bin/bwrap"
    program.parent.mkdir()
    program.write_text(f"#!/bin/sh\necho '{words}' >&2\nexit 1\n")
    program.chmod(0o755)
    monkeypatch.setenv("PATH", str(program.parent), prepend=os.pathsep)


@pytest.mark.parametrize("words", SYMPTOMS)
def test_a_run_names_apparmor_and_spends_nothing(project, server, monkeypatch, words):
    coding(project)
    fail_with(words, project, monkeypatch)
    run = project.run()
    assert run.code == 3
    assert "AppArmor" in run.err
    assert "install bubblewrap" not in run.err
    assert not server.requests


def test_the_doctor_names_apparmor(project, monkeypatch):
    fail_with(SYMPTOMS[0], project, monkeypatch)
    checked = project.tour("doctor", script=lambda request: "Hello.")
    assert "AppArmor" in checked.out + checked.err


def test_another_failure_is_not_blamed_on_apparmor(project, monkeypatch):
    coding(project)
    fail_with("bwrap: Unknown option --new-session", project, monkeypatch)
    assert "AppArmor" not in project.run().err
