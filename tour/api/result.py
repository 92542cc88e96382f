"""What a run gives back to the program that started it."""

import json
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from tour.engine.state import State
from tour.schema.errors import Status, TourError


@dataclass
class Result:
    folder: Path
    status: Status
    exit_code: int
    cost_usd: float
    state: State
    error: TourError | None = None  # what stopped the run, or kept --apply from writing

    @cached_property
    def report(self) -> dict[str, Any]:
        """The content of report.json."""
        report: dict[str, Any] = json.loads((self.folder / "report.json").read_bytes())
        return report
