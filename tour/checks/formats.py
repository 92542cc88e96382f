"""Reads JSON, YAML, CSV and TOML for the checks.

Parsing is strict: what only a lenient reader would take, like NaN in JSON or a ragged CSV, is refused.
"""

import csv
import json
import re
import tomllib
from collections.abc import Callable
from pathlib import PurePosixPath
from typing import Any, NoReturn

import yaml

from tour.checks import csv_text
from tour.checks.blank import is_blank
from tour.schema.errors import InputError
from tour.schema.reader import parse_yaml
from tour.schema.text import one_line

_KINDS_BY_SUFFIX = {".yaml": "yaml", ".yml": "yaml", ".toml": "toml"}
_YAML_ALIAS = re.compile(r"(?:^|[\s\[,])\*\w")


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


def _suffix(path: str) -> str:
    return PurePosixPath(path).suffix.lower()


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


_PARSERS: dict[str, Callable[[str], Any]] = {
    "json": _parse_json,
    "yaml": _parse_yaml,
    "csv": csv_text.parse,
    "toml": tomllib.loads,
}
