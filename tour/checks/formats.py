"""Reading JSON, YAML, CSV and TOML strictly, as the `parses` and `schema` checks need."""

import csv
import io
import json
import re
import tomllib
from collections import Counter
from collections.abc import Callable
from pathlib import PurePosixPath
from typing import Any

import yaml

from tour.schema.errors import InputError
from tour.schema.reader import parse_yaml
from tour.schema.text import one_line

csv.field_size_limit(10_000_000)


def parse(text: str, kind: str) -> Any:
    """Raises ValueError, with the cause, if `text` is not of that kind."""
    try:
        return _PARSERS[kind](text)
    except (yaml.YAMLError, csv.Error, RecursionError) as error:
        raise ValueError(one_line(str(error))) from None


def kind_of(path: str) -> str:
    return {".yaml": "yaml", ".yml": "yaml", ".toml": "toml"}.get(PurePosixPath(path).suffix.lower(), "json")


def cells_apart(path: str, text: str) -> str:
    """`text` with nothing between two cells that could be taken for a decimal comma."""
    suffix = PurePosixPath(path).suffix.lower()
    if suffix in (".json", ".jsonl"):
        return re.sub(r'("(?:[^"\\]|\\.)*")|,', lambda match: match[1] or ", ", text)
    if suffix not in (".csv", ".tsv"):
        return text
    return "\n".join(f"; {' ; '.join(row)}" for row in _rows(text, strict=False))


def _json(text: str) -> Any:
    def refuse(constant: str) -> None:
        raise ValueError(f"{constant} is not JSON")

    return json.loads(text, parse_constant=refuse)


def _yaml(text: str) -> Any:
    if re.search(r"(?:^|[\s\[,])\*\w", text):
        try:
            parse_yaml(text, "")
        except InputError as error:
            if "limit" in (message := error.problems[0].message):
                raise ValueError(message) from None
    documents = list(yaml.safe_load_all(text))
    return documents[0] if len(documents) == 1 else documents


def _rows(text: str, *, strict: bool) -> list[list[str]]:
    """The delimiter is the one that most lines agree on, so a title above the header does not mislead."""

    def agreement(delimiter: str) -> int:
        widths = Counter(map(len, csv.reader(io.StringIO(text[:50_000]), delimiter=delimiter)))
        return max((lines for width, lines in widths.items() if width > 1), default=0)

    text = text.replace("\0", "")
    if declared := re.match(r'"?sep=(.)"?\n', text):
        delimiter, text = declared[1], text[declared.end() :]
    else:
        best = max("\t;,|", key=agreement)
        delimiter = best if agreement(best) else ","
    return [row for row in csv.reader(io.StringIO(text), delimiter=delimiter, strict=strict) if row]


def _csv(text: str) -> list[list[str]]:
    rows = _rows(text, strict=True)
    for number, row in enumerate(rows, 1):
        if len(row) != len(rows[0]):
            raise ValueError(f"row {number} has {len(row)} fields, and the first has {len(rows[0])}")
    if not rows:
        raise ValueError("it has no rows")
    return rows


_PARSERS: dict[str, Callable[[str], Any]] = {"json": _json, "yaml": _yaml, "csv": _csv, "toml": tomllib.loads}
