import os
from pathlib import Path

import pytest

from tests.project import lot
from tour.sandbox.toolchain import toolchain


def make(folder, *names):
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text("x")


def shown_of(prefix, names, monkeypatch, root):
    make(prefix, "bin/tool", *names)
    monkeypatch.setenv("PATH", str(prefix / "bin"))
    places = toolchain(root, [])
    return {name for name in names if any((prefix / name).is_relative_to(place) for place in places)}


def test_the_neighbours_of_a_plain_bin_folder_stay_hidden(monkeypatch, tmp_path):
    names = [f"{folder}/other/.env" for folder in ("src", "lib", "share", "pkg", "include", "plugins", "ssl")]
    assert shown_of(Path.home() / "work", names, monkeypatch, tmp_path / "root") == set()


@pytest.mark.parametrize(
    "needed, private",
    [
        (["pyvenv.cfg", "lib/python3.12/site-packages/x.py"], ["src/app/.env"]),
        (["lib/node_modules/npm/index.js"], ["etc/npmrc", "lib/mine/notes"]),
        (["registry/index/x"], ["credentials.toml"]),
        (["pkg/tool/compile", "src/fmt/print.go"], ["notes.txt"]),
        (["pkg/mod/x"], ["src/other/.env"]),
        (["share/tool/data", "lib/libtool.so.1"], ["share/other/data"]),
    ],
    ids=["venv", "node", "cargo", "go", "gopath", "prefix"],
)
def test_an_installation_shows_its_own_parts_and_no_more(monkeypatch, tmp_path, needed, private):
    assert shown_of(Path.home() / "kit", needed + private, monkeypatch, tmp_path / "root") == set(needed)


def test_a_program_on_the_path_runs_and_cannot_read_the_project_beside_it(project, sandbox, monkeypatch):
    work = Path.home() / "work"
    make(work, "bin/greet", "src/other/.env")
    (work / "bin/greet").write_text(f"#!/bin/sh\necho hello\ncat {work}/src/other/.env 2>/dev/null || true\n")
    (work / "bin/greet").chmod(0o755)
    monkeypatch.setenv("PATH", str(work / "bin"), prepend=os.pathsep)
    project.task(lot("a", script="greet", criteria={"min_words": 1}), verify="checks")
    assert project.run().files == {"a.md": b"hello\n"}
