"""Reads YAML with every scalar as text and every position kept, so that an error can name its line."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeVar

import yaml
from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from tour.schema.encoding import decode
from tour.schema.errors import InputError, Problem, suggest
from tour.schema.text import one_line

M = TypeVar("M", bound=BaseModel)
Location = tuple[str | int, ...]

MAX_BYTES = 10_000_000
MAX_VALUES = 1_000_000
MAX_DEPTH = 40
_LOADER = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
_ALWAYS_TEXT = {"id", "goal", "mission", "text", "contains", "lacks", "matches"}
_EXPECTED = {
    "dict_type": "keys and values",
    "model_type": "keys and values",
    "list_type": "a list",
    "string_type": "one piece of text (quote it if it holds a colon or brackets)",
    "int_parsing": "a whole number",
    "int_type": "a whole number",
    "bool_parsing": "true or false",
}


@dataclass
class Source:
    """Data, and the place in a file where each part of it stands."""

    name: str
    data: Any = None
    places: dict[Location, str] = field(default_factory=dict)

    def where(self, *location: str | int) -> str:
        while location and location not in self.places:
            location = location[:-1]
        return self.places.get(location, self.name)

    def validate(self, model: type[M]) -> M:
        try:
            return model.model_validate({} if self.data is None else self.data)
        except ValidationError as error:
            raise InputError.of(self._problem(details) for details in error.errors()) from None

    def _problem(self, error: ErrorDetails) -> Problem:
        message, hint = explain(error)
        return Problem(message, hint, self.where(*error["loc"]))


def explain(error: ErrorDetails) -> tuple[str, str]:
    """Pydantic's error in the user's words, with a hint."""
    key = next((part for part in reversed(error["loc"]) if isinstance(part, str)), "the file")
    context, given = error.get("ctx", {}), one_line(str(error["input"]), 60)
    match error["type"]:
        case "fault":
            return context["message"], context["hint"]
        case "value_error":
            return str(context["error"]), ""
        case "extra_forbidden":
            return f'unknown key "{error["loc"][-1]}"', str(error["input"])
        case "missing" | "too_short" | "string_too_short":
            return f'"{key}" is missing or empty', ""
        case "literal_error":
            return f'"{given}" is not a valid {key}', suggest(given, re.findall(r"[\w-]+(?=')", context["expected"]))
        case kind if kind in _EXPECTED:
            return f'"{key}" takes {_EXPECTED[kind]}, not "{given}"', ""
    return f'"{key}" cannot be "{given}"', error["msg"].replace("Input", "it")


def read_text(path: Path) -> str:
    """A file that the user named on the command line."""
    try:
        with path.open("rb") as file:
            data = file.read(MAX_BYTES + 1)
    except OSError as error:
        siblings = [str(other) for other in path.parent.glob(f"*{path.suffix}") if other != path]
        raise InputError(f"cannot read {path}: {error.strerror}", suggest(str(path), siblings)) from None
    if len(data) > MAX_BYTES:
        raise InputError(f"{path} is larger than the limit of {MAX_BYTES // 10**6} MB")
    if (saved := decode(data)) is None:
        raise InputError(f"{path} is not a text file", "save it as plain text")
    return saved.text


def read_yaml(path: Path) -> Source:
    return parse_yaml(read_text(path), str(path))


def parse_yaml(text: str, name: str) -> Source:
    try:
        return _Builder(text, name).build()
    except yaml.MarkedYAMLError as error:
        raise _syntax_error(error, text, name) from None
    except yaml.reader.ReaderError:
        bad = yaml.reader.Reader.NON_PRINTABLE.search(text)
        line = text.count("\n", 0, bad.start() if bad else 0) + 1
        raise InputError("a control character is not allowed here", "delete it", f"{name}:{line}") from None


def dump_yaml(data: object) -> str:
    dumper = getattr(yaml, "CSafeDumper", yaml.SafeDumper)
    return yaml.dump(data, Dumper=dumper, allow_unicode=True, sort_keys=False, width=110)


def _syntax_error(error: yaml.MarkedYAMLError, text: str, name: str) -> InputError:
    line, column = (error.problem_mark.line, error.problem_mark.column) if error.problem_mark else (0, 0)
    lines = [*re.split("[\n\x85\u2028\u2029]", text), "", ""]
    source = lines[line]
    message, hint = f"not valid YAML: {error.problem}", "check the indentation, brackets and quotes up to this line"
    if re.match(r"[ -]*\t", source):
        message, hint = "a tab indents this line", "YAML indents with spaces only"
    elif spaces := [at for at in (line, line - 1) if re.match(r"( *|[ -]*\w+:|\s*-)\xa0", lines[at])]:
        line, message, hint = spaces[0], "YAML does not count a no-break space as a space", "type an ordinary one"
    elif "escape" in str(error.problem) or "hex" in str(error.problem):
        hint = "use single quotes around text with backslashes"
    elif re.search(r":\s.*:(\s|$)|[:-]\s+[*&!%@`\"'\[{]", source):
        hint = "quote this sentence: YAML reads colons, stars and brackets as structure"
    return InputError(message, hint, f"{name}:{line + 1}:{column + 1}")


class _Builder:
    """Builds from the parser's events, so that depth and alias expansion are bounded as it goes."""

    def __init__(self, text: str, name: str) -> None:
        self.events: Iterator[Any] = yaml.parse(text, _LOADER)
        self.source, self.lines = Source(name), text.split("\n")
        self.anchors: dict[str, tuple[Any, int]] = {}
        self.size = 0
        self.problems: list[Problem] = []

    def build(self) -> Source:
        for event in self.events:
            if isinstance(event, yaml.DocumentStartEvent):
                value = self._value(next(self.events), ())
                if value is not None and self.source.data is not None:
                    raise InputError("the file holds a second document", 'remove the "---"', self._place(event))
                self.source.data = self.source.data if value is None else value
        if self.problems:
            raise InputError.of(self.problems)
        return self.source

    def _place(self, event: Any) -> str:
        return f"{self.source.name}:{event.start_mark.line + 1}:{event.start_mark.column + 1}"

    def _grow(self, by: int, event: Any, location: Location) -> None:
        self.size += by
        if self.size > MAX_VALUES or len(location) > MAX_DEPTH:
            message = f"the file passes the limit of {MAX_VALUES:,} values (aliases expanded) or {MAX_DEPTH} levels"
            raise InputError(message, where=self._place(event))

    def _value(self, event: Any, location: Location) -> Any:
        self.source.places.setdefault(location, self._place(event))
        before = self.size
        value: Any
        if isinstance(event, yaml.AliasEvent):
            if event.anchor not in self.anchors:
                raise InputError(f'unknown alias "*{event.anchor}"', "quote this text", self._place(event))
            value, size = self.anchors[event.anchor]
            self._grow(size, event, location)
            return value
        self._grow(1 + len(getattr(event, "value", "")) // 50, event, location)
        if getattr(event, "tag", None) not in (None, "!", "tag:yaml.org,2002:str"):
            raise InputError(f'YAML reads "{event.tag}" as a tag', "quote this text", self._place(event))
        if isinstance(event, yaml.ScalarEvent):
            value = self._scalar(event, location)
        elif isinstance(event, yaml.SequenceStartEvent):
            value = []
            while not isinstance(item := next(self.events), yaml.SequenceEndEvent):
                if (built := self._value(item, (*location, len(value)))) is not None:
                    value.append(built)
        else:
            value = self._mapping(location)
        if event.anchor:
            self.anchors[event.anchor] = value, self.size - before
        return value

    def _scalar(self, event: Any, location: Location) -> str | None:
        key = location[-1] if location else ""
        end = event.end_mark
        rest = "".join(self.lines[end.line : end.line + 1])[end.column : end.column + 60]
        if not event.style and " " in event.value and re.match(r" #\d", rest):
            message = f'YAML would drop "{rest.strip()}" as a comment'
            self.problems.append(Problem(message, "quote this sentence", self._place(event)))
        means_none = event.value in ("~", "null", "Null", "NULL") and isinstance(key, str) and key not in _ALWAYS_TEXT
        return None if not event.style and (means_none or not event.value) else str(event.value)

    def _mapping(self, location: Location) -> dict[str, Any]:
        own: dict[str, Any] = {}
        while not isinstance(event := next(self.events), yaml.MappingEndEvent):
            if not isinstance(event, yaml.ScalarEvent):
                raise InputError("a key must be plain text", "quote this sentence", self._place(event))
            place = (*location, event.value)
            if event.value in own:
                hint = f"it is already set at {self.source.places[place]}"
                self.problems.append(Problem(f'repeated key "{event.value}"', hint, self._place(event)))
            self.source.places[place] = self._place(event)
            own[event.value] = self._value(next(self.events), place)
        merged = own.pop("<<", [])
        for base in merged if isinstance(merged, list) else [merged]:
            if not isinstance(base, dict):
                raise InputError('"<<" takes an alias of a mapping', where=self.source.where(*location, "<<"))
            own = base | own
        return own
