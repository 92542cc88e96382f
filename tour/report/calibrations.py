"""Finds the calibration of each judge of a run. One that measured another variant is never quoted."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from tour.engine.state import State
from tour.journal import past
from tour.journal.sqlite import Journal
from tour.schema.errors import TourError
from tour.schema.grid import Grid, Route
from tour.schema.variants import Reads, Variant
from tour.verify.scout import scout_version
from tour.verify.verifier import prompt_version

Json = dict[str, Any]


def calibration_lines(state: State, folder: Path) -> Iterator[str]:
    """Calibrations are looked for in the runs beside `folder`."""
    variants = _variants_used(state)
    if not variants:
        return
    # The user's decisions are no random sample, so rates on them are never quoted.
    calibrations = [(run, data) for run, data in past.results(past.CALIBRATION_FILE, folder) if "from_runs" not in data]
    has_table = any(lot.lot.columns for lot in state.lots.values())
    for variant in variants:
        subject = f"{variant.role} {variant.route.model}"
        if any(_differs_only_in_effort(variant, other) for other in variants):
            subject += f" at {variant.route.effort or 'default'} effort"
        if variant.reading == "excerpts":
            subject += " on excerpts"
        found = _latest(variant, state.grid, calibrations)
        if not found:
            found = f"none with this prompt, so its error rates are unknown. {_how_to_measure(variant, state.grid)}"
        elif has_table:
            found += ". It did not measure rulings on the cells of a table"
        yield f"Calibration of the {subject}: {found}."


def _differs_only_in_effort(one: Variant, other: Variant) -> bool:
    return (one.role, one.route.model) == (other.role, other.route.model) and one.route.effort != other.route.effort


def _variants_used(state: State) -> list[Variant]:
    variants = []
    for payer in state.spending.tallies:
        if payer.role == "screen":
            variants.append(Variant(role="screen", route=_bare(state.grid.screen_route)))
        elif payer.role == "verifier":
            route = state.grid.verifier_of(payer.tier)
            variants += [Variant(route=route, reading=reading) for reading in _readings(state, payer.tier)]
    return list({variant.name: variant for variant in variants}.values())


def _bare(route: Route) -> Route:
    return Route(model=route.model, effort=route.effort)


def _readings(state: State, tier: str) -> list[Reads]:
    """How the verifier of this tier read its sources."""
    readings: set[Reads] = set()
    for lot in state.graph.nodes.values():
        for attempt in lot.attempts:
            version = attempt.draft
            if attempt.attempt.tier == tier and version and version.verdict:
                readings.add("excerpts" if version.excerpts else "whole")
    return sorted(readings, reverse=True) or ["whole"]


def _latest(variant: Variant, grid: Grid, calibrations: list[tuple[Path, Json]]) -> str:
    for folder, calibration in calibrations:
        if _is_plain_one_of(variant, calibration, folder):
            return f"{calibration.get('summary')} (run {calibration.get('run_id')})"
        rows = calibration.get("variants")
        for row in rows if isinstance(rows, list) else []:
            if isinstance(row, dict) and _is_row_of(variant, row, grid):
                return f"{row.get('summary')} (run {calibration.get('run_id')})"
    return ""


def _is_row_of(variant: Variant, row: Json, grid: Grid) -> bool:
    wanted = {
        "role": variant.role,
        "model": variant.route.model,
        "effort": variant.route.effort,
        "reading": variant.reading,
        "prompt": prompt_version(),
    }
    if variant.reading == "excerpts":
        if not row.get("cases_in_excerpts"):  # all were read whole, so it says nothing of excerpts
            return False
        wanted |= {"scout": grid.scout_route.name_and_effort, "scout_prompt": scout_version()}
    return all(row.get(key) == value for key, value in wanted.items())


def _is_plain_one_of(variant: Variant, calibration: Json, folder: Path) -> bool:
    """One made with no flag measured the grid's verifier on whole sources. Only its journal knows the effort."""
    if (variant.role, variant.reading) != ("verifier", "whole"):
        return False
    if (calibration.get("model"), calibration.get("prompt")) != (variant.route.model, prompt_version()):
        return False
    try:
        with Journal(folder) as journal:
            return State.of(journal.events()).grid.verifier.effort == variant.route.effort
    except (TourError, OSError):
        return False


def _how_to_measure(variant: Variant, grid: Grid) -> str:
    on_what = " on cases with long sources" if variant.reading == "excerpts" else ""
    return f"To measure them, run `{_command_for(variant, grid)}`{on_what}"


def _command_for(variant: Variant, grid: Grid) -> str:
    if variant.role == "screen":
        return "tour calibrate --screen"
    command = "tour calibrate"
    if variant.route != grid.verifier:
        command += f" --verifier {variant.route.model}:{variant.route.effort or 'default'}"
    if variant.reading == "excerpts":
        command += " --reading excerpts"
    return command
