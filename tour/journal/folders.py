"""Where runs are kept, and how a user names them. A run's folder is any folder that holds a journal."""

import os
import time
from pathlib import Path

from tour.journal.sqlite import FILE_NAME, LOCK_NAME
from tour.schema.errors import InputError, suggest

REPORTS = Path("reports")


def new_run_id() -> str:
    """The time, and a random suffix for runs that start in the same second."""
    timestamp = time.strftime("%Y%m%d-%H%M%S")
    suffix = os.urandom(2).hex()
    return f"{timestamp}-{suffix}"


def run_folders(*parents: Path) -> list[Path]:
    """The runs in `reports/` and in `parents`, each once, the latest first."""
    by_real_journal = {}
    for parent in (*parents, REPORTS):
        for folder in _runs_in(parent):
            by_real_journal[os.path.realpath(folder / FILE_NAME)] = folder
    return sorted(by_real_journal.values(), key=_last_opened, reverse=True)


def find_run(run: str | os.PathLike[str] | None) -> Path:
    """`run` is a folder or an id; by default the latest."""
    if not run:
        return _latest_run()
    for folder in (Path(run), REPORTS / run):
        if (folder / FILE_NAME).is_file():
            return folder
    known_ids = [folder.name for folder in run_folders()]
    raise InputError(f'there is no run "{run}"', suggest(str(run), known_ids))


def find_runs(names: list[str]) -> list[Path]:
    """Each name is a run or a folder of runs; with none, all the runs in `reports/`."""
    if not names:
        return run_folders()
    by_real_path = {}
    for name in names:
        folders = sorted(_runs_in(Path(name)))
        if not folders:
            folders = [find_run(name)]
        for folder in folders:
            by_real_path[folder.resolve()] = folder
    return list(by_real_path.values())


def _latest_run() -> Path:
    folders = run_folders()
    if not folders:
        raise InputError(f"there is no run in {REPORTS}/", "name its folder, or start one with `tour run task.yaml`")
    return folders[0]


def _runs_in(parent: Path) -> list[Path]:
    return [journal.parent for journal in parent.glob(f"*/{FILE_NAME}")]


def _last_opened(folder: Path) -> float:
    """When the run was last opened for writing. That touches the lock file, and reading the run does not."""
    for file in (folder / LOCK_NAME, folder / FILE_NAME):
        if file.exists():
            return file.stat().st_mtime
    return folder.stat().st_mtime
