"""What is known of how far a run's design and verifier can be trusted: reviews, canaries and calibrations."""

from collections.abc import Iterator
from pathlib import Path

from tour.engine.state import State
from tour.files.workspace import Files
from tour.journal import past
from tour.report.calibrations import calibration_lines
from tour.schema.text import count


def trust_lines(state: State, snapshot: Files, folder: Path) -> Iterator[str]:
    """Reviews and calibrations are looked for in the runs beside `folder`."""
    design = state.started.task.design
    if design and design in snapshot:
        yield _design_review(design, snapshot[design].hash, folder)
    if state.canaries:
        caught = [canary for canary in state.canaries if canary.result == "caught"]
        yield f"Canaries: the verifier caught {len(caught)} of {count(len(state.canaries), 'planted fault')}."
    if state.started.kind != "calibrate":
        yield from calibration_lines(state, folder)


def _design_review(path: str, hash: str, folder: Path) -> str:
    latest = past.review_of(hash, folder)
    if not latest:
        return f"The design {path} has not been reviewed: there is no review of these exact bytes."
    review_folder, review = latest
    verdict = "passed a blind review" if review.get("passed") else "did not pass their blind review"
    return f"These exact bytes of the design {path} {verdict} ({review_folder.name})."
