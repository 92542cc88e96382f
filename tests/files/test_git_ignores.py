import os
import subprocess
from pathlib import Path

import pytest

from tour.files.snapshot import MaterialPicker


@pytest.fixture(autouse=True)
def no_settings_of_this_machine(monkeypatch):
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    monkeypatch.delenv("XDG_CONFIG_HOME", raising=False)
    monkeypatch.delenv("GIT_CONFIG_GLOBAL", raising=False)


@pytest.fixture
def root(tmp_path):
    """A folder one level down in a repository."""
    root = tmp_path.resolve() / "repository/app"
    write(root / "main.py")
    write(root / "live.tfstate")
    git(root.parent, "init", "-q")
    return root


def git(folder, *words):
    subprocess.run(["git", "-C", folder, *words], check=True)


def write(file, text="x"):
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(text)
    return file


def picked(root, pattern="."):
    picker = MaterialPicker(root)
    picker.add(pattern)
    return set(picker.picked)


def rule_file(root, kind):
    if kind == "configured":
        git(root, "config", "--global", "core.excludesFile", "~/rules")
    return {
        "above": root.parent / ".gitignore",
        "exclude": root.parent / ".git/info/exclude",
        "global": Path.home() / ".config/git/ignore",
        "configured": Path.home() / "rules",
    }[kind]


every_kind_of_rule = pytest.mark.parametrize("kind", ["above", "exclude", "global", "configured"])


@every_kind_of_rule
@pytest.mark.parametrize("pattern", [".", "**", "*.*"])
def test_a_rule_from_outside_the_root_counts(root, kind, pattern):
    write(rule_file(root, kind), "*.tfstate\n")
    assert picked(root, pattern) == {"main.py"}


@every_kind_of_rule
def test_a_rule_that_ignores_the_root_does_not_count_but_the_others_do(root, kind):
    write(rule_file(root, kind), "app/\n*.tfstate\n")
    assert picked(root) == {"main.py"}


def test_a_repository_that_ignores_everything_hides_nothing_under_the_root(root):
    write(root.parent / ".gitignore", "*\n")
    assert picked(root) == {"main.py", "live.tfstate"}


def test_a_named_file_is_included(root):
    write(root.parent / ".gitignore", "*.tfstate\n")
    assert picked(root, "live.tfstate") == {"live.tfstate"}


def test_a_named_folder_is_included_without_what_other_rules_ignore(root):
    write(root.parent / ".gitignore", "build/\n*.tfstate\n")
    write(root / "build/out.txt")
    write(root / "build/old.tfstate")
    assert picked(root) == {"main.py"}
    assert picked(root, "build") == {"build/out.txt"}


def test_a_tracked_file_is_not_ignored(root):
    git(root, "add", "live.tfstate")
    write(root.parent / ".gitignore", "*.tfstate\n")
    assert "live.tfstate" in picked(root)


def test_a_link_does_not_bring_in_an_ignored_file(root):
    write(root.parent / ".gitignore", "*.tfstate\n")
    os.symlink("live.tfstate", root / "alias")
    assert picked(root) == {"main.py"}


def test_a_repository_inside_the_root_has_its_own_rules(root):
    write(root / "inner/kept.txt")
    write(root / "inner/private.txt")
    git(root / "inner", "init", "-q")
    write(root / "inner/.git/info/exclude", "private.txt\n")
    assert picked(root) == {"main.py", "live.tfstate", "inner/kept.txt"}


@pytest.mark.parametrize("name", ["a b.txt", "line\nbreak", ":(top)x", "-rf", "caf\u00e9", "cafe\u0301"])
def test_an_odd_name_is_not_taken_for_an_ignored_one(root, name):
    write(root / name)
    assert name in picked(root)


def test_no_program_that_the_repository_names_is_started(root, tmp_path):
    monitor = write(tmp_path / "monitor", f"#!/bin/sh\ntouch {tmp_path}/started\n")
    monitor.chmod(0o755)
    git(root, "add", "main.py")
    git(root, "config", "core.fsmonitor", str(monitor))
    assert "main.py" in picked(root)
    assert not (tmp_path / "started").exists()


@pytest.mark.parametrize("kind", ["above", "exclude", "global"])
def test_without_git_the_rules_are_read_all_the_same(root, monkeypatch, tmp_path, kind):
    write(rule_file(root, kind), "*.tfstate\n")
    monkeypatch.setenv("PATH", str(tmp_path / "empty"))
    assert picked(root) == {"main.py"}


def test_when_git_fails_the_rules_are_read_and_the_user_is_told(root):
    write(root.parent / ".gitignore", "*.tfstate\n")
    write(root.parent / ".git/index", "damaged")
    picker = MaterialPicker(root)
    picker.add(".")
    assert set(picker.picked) == {"main.py"}
    assert "git could not say what it ignores" in picker.warnings[0]
