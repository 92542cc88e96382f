"""What earlier runs established."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from tour.journal.folders import run_folders

REVIEW_FILE = "review.json"
CALIBRATION_FILE = "calibration.json"


def results(name: str, beside: Path) -> Iterator[tuple[Path, dict[str, Any]]]:
    """The JSON file of that name in each run that has one, the latest first: in reports/, and beside this run."""
    for folder in run_folders(beside.absolute().parent):
        try:
            data = json.loads((folder / name).read_bytes())
        except (OSError, ValueError):
            continue
        if isinstance(data, dict):
            yield folder, data


def review_of(hash: str, beside: Path) -> tuple[Path, dict[str, Any]] | None:
    """The latest whole review of exactly these bytes."""
    reviews = results(REVIEW_FILE, beside)
    return next((found for found in reviews if found[1].get("hash") == hash and found[1].get("complete")), None)
