"""Reads the tables in a reply that is to become a workbook: CSV, or JSON. No row is dropped, and none is moved."""

import csv
import io
import json
from typing import Any, NamedTuple

from tour.documents.splitting.csv_dialect import BadQuoting, find_dialect, read_rows
from tour.documents.splitting.json_values import DECODER, RepeatedKey, as_value, compact
from tour.documents.writing.errors import CannotWrite
from tour.schema.rows import Value
from tour.schema.text import count, distinct, one_line

MAX_KEYS = 1_000  # every row has a cell for every key
_MIN_SENTENCE_WORDS = 4


class ReplyTable(NamedTuple):
    title: str  # empty if the reply gives none
    header: list[str]
    rows: list[list[Value]]
    delimiter: str = ""  # that of a CSV, all of whose values are text


def tables_in(reply: str) -> list[ReplyTable]:
    """Raises CannotWrite, with what the worker is to mend."""
    text = reply.removeprefix("\ufeff").strip("\r\n ")
    if not text.strip():
        raise CannotWrite("it is empty")
    if _is_json(text):
        return _json_tables(text)
    return [_csv_table(text)]


def only_table_in(reply: str) -> ReplyTable:
    """For a reply that is joined with others. Raises CannotWrite."""
    table, *others = tables_in(reply)
    if others:
        raise CannotWrite("it has several tables, and a part of a joined file has one")
    return table


def _is_json(text: str) -> bool:
    """Whether it is meant as JSON. A CSV may start with a bracket too, as in "[id],name"."""
    start = "".join(text[:200].split())
    return start.startswith(('{"', "[{", "[[", '["', "[]", "{}"))


def as_csv(table: ReplyTable, delimiter: str = ",") -> str:
    file = io.StringIO()
    writer = csv.writer(file, delimiter=delimiter, lineterminator="\n")
    writer.writerow(table.header)
    writer.writerows([value.text for value in row] for row in table.rows)
    return file.getvalue()


def as_json(tables: list[ReplyTable]) -> str:
    """The rows of all, as one array of objects. A number keeps its digits."""
    objects = []
    for table in tables:
        for row in table.rows:
            members = [f"{compact(name)}: {_json_of(value)}" for name, value in zip(table.header, row, strict=True)]
            objects.append(f"{{{', '.join(members)}}}")
    return "[\n" + ",\n".join(objects) + "\n]\n"


def _json_of(value: Value) -> str:
    return compact(value.text) if value.number is None else value.text


def _csv_table(text: str) -> ReplyTable:
    if text.startswith(("|", "```")):
        raise CannotWrite("it is Markdown; give one table as CSV, or as a JSON array")
    csv.field_size_limit(max(len(text), csv.field_size_limit()))  # the limit is global, so it is never lowered
    lines = io.StringIO(text, newline=None).readlines()
    dialect = find_dialect(lines, ",")
    try:
        rows = list(read_rows(lines, dialect))
    except BadQuoting as error:
        raise CannotWrite(f"a quote opens on line {error.line}, and is not closed at the end of its field") from None
    if not rows:
        raise CannotWrite("it is empty")

    header, *body = rows
    could_be_prose = len(header.fields) == 1 or dialect.is_spaced
    if could_be_prose and _is_sentence(" ".join(header.fields)):
        raise CannotWrite("it starts with a sentence; give only the table, with the names of its columns first")
    for row in body:
        if len(row.fields) != len(header.fields):
            raise CannotWrite(
                f"line {row.number} has {count(len(row.fields), 'field')}, but the header has {len(header.fields)}; "
                f"put a value that holds {dialect.delimiter!r} in double quotes, and give nothing but the table"
            )
    values = [[Value(field) for field in row.fields] for row in body]
    return ReplyTable("", header.fields, values, dialect.delimiter)


def _is_sentence(line: str) -> bool:
    return len(line.split()) >= _MIN_SENTENCE_WORDS and line.rstrip().endswith((".", "!", ":"))


def _json_tables(text: str) -> list[ReplyTable]:
    try:
        content = _decoded(text)
        if isinstance(content, list):
            return [_json_table("", content)]
        if content and all(map(_is_array_of_rows, content.values())):
            return [_json_table(title, entries) for title, entries in content.items()]
        return [_json_table("", [content])]
    except json.JSONDecodeError as error:
        raise CannotWrite(f"it is not valid JSON ({error})") from None
    except RepeatedKey as error:
        raise CannotWrite(f'an object has the key "{one_line(error.key)}" twice') from None
    except RecursionError:
        raise CannotWrite("it is nested too deeply") from None


def _decoded(text: str) -> Any:
    """JSON Lines are taken as an array."""
    content, end = DECODER.raw_decode(text.lstrip())
    if text.lstrip()[end:].lstrip().startswith(("{", "[")):
        return [DECODER.decode(line) for line in text.split("\n") if line.strip()]
    return content if end == len(text.strip()) else DECODER.decode(text)


def _is_array_of_rows(content: object) -> bool:
    return isinstance(content, list) and all(isinstance(entry, dict | list) for entry in content)


def _json_table(title: str, entries: list[Any]) -> ReplyTable:
    if all(isinstance(entry, dict) for entry in entries):
        keys = distinct(key for entry in entries for key in entry)
        if len(keys) > MAX_KEYS:
            raise CannotWrite(f"its objects have more than {MAX_KEYS:,} different keys, and each key is a column")
        return ReplyTable(title, keys, [[as_value(entry.get(key)) for key in keys] for entry in entries])
    if not all(isinstance(entry, list) for entry in entries):
        raise CannotWrite("its rows must all be objects, or all be arrays of which the first is the header")
    header, *rows = ([as_value(member) for member in entry] for entry in entries)
    for number, row in enumerate(rows, 2):
        if len(row) != len(header):
            raise CannotWrite(f"array {number} has {count(len(row), 'value')}, but the header has {len(header)}")
    return ReplyTable(title, [name.text for name in header], rows)
