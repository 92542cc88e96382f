"""Finds the user's grid, lays it over the packaged one, and checks the result.

A grid that could send files or a secret off this machine is accepted only from `--routing`.
"""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from tour.schema.addresses import on_private_network
from tour.schema.errors import InputError, Problem, require_extra, suggest
from tour.schema.fields import Data
from tour.schema.grid import PLANNER_TIER, Grid, Model
from tour.schema.reader import Location, Source, parse_yaml, read_text, read_yaml

FILE_NAME = "routing.yaml"
# The module that shows whether a provider's extra is installed.
_PROVIDER_MODULES = {"bedrock": "botocore", "vertex": "google.auth"}


class Routing(Data):
    """The grid in effect, and where it came from."""

    grid: Grid
    lines: dict[str, list[str]]  # for each model, the lines that name it
    file: str = ""  # the user's grid, if there is one


def packaged_grid() -> str:
    package = Path(__file__).parents[1]
    if (package / FILE_NAME).exists():
        return read_text(package / FILE_NAME)
    return read_text(package.parent / FILE_NAME)  # in a checkout, it is beside the package


def find_grid(task_folder: Path) -> Path | None:
    """The grid beside the task, or else the one in the current folder."""
    for file in (task_folder / FILE_NAME, Path(FILE_NAME)):
        if file.is_file():
            return file
    return None


def grid_source(file: Path | None) -> Source:
    """The packaged grid with `file` laid over it. Each value keeps its place in the file that it came from."""
    merged = parse_yaml(packaged_grid(), f"packaged {FILE_NAME}")
    if file is None:
        return merged
    own = read_yaml(file)
    if own.data is None:
        return merged
    if not isinstance(own.data, dict):
        raise InputError("a grid is made of keys and values", "`tour init` writes an example", own.where())
    merged.data = _lay_over(merged.data, own.data, (), merged, own)
    return merged


def _lay_over(default: Any, override: Any, location: Location, merged: Source, own: Source) -> Any:
    """Mappings are merged key by key; anything else is replaced whole. The places in `merged` follow suit."""
    if not isinstance(default, dict) or not isinstance(override, dict):
        _replace_places(location, merged, own)
        return override

    merged.places[location] = own.where(*location)
    mapping = dict(default)
    for key, value in override.items():
        if value is None and key in default:
            continue  # an empty key keeps its default
        mapping[key] = _lay_over(default.get(key), value, (*location, key), merged, own)
    return mapping


def _replace_places(location: Location, merged: Source, own: Source) -> None:
    """Make all that is at or under `location` point into the user's file."""

    def is_replaced(other: Location) -> bool:
        return other[: len(location)] == location

    kept = {other: place for other, place in merged.places.items() if not is_replaced(other)}
    added = {other: place for other, place in own.places.items() if is_replaced(other)}
    merged.places = kept | added
    merged.places.setdefault(location, own.where(*location))


def load_routing(file: Path | None, *, consented: bool, local_only: bool = False) -> Routing:
    """`consented` says that the user passed `file` with --routing."""
    source = grid_source(file)
    grid = source.validate(Grid)
    problems = [*_tier_problems(grid, source), *_unpriced_models(grid, source)]
    if problems:
        raise InputError.of(problems)

    lines = _lines_by_model(grid, source)
    models = grid.used_models()
    for name, model in models.items():
        if model.needs_consent and not consented:
            problems.append(_lacks_consent(name, model, source, file))
        elif local_only and not _is_local(model):
            problems.append(_not_local(name, where=lines[name][0]))
    if problems:
        raise InputError.of(problems)

    for model in models.values():
        _require_provider(model)
    return Routing(grid=grid, lines=lines, file=str(file or ""))


def check_usable(name: str, routing: Routing, *, consented: bool, local_only: bool = False) -> None:
    """For a model that a flag names. No role may use it, in which case `load_routing` has not looked at it."""
    model = routing.grid.models[name]
    if model.needs_consent and not consented:
        file = Path(routing.file)
        raise InputError.of([_lacks_consent(name, model, grid_source(file), file)])
    if local_only and not _is_local(model):
        raise InputError.of([_not_local(name, where="")])
    _require_provider(model)


def _require_provider(model: Model) -> None:
    if model.provider in _PROVIDER_MODULES:
        require_extra(model.provider, _PROVIDER_MODULES[model.provider])


def _tier_problems(grid: Grid, source: Source) -> Iterator[Problem]:
    names = grid.tier_names
    for index, name in enumerate(names):
        if name in names[:index] or name == PLANNER_TIER:
            yield Problem(f'the tier name "{name}" is taken', where=source.where("tiers", index, "name"))
    if grid.default not in names:
        hint = f"set `default` to one of: {', '.join(names)}"
        yield Problem(f'the default tier "{grid.default}" is not in `tiers`', hint, source.where("default"))


def _unpriced_models(grid: Grid, source: Source) -> Iterator[Problem]:
    for location, route in grid.routes():
        if route.model not in grid.models:
            hint = "give its `input` and `output` under `models`"
            suggestion = suggest(route.model, grid.models)
            if suggestion:
                hint += f", or {suggestion}"
            yield Problem(f'the model "{route.model}" has no price', hint, source.where(*location, "model"))


def _lines_by_model(grid: Grid, source: Source) -> dict[str, list[str]]:
    lines: dict[str, list[str]] = {}
    for location, route in grid.routes():
        lines.setdefault(route.model, []).append(source.where(*location, "model"))
    return lines


def _is_local(model: Model) -> bool:
    return bool(model.base_url) and on_private_network(model.base_url)


def _lacks_consent(name: str, model: Model, source: Source, file: Path | None) -> Problem:
    key = "api_key_env" if model.api_key_env else "base_url"
    message = f'the {key} of "{name}" could send your files or a secret elsewhere, and needs your consent'
    return Problem(message, f"if you trust this grid, pass --routing {file}", source.where("models", name, key))


def _not_local(name: str, where: str) -> Problem:
    message = f'the task is local_only, but "{name}" has no base_url on this machine or a private network'
    return Problem(message, "route every role to your own server", where)
