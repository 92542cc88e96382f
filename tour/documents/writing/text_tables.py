"""A table as CSV, JSON or Markdown, in UTF-8. Text stays text: it never becomes a formula or markup."""

import io
import json
import re
from collections.abc import Iterable

from tour.documents.writing.fields import Field, Heading
from tour.documents.writing.values import BEFORE_INNER_FORMULA, exact_number, starts_like_formula, storable
from tour.schema.markup import escape

_NEGATIVE_NUMBER = re.compile(
    r"""
    - [$€£¥]?
    (?: [0-9]{1,3} (?: [,. ] [0-9]{3} )+ | [0-9]* )  # the whole part, in groups or not
    (?: [.,] [0-9]+ )? (?<=[0-9])                    # the fraction; one of the two has a digit
    (?: [eE] [+-]? [0-9]+ | [ ]? [%$€£¥] )?
    """,
    re.VERBOSE,
)
# Spreadsheets also split at a semicolon or a tab that is not in quotes, which the csv module would leave bare.
_NEEDS_QUOTES = re.compile(r'[",;\t\r\n]')
_JSON_ENCODER = json.JSONEncoder(ensure_ascii=False)
_DISPUTED_MARK = "**(disputed)**"


def write_csv(headings: list[Heading], records: Iterable[list[Field]]) -> bytes:
    """It has no byte-order mark, which a plain UTF-8 reader would take as part of the first heading."""
    file = io.BytesIO()
    file.write(_csv_line(heading.name for heading in headings))
    for record in records:
        file.write(_csv_line(field.text for field in record))
    return file.getvalue()


def _csv_line(texts: Iterable[str]) -> bytes:
    line = ",".join(map(_csv_field, texts))
    return f"{line}\n".encode()


def _csv_field(text: str) -> str:
    text = BEFORE_INNER_FORMULA.sub("'", storable(text))
    if starts_like_formula(text) and not _NEGATIVE_NUMBER.fullmatch(text.strip(" ")):
        text = "'" + text
    if _NEEDS_QUOTES.search(text):
        return '"' + text.replace('"', '""') + '"'
    return text


def write_json(headings: list[Heading], records: Iterable[list[Field]]) -> bytes:
    """An array with one object to a line."""
    keys = [heading.name for heading in headings]
    file = io.BytesIO()
    file.write(b"[")
    separator = b"\n  "
    for record in records:
        entry = dict(zip(keys, map(_json_value, record), strict=True))
        file.write(separator)
        file.write(_JSON_ENCODER.encode(entry).encode(errors="backslashreplace"))  # JSON's escape of a lone surrogate
        separator = b",\n  "
    file.write(b"\n]\n")
    return file.getvalue()


def _json_value(field: Field) -> str | int | float | None:
    if field.value is None:
        return None
    if field.value.moment:
        return field.value.moment
    number = exact_number(field.value)
    if number is None:
        return field.text
    return number


def write_markdown(headings: list[Heading], records: Iterable[list[Field]]) -> bytes:
    file = io.BytesIO()
    file.write(_markdown_line(escape(heading.name) for heading in headings))
    file.write(_markdown_line("---" for _ in headings))
    for record in records:
        file.write(_markdown_line(map(_markdown_field, record)))
    return file.getvalue()


def _markdown_line(texts: Iterable[str]) -> bytes:
    line = " | ".join(texts)
    return f"| {line} |\n".encode()


def _markdown_field(field: Field) -> str:
    text = escape(field.text)
    if field.dispute:
        return f"{text} {_DISPUTED_MARK}".lstrip()
    return text
