"""Finds the user's grid, lays it over the packaged one, and checks the result."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from tour.schema.addresses import on_private_network
from tour.schema.errors import InputError, Problem, require_extra, suggest
from tour.schema.fields import Data
from tour.schema.grid import PLANNER_TIER, Grid
from tour.schema.reader import Location, Source, parse_yaml, read_text, read_yaml

FILE_NAME = "routing.yaml"
_PROVIDER_MODULES = {"bedrock": "botocore", "vertex": "google.auth"}


class Routing(Data):
    grid: Grid
    lines: dict[str, list[str]]  # for each model, the lines that name it
    file: str = ""


def packaged_grid() -> str:
    in_wheel, in_checkout = (folder / FILE_NAME for folder in Path(__file__).parents[1:3])
    return read_text(in_wheel if in_wheel.exists() else in_checkout)


def find_grid(task_folder: Path) -> Path | None:
    return next((file for file in (task_folder / FILE_NAME, Path(FILE_NAME)) if file.is_file()), None)


def grid_source(file: Path | None) -> Source:
    source = parse_yaml(packaged_grid(), f"packaged {FILE_NAME}")
    if file and (own := read_yaml(file)).data is not None:
        if not isinstance(own.data, dict):
            raise InputError("a grid is made of keys and values", "`tour init` writes an example", own.where())
        source.data = _lay_over(source.data, own.data, (), source, own)
    return source


def _lay_over(under: Any, over: Any, location: Location, source: Source, own: Source) -> Any:
    if isinstance(under, dict) and isinstance(over, dict):
        given = {key: value for key, value in over.items() if value is not None or key not in under}
        source.places[location] = own.where(*location)
        return under | {key: _lay_over(under.get(key), given[key], (*location, key), source, own) for key in given}
    depth = len(location)
    source.places = {place: where for place, where in source.places.items() if place[:depth] != location}
    source.places |= {place: where for place, where in own.places.items() if place[:depth] == location}
    source.places.setdefault(location, own.where(*location))
    return over


def load_routing(file: Path | None, *, consented: bool, local_only: bool = False) -> Routing:
    """`consented` says that the user passed `file` with --routing."""
    source = grid_source(file)
    grid = source.validate(Grid)
    if problems := list(_problems(grid, source)) or list(_unsafe(grid, source, file, consented, local_only)):
        raise InputError.of(problems)
    lines: dict[str, list[str]] = {}
    for location, route in grid.routes():
        lines.setdefault(route.model, []).append(source.where(*location, "model"))
    for model in grid.used_models().values():
        if model.provider in _PROVIDER_MODULES:
            require_extra(model.provider, _PROVIDER_MODULES[model.provider])
    return Routing(grid=grid, lines=lines, file=str(file or ""))


def _problems(grid: Grid, source: Source) -> Iterator[Problem]:
    names = grid.tier_names
    for index, name in enumerate(names):
        if name in names[:index] or name == PLANNER_TIER:
            yield Problem(f'the tier name "{name}" is taken', "", source.where("tiers", index, "name"))
    if grid.default not in names:
        hint = f"set `default` to one of: {', '.join(names)}"
        yield Problem(f'the default tier "{grid.default}" is not in `tiers`', hint, source.where("default"))
    for location, route in grid.routes():
        if route.model not in grid.models:
            hint = f"give its `input` and `output` under `models`, or {suggest(route.model, grid.models)}"
            yield Problem(f'the model "{route.model}" has no price', hint, source.where(*location, "model"))


def _unsafe(grid: Grid, source: Source, file: Path | None, consented: bool, local_only: bool) -> Iterator[Problem]:
    for name, model in grid.used_models().items():
        if model.needs_consent and not consented:
            key = "api_key_env" if model.api_key_env else "base_url"
            message = f'the {key} of "{name}" could send your files or a secret elsewhere, and needs your consent'
            yield Problem(message, f"if you trust this grid, pass --routing {file}", source.where("models", name, key))
        elif local_only and not (model.base_url and on_private_network(model.base_url)):
            place = next(location for location, route in grid.routes() if route.model == name)
            message = f'the task is local_only, but "{name}" has no base_url on this machine or a private network'
            yield Problem(message, "route every role to your own server", source.where(*place, "model"))
