"""Shares a run's result, as a Python function."""

from pathlib import Path

from tour.journal.folders import find_run
from tour.schema.paths import AnyPath
from tour.sharing.sender import Shared, share_run


def share(run: AnyPath, file: AnyPath, *, ignore_edits: bool = False, planner_text: bool = False) -> Shared:
    """Write a zip file with the report, the deliverables and the quoted passages. Raises TourError if it refuses."""
    return share_run(find_run(run), Path(file), ignore_edits=ignore_edits, planner_text=planner_text)
