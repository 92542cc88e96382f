"""Turns the flags of `tour calibrate` into the variants that it measures."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import get_args

from tour.schema.errors import InputError, Problem, suggest
from tour.schema.grid import Effort, Grid, Route
from tour.schema.variants import Reads, Variant

NO_EFFORT = "default"  # none is sent, so the model uses its own
EFFORTS = (*get_args(Effort), NO_EFFORT)


@dataclass(frozen=True)
class VariantFlags:
    verifiers: Sequence[str] = ()  # each is MODEL or MODEL:EFFORT
    readings: Sequence[Reads] = ()
    screen: bool = False


def variants_of(flags: VariantFlags, grid: Grid) -> list[Variant]:
    """Each verifier in each reading, and then the screen, which always reads whole. None if no flag was given."""
    if not flags.verifiers and not flags.readings and not flags.screen:
        return []
    variants = []
    for route in _routes(flags.verifiers, grid) or [grid.verifier]:
        for reading in flags.readings or ["whole"]:
            variant = Variant(route=route, reading=reading)
            if variant not in variants:
                variants.append(variant)
    if flags.screen:
        screen = grid.screen_route  # it may be a tier, of which only the route matters
        variants.append(Variant(role="screen", route=Route(model=screen.model, effort=screen.effort)))
    return variants


def _routes(verifiers: Sequence[str], grid: Grid) -> list[Route]:
    routes = []
    problems: list[Problem] = []
    for text in verifiers:
        try:
            routes.append(_route(text, grid))
        except InputError as error:
            problems += error.problems
    if problems:
        raise InputError.of(problems)
    return routes


def _route(text: str, grid: Grid) -> Route:
    """A model alone keeps the verifier's effort, as it would in a grid. Its name may hold a colon, as Ollama's do."""
    if text in grid.models:
        return Route(model=text, effort=grid.verifier.effort)
    where = f"--verifier {text}"
    model, _, effort = text.rpartition(":")
    effort = effort.lower()
    if model not in grid.models:
        raise _no_price(model if model and effort in EFFORTS else text, grid, where)
    if effort not in EFFORTS:
        raise InputError(f'"{effort}" is not an effort', f"choose from: {', '.join(EFFORTS)}", where)
    return Route.model_validate({"model": model, "effort": None if effort == NO_EFFORT else effort})


def _no_price(model: str, grid: Grid, where: str) -> InputError:
    hint = "give its `input` and `output` under `models` in the grid"
    suggestion = suggest(model, grid.models)
    if suggestion:
        hint += f", or {suggestion}"
    return InputError(f'the model "{model}" has no price', hint, where)
