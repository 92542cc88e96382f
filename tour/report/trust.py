"""What is known of how far a run's design and verifier can be trusted: reviews, canaries and calibrations."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from tour.engine.state import State
from tour.files.workspace import Files
from tour.journal import past
from tour.schema.text import count, distinct
from tour.verify.verifier import prompt_version


def trust_lines(state: State, snapshot: Files, folder: Path) -> Iterator[str]:
    """Reviews and calibrations are looked for in the runs beside `folder`."""
    design = state.started.task.design
    if design and design in snapshot:
        yield _design_review(design, snapshot[design].hash, folder)
    if state.canaries:
        caught = [canary for canary in state.canaries if canary.result == "caught"]
        yield f"Canaries: the verifier caught {len(caught)} of {count(len(state.canaries), 'planted fault')}."
    if state.started.kind != "calibrate":
        yield from _calibrations(_verifier_models(state), folder)


def _design_review(path: str, hash: str, folder: Path) -> str:
    latest = past.review_of(hash, folder)
    if not latest:
        return f"The design {path} has not been reviewed: there is no review of these exact bytes."
    review_folder, review = latest
    verdict = "passed a blind review" if review.get("passed") else "did not pass their blind review"
    return f"These exact bytes of the design {path} {verdict} ({review_folder.name})."


def _verifier_models(state: State) -> list[str]:
    tiers = [payer.tier for payer in state.spending.tallies if payer.role == "verifier"]
    return distinct(state.grid.verifier_of(tier).model for tier in tiers)


def _calibrations(models: list[str], folder: Path) -> Iterator[str]:
    if not models:
        return
    calibrations = [calibration for _, calibration in past.results(past.CALIBRATION_FILE, folder)]
    for model in models:
        yield f"Calibration of the verifier {model}: {_latest_calibration(model, calibrations)}."


def _latest_calibration(model: str, calibrations: list[dict[str, Any]]) -> str:
    """Only one made with this model and this prompt says anything of this run."""
    for calibration in calibrations:
        if calibration.get("model") == model and calibration.get("prompt") == prompt_version():
            return f"{calibration.get('summary')} (run {calibration.get('run_id')})"
    return "none with this prompt; tour calibrate makes one"
