"""Where runs are kept."""

import os
import time
from pathlib import Path

from tour.journal.sqlite import FILE_NAME, LOCK_NAME
from tour.schema.errors import InputError, suggest

REPORTS = Path("reports")


def new_run_id() -> str:
    return f"{time.strftime('%Y%m%d-%H%M%S')}-{os.urandom(2).hex()}"


def _began(folder: Path) -> float:
    """The lock file is written when a run is taken up, and by nothing that only reads it."""
    return next((file for file in (folder / LOCK_NAME, folder / FILE_NAME) if file.exists()), folder).stat().st_mtime


def run_folders(*parents: Path) -> list[Path]:
    """The runs in `reports/` and in `parents`, the latest first."""
    journals = {
        os.path.realpath(file): file for parent in (*parents, REPORTS) for file in parent.glob(f"*/{FILE_NAME}")
    }

    return sorted((journal.parent for journal in journals.values()), key=_began, reverse=True)


def find_run(run: str | os.PathLike[str] | None) -> Path:
    """`run` is a folder or an id; by default the latest."""
    if run:
        for folder in (Path(run), REPORTS / run):
            if (folder / FILE_NAME).is_file():
                return folder
        raise InputError(f'there is no run "{run}"', suggest(str(run), [folder.name for folder in run_folders()]))
    if not (folders := run_folders()):
        raise InputError(f"there is no run in {REPORTS}/", "name its folder, or start one with `tour run task.yaml`")
    return folders[0]


def find_runs(names: list[str]) -> list[Path]:
    """Each name is a run or a folder of runs; with none, all the runs in `reports/`."""
    within = {name: sorted(file.parent for file in Path(name).glob(f"*/{FILE_NAME}")) for name in names}
    found = {folder.resolve(): folder for name in names for folder in within[name] or [find_run(name)]}
    return list(found.values()) if names else run_folders()
