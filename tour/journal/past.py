"""What earlier runs established, read from the JSON files in their folders. A damaged file is skipped."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from tour.journal.folders import run_folders

REVIEW_FILE = "review.json"
CALIBRATION_FILE = "calibration.json"


def results(name: str, beside: Path) -> Iterator[tuple[Path, dict[str, Any]]]:
    """The folder and data of each run that has a JSON file of this name, the latest first.

    Runs are looked for in `reports/`, and next to the run folder `beside`.
    """
    for folder in run_folders(beside.absolute().parent):
        try:
            data = json.loads((folder / name).read_bytes())
        except (OSError, ValueError):
            continue
        if isinstance(data, dict):
            yield folder, data


def review_of(hash: str, beside: Path) -> tuple[Path, dict[str, Any]] | None:
    """The latest complete review of the document with this hash, and the folder of its run."""
    for folder, review in results(REVIEW_FILE, beside):
        if review.get("hash") == hash and review.get("complete"):
            return folder, review
    return None
