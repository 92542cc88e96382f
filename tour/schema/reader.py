"""Reads the files that a user writes into models, so that every error names its line and is in the user's words."""

import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeVar

import yaml
from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from tour.schema.encoding import DecodedText, decode
from tour.schema.errors import InputError, Problem, suggest
from tour.schema.text import one_line
from tour.schema.yaml_parser import YamlParser

M = TypeVar("M", bound=BaseModel)
Location = tuple[str | int, ...]  # the keys and list indexes that lead to a value

MAX_BYTES = 10_000_000
_MAX_QUOTED_CHARACTERS = 60

_DUMPER = getattr(yaml, "CSafeDumper", yaml.SafeDumper)  # PyYAML may be built without its C part
_DUMP_WIDTH = 110

# What a key takes, by the type of pydantic's error.
_EXPECTED = {
    "dict_type": "keys and values",
    "model_type": "keys and values",
    "list_type": "a list",
    "string_type": "one piece of text (quote it if it holds a colon or brackets)",
    "int_parsing": "a whole number",
    "int_type": "a whole number",
    "bool_parsing": "true or false",
}
_QUOTED_CHOICE = re.compile(r"[\w-]+(?=')")  # pydantic lists the choices as "'a', 'b' or 'c'"


@dataclass
class Source:
    """Data, and the place in a file where each part of it stands."""

    name: str
    data: Any = None
    places: dict[Location, str] = field(default_factory=dict)  # each as "file:line:column"
    warnings: list[str] = field(default_factory=list)

    def where(self, *location: str | int) -> str:
        """The place of a value or, if it is not in the file, of the nearest one that would hold it."""
        while location and location not in self.places:
            location = location[:-1]
        return self.places.get(location, self.name)

    def validate(self, model: type[M]) -> M:
        """The data as a `model`. Raises InputError with all that is wrong."""
        data = {} if self.data is None else self.data
        try:
            return model.model_validate(data)
        except ValidationError as error:
            problems = [self._problem(details) for details in error.errors()]
            raise InputError.of(problems) from None

    def _problem(self, error: ErrorDetails) -> Problem:
        message, hint = explain(error)
        return Problem(message, hint, self.where(*error["loc"]))


def explain(error: ErrorDetails) -> tuple[str, str]:
    """Pydantic's error in the user's words, as a message and a hint."""
    key = _innermost_key(error["loc"])
    value = one_line(str(error["input"]), _MAX_QUOTED_CHARACTERS)
    context = error.get("ctx", {})
    match error["type"]:
        case "fault":
            return context["message"], context["hint"]
        case "value_error":
            return str(context["error"]), ""
        case "extra_forbidden":
            hint = str(error["input"])  # UserFileModel puts it in place of the value
            return f'unknown key "{error["loc"][-1]}"', hint
        case "missing" | "too_short" | "string_too_short":
            return f'"{key}" is missing or empty', ""
        case "literal_error":
            choices = _QUOTED_CHOICE.findall(context["expected"])
            return f'"{value}" is not a valid {key}', suggest(value, choices)
        case kind if kind in _EXPECTED:
            return f'"{key}" takes {_EXPECTED[kind]}, not "{value}"', ""
        case _:
            return f'"{key}" cannot be "{value}"', error["msg"].replace("Input", "it")


def _innermost_key(location: Location) -> str:
    for step in reversed(location):
        if isinstance(step, str):
            return step
    return "the file"


def read_text(path: Path) -> str:
    """The text of a file that the user named. Raises InputError if it is missing, too large or binary."""
    return _decoded(_read_bytes(path), str(path)).text


def _read_bytes(path: Path) -> bytes:
    """One byte past the limit is enough to refuse it."""
    try:
        with path.open("rb") as file:
            return file.read(MAX_BYTES + 1)
    except OSError as error:
        siblings = [str(other) for other in path.parent.glob(f"*{path.suffix}") if other != path]
        raise InputError(f"cannot read {path}: {error.strerror}", suggest(str(path), siblings)) from None


def _decoded(data: bytes, name: str) -> DecodedText:
    if len(data) > MAX_BYTES:
        raise InputError(f"{name} is larger than the limit of {MAX_BYTES // 10**6} MB")
    decoded = decode(data)
    if decoded is None:
        raise InputError(f"{name} is not a text file", "save it as plain text")
    return decoded


def read_yaml(path: Path) -> Source:
    return parse_yaml_bytes(_read_bytes(path), str(path))


def parse_yaml_bytes(data: bytes, name: str) -> Source:
    decoded = _decoded(data, name)
    source = parse_yaml(decoded.text, name)
    source.warnings += [f"{name} {note}; if that is wrong, save it as UTF-8" for note in decoded.notes]
    return source


def parse_yaml(text: str, name: str) -> Source:
    """Every scalar stays text. `name` is what errors call the file."""
    parser = YamlParser(text, name)
    data = parser.parse()
    return Source(name, data, parser.places)


def dump_yaml(data: object) -> str:
    return yaml.dump(data, Dumper=_DUMPER, allow_unicode=True, sort_keys=False, width=_DUMP_WIDTH)
