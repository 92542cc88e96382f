"""Reads JSON, YAML, CSV and TOML for the checks.

Parsing is strict: what only a lenient reader would take, like NaN in JSON or a ragged CSV, is refused.
"""

import csv
import io
import json
import re
import tomllib
from collections import Counter
from collections.abc import Callable
from pathlib import PurePosixPath
from typing import Any, NoReturn

import yaml

from tour.checks.blank import is_blank
from tour.schema.errors import InputError
from tour.schema.reader import parse_yaml
from tour.schema.text import one_line

MAX_CELL_CHARACTERS = 10_000_000
SAMPLE_CHARACTERS = 50_000  # how much of a table is read to find its delimiter

_KINDS_BY_SUFFIX = {".yaml": "yaml", ".yml": "yaml", ".toml": "toml"}
_DELIMITERS = "\t;,|"  # the first wins a tie
_DECLARED_DELIMITER = re.compile(r'"?sep=(?P<delimiter>.)"?\n')  # a first line that Excel understands
_JSON_STRING_OR_COMMA = re.compile(r'"(?:[^"\\]|\\.)*"|,')
_YAML_ALIAS = re.compile(r"(?:^|[\s\[,])\*\w")

csv.field_size_limit(MAX_CELL_CHARACTERS)


def parse(text: str, kind: str) -> Any:
    """Raises ValueError, with the cause, if `text` is not of that kind."""
    try:
        return _PARSERS[kind](text)
    except (yaml.YAMLError, csv.Error, RecursionError) as error:
        raise ValueError(one_line(str(error))) from None


def holds_nothing(text: str, kind: str, data: Any) -> bool:
    """Whether `text`, which parsed as `data`, has only comments and separators. A written `[]` is an answer."""
    if kind == "yaml":
        values = (yaml.ScalarToken, yaml.FlowSequenceStartToken, yaml.FlowMappingStartToken)
        return not any(isinstance(token, values) for token in yaml.scan(text))
    if kind == "csv":
        return all(is_blank(cell) for row in data for cell in row)
    return kind == "toml" and not data


def kind_of(path: str) -> str:
    """The format in which a schema, or the data that must fit one, is read."""
    return _KINDS_BY_SUFFIX.get(_suffix(path), "json")


def cells_apart(path: str, text: str) -> str:
    """`text` with nothing between two cells that could be taken for a decimal comma."""
    suffix = _suffix(path)
    if suffix in (".json", ".jsonl"):
        return _JSON_STRING_OR_COMMA.sub(_space_after_comma, text)
    if suffix in (".csv", ".tsv"):
        # The semicolon in front keeps a first cell from being taken for the number of a list item.
        lines = ["; " + " ; ".join(row) for row in _rows(text, strict=False)]
        return "\n".join(lines)
    return text


def _suffix(path: str) -> str:
    return PurePosixPath(path).suffix.lower()


def _space_after_comma(match: re.Match[str]) -> str:
    return ", " if match[0] == "," else match[0]


def _parse_json(text: str) -> Any:
    return json.loads(text, parse_constant=_refuse_constant)


def _refuse_constant(constant: str) -> NoReturn:
    raise ValueError(f"{constant} is not JSON")


def _parse_yaml(text: str) -> Any:
    if _YAML_ALIAS.search(text):
        _check_alias_limit(text)
    documents = list(yaml.safe_load_all(text))
    if len(documents) == 1:
        return documents[0]
    return documents


def _check_alias_limit(text: str) -> None:
    """Aliases can make a small text stand for huge data.

    The reader of task files has a limit on that. Its other rules do not bind a deliverable.
    """
    try:
        parse_yaml(text, "")
    except InputError as error:
        message = error.problems[0].message
        if "limit" in message:
            raise ValueError(message) from None


def _parse_csv(text: str) -> list[list[str]]:
    rows = _rows(text, strict=True)
    if not rows:
        raise ValueError("it has no rows")
    width = len(rows[0])
    for number, row in enumerate(rows, 1):
        if len(row) != width:
            raise ValueError(f"row {number} has {len(row)} fields, and the first has {width}")
    return rows


def _rows(text: str, *, strict: bool) -> list[list[str]]:
    text = text.replace("\0", "")
    declaration = _DECLARED_DELIMITER.match(text)
    if declaration:
        delimiter = declaration["delimiter"]
        text = text[declaration.end() :]
    else:
        delimiter = _likeliest_delimiter(text[:SAMPLE_CHARACTERS])
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, strict=strict)
    return [row for row in reader if row]


def _likeliest_delimiter(sample: str) -> str:
    """The one that most rows agree on, so that a title above the header does not mislead."""
    agreement = {delimiter: _rows_of_equal_width(sample, delimiter) for delimiter in _DELIMITERS}
    best = max(agreement, key=agreement.__getitem__)
    if agreement[best] == 0:
        return ","
    return best


def _rows_of_equal_width(sample: str, delimiter: str) -> int:
    """The most rows that this delimiter cuts into the same number of cells, two or more."""
    rows = csv.reader(io.StringIO(sample), delimiter=delimiter)
    rows_by_width = Counter(len(row) for row in rows if len(row) > 1)
    return max(rows_by_width.values(), default=0)


_PARSERS: dict[str, Callable[[str], Any]] = {
    "json": _parse_json,
    "yaml": _parse_yaml,
    "csv": _parse_csv,
    "toml": tomllib.loads,
}
