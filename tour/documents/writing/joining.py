"""Joins the replies of a family's lots into one file, in order. No data is dropped, and none is reworded."""

import json
import re
from collections import Counter
from typing import NoReturn

from tour.documents.rendering import RENDERED
from tour.documents.writing.errors import CannotWrite
from tour.documents.writing.replies import text_suffix_of
from tour.documents.writing.reply_tables import as_csv, as_json, only_table_in

_SUFFIXES_WITH_HEADER = (".csv", ".tsv", ".tab", ".psv")
_SUFFIXES_OF_LINES = (".jsonl", ".ndjson", ".log")  # these have no header, so a repeated first line is data
_BYTE_ORDER_MARK = "\ufeff"
_JSON_INDENT = "  "
_FIRST_ROW = re.compile(
    r"""
    (?: (?<![^,;|\t]) " (?: [^"] | "" )*+ "  # a field in quotes, which may hold line breaks
      | [^\n]
    )*+
    \n
    """,
    re.VERBOSE,
)


def join_replies(path: str, replies: list[str]) -> str:
    """The text of the file at `path`, or that it is made from. It ends in one line break. Raises CannotWrite."""
    suffix = text_suffix_of(path).lower()
    if suffix in RENDERED:
        raise CannotWrite(f"{path} cannot be joined: replies are text, and a {suffix} file is not")
    parts = [_trimmed(reply) for reply in replies]
    if path.lower().endswith(".xlsx"):
        return _join_for_workbook(path, parts)
    if suffix == ".json":
        return _join_json(path, parts)
    parts = [part for part in parts if part]
    if suffix in _SUFFIXES_WITH_HEADER:
        return "\n".join(_with_one_header(path, parts)) + "\n"
    if suffix in _SUFFIXES_OF_LINES:
        return "\n".join(parts) + "\n"
    return "\n\n".join(parts) + "\n"


def _trimmed(reply: str) -> str:
    """Without blank lines at its ends. Indents stay, and so do tabs, which may stand between empty fields."""
    lines = reply.removeprefix(_BYTE_ORDER_MARK).replace("\r\n", "\n").split("\n")
    filled = [index for index, line in enumerate(lines) if line.strip(" ")]
    if not filled:
        return ""
    return "\n".join(lines[filled[0] : filled[-1] + 1])


def _join_for_workbook(path: str, parts: list[str]) -> str:
    """Each part is CSV or JSON. The header of a JSON part is certain, so its columns are matched by their names."""
    tables = []
    for number, part in enumerate(parts, 1):
        if not part:
            continue
        try:
            tables.append(only_table_in(part))
        except CannotWrite as cause:
            raise CannotWrite(f"{path} cannot be joined, because of part {number}: {cause}") from None
    tables = [table for table in tables if table.header]
    if not any(table.delimiter for table in tables):
        return as_json(tables)
    delimiter = ";" if any(table.delimiter == ";" for table in tables) else ","
    texts = [as_csv(table, delimiter).removesuffix("\n") for table in tables]
    return "\n".join(_with_one_header(path, texts)) + "\n"


def _with_one_header(path: str, parts: list[str]) -> list[str]:
    """A first row counts as a header if another part begins with it too. Then every part must."""
    headers = [_FIRST_ROW.match(part) for part in parts]
    [(header, uses)] = Counter(row[0] for row in headers if row).most_common(1) or [("", 0)]
    if uses < 2:
        return parts
    for number, part in enumerate(parts, 1):
        if not f"{part}\n".startswith(header):
            raise CannotWrite(f"{path} cannot be joined: part {number} does not begin with the header {header.strip()}")
    first, *others = parts
    rows_of_others = (f"{part}\n".removeprefix(header).removesuffix("\n") for part in others)
    return [first, *filter(None, rows_of_others)]


def _join_json(path: str, parts: list[str]) -> str:
    """The parts are spliced as text. Parsing and writing them again would change numbers such as 1.10."""
    runs_of_elements = []
    for number, part in enumerate(parts, 1):
        _require_json(path, number, part)
        elements = _elements(part.strip())
        if elements:
            runs_of_elements.append(_JSON_INDENT + elements)
    if not runs_of_elements:
        return "[]\n"
    return "[\n" + ",\n".join(runs_of_elements) + "\n]\n"


def _elements(part: str) -> str:
    if part.startswith("["):
        return part.removeprefix("[").removesuffix("]").strip()
    return part.replace("\n", "\n" + _JSON_INDENT)


def _require_json(path: str, number: int, part: str) -> None:
    try:
        json.loads(part, parse_int=str, parse_constant=_refuse_constant)  # Python limits the digits of an int
    except ValueError as error:
        raise CannotWrite(f"{path} cannot be joined: part {number} is not JSON ({error})") from None
    except RecursionError:
        raise CannotWrite(f"{path} cannot be joined: part {number} is nested too deeply") from None


def _refuse_constant(constant: str) -> NoReturn:
    raise ValueError(f"it holds {constant}")
