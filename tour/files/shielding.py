"""Keeps a run's folder out of the way of the project around it: out of git, and out of the project's test run.

Deliverables and drafts are a part of a project, so a test among them fails where it lies. Git, pytest and Go pass
over a folder that holds a certain file. Node's test runners know no such file, so what they would load is renamed.
"""

import re
from collections.abc import Collection
from pathlib import Path

from tour.journal.folders import REPORTS
from tour.journal.sqlite import FILE_NAME, LOCK_NAME
from tour.schema import paths

SUFFIX = ".tour.txt"
_IGNORE_FILE = ".gitignore"
_IGNORE_ALL = "# A run of tour. `git add --force` adds what you want to keep.\n*\n"
_RUN_FILES = (
    _IGNORE_FILE,
    f"{FILE_NAME}*",
    LOCK_NAME,
    "plan.yaml",
    "report.html",
    "report.json",
    "report.md",
    "deliverables",
    "drafts",
    "versions",
)
_is_run_file = paths.named_like(*_RUN_FILES)

# A conftest.py would serve too, but it would take the place of the project's in `from conftest import`.
_NO_PYTEST = "# This is no virtual environment. pytest takes it for one, and so collects no tests here.\n"
_PYTEST_MARKERS = {"pyvenv.cfg": _NO_PYTEST, "bin/activate": _NO_PYTEST}  # before 8.3, pytest looked for the second
_GO_MARKERS = {"go.mod": "// `go test ./...` passes over a folder that is a module of its own.\nmodule tour-run\n"}
_is_read_by_pytest = paths.named_like("*.py", "test*.txt")

_LOADED_BY_NODE = re.compile(
    r"""
    (?: [._-] (?:test|spec)                         # a.test.ts
      | / test (?: -[^/]* )?                        # test.js, test-a.js
      | / (?:test|__tests__|__mocks__) / .*
    ) \. [cm]? [jt] sx? $
    | /__snapshots__/ .* \.snap $
    | /package\.json $                              # Jest finds a package by its name, wherever it lies
    """,
    re.VERBOSE,
)
_SIGNS_OF_A_PROJECT = ("package.json", ".git")


def is_only_a_run(folder: Path) -> bool:
    """Whether it is a run's folder, and not one of the user's that `--out` has put a run into."""
    return _holds_a_run(folder) and (folder.parent.name == REPORTS.name or _belongs_to_the_run(folder))


def is_file_of_a_run(place: Path) -> bool:
    """Whether a run has written this file or folder among the user's own."""
    if place.name == _IGNORE_FILE or not _is_run_file(place.name):
        return False
    return _holds_a_run(place.parent)


def _holds_a_run(folder: Path) -> bool:
    return (folder / FILE_NAME).exists() and (folder / LOCK_NAME).exists()


def hide_from_git(folder: Path) -> None:
    """In a folder that holds the user's files too, only the run's are hidden."""
    if _belongs_to_the_run(folder):
        rules = _IGNORE_ALL
    else:
        rules = "".join(f"/{name}\n" for name in _RUN_FILES)
    _write_if_absent(folder / _IGNORE_FILE, rules)


def hide_from_test_runners(folder: Path, files: Collection[str]) -> None:
    """`files` are about to be put in the folder. Markers would hide the user's own tests, if it has any of theirs."""
    names = {path.rpartition("/")[2] for path in files}
    markers = {}
    if any(map(_is_read_by_pytest, names)):
        markers.update(_PYTEST_MARKERS)
    if any(name.endswith(".go") for name in names):
        markers.update(_GO_MARKERS)
    if markers and _belongs_to_the_run(folder):
        for path, text in markers.items():
            _write_if_absent(folder / path, text)


def stored_path(folder: Path, path: str) -> str:
    """Where a file such as `deliverables/a.test.ts` lies in the run's folder, or is to be written."""
    if not _LOADED_BY_NODE.search(path):
        return path
    renamed = path + SUFFIX
    for candidate in (renamed, path):  # the folder may have been moved since
        if (folder / paths.on_disk(candidate)).exists():
            return candidate
    return renamed if _is_in_a_project(folder) else path


def original_path(stored: str) -> str:
    """The path for which `stored_path` gave this one."""
    path = stored.removesuffix(SUFFIX)
    return path if _LOADED_BY_NODE.search(path) else stored


def _is_in_a_project(folder: Path) -> bool:
    place = folder.resolve()
    for candidate in (place, *place.parents):
        if any((candidate / sign).exists() for sign in _SIGNS_OF_A_PROJECT):
            return True
    return False


def _belongs_to_the_run(folder: Path) -> bool:
    ignore_file = folder / _IGNORE_FILE
    if ignore_file.is_file() and ignore_file.read_text("utf-8", errors="replace") == _IGNORE_ALL:
        return True
    return all(_is_run_file(child.name) for child in folder.iterdir())


def _write_if_absent(file: Path, text: str) -> None:
    if not file.exists() and not file.is_symlink():
        file.parent.mkdir(exist_ok=True)
        file.write_text(text, "utf-8")
