"""A reply in CSV or JSON as a workbook.

A value becomes a number or a date only if the cell then shows just what the worker wrote. No text becomes a formula.
"""

import re
from collections.abc import Iterator
from decimal import Decimal
from pathlib import PurePosixPath

from tour.documents.writing.errors import CannotWrite
from tour.documents.writing.fields import Field, Heading, Role
from tour.documents.writing.reply_tables import ReplyTable, tables_in
from tour.documents.writing.workbook import PlainSheet, write_plain_sheets
from tour.documents.writing.workbook_cells import MAX_TEXT_LENGTH, content_of
from tour.schema.rows import Value

_NUMERAL = re.compile(r"-?[$€£¥]?(?:[1-9][0-9]{0,2}(?:,[0-9]{3}){1,4}|[0-9]{1,15})(?:\.[0-9]{1,15})?%?")
_NOT_OF_THE_NUMBER = re.compile(r"[$€£¥,%]")
_CODE = re.compile(r"0[0-9]+")  # such as a postcode
_MAY_BE_A_DECIMAL_COMMA_OR_GROUP = re.compile(r",|\.[0-9]{3}(?![0-9])")
_MOMENT = re.compile(r"[0-9]{4}-[0-9]{2}-[0-9]{2}(?: [0-9]{2}:[0-9]{2}:[0-9]{2})?")


def workbook_from(path: str, reply: str) -> bytes:
    """Raises CannotWrite."""
    tables = tables_in(reply)
    if not any(table.header for table in tables):
        raise CannotWrite("it has no columns; give a table without rows as the header of a CSV")
    sheets = []
    for table in tables:
        headings = [Heading(name, Role.OWN) for name in table.header or [""]]
        sheets.append(PlainSheet(table.title or PurePosixPath(path).stem, headings, _records(table)))
    return write_plain_sheets(path, sheets)


def _records(table: ReplyTable) -> Iterator[list[Field]]:
    columns_of_codes: set[int] = set()
    for row in table.rows:
        columns_of_codes.update(column for column, value in enumerate(row) if _CODE.fullmatch(value.text))
    for number, row in enumerate(table.rows, 2):
        record = []
        for column, value in enumerate(row):
            if len(value.text.encode("utf-16-le", "replace")) > 2 * MAX_TEXT_LENGTH:
                raise CannotWrite(
                    f"a value in row {number} is longer than the {MAX_TEXT_LENGTH:,} characters of a cell"
                )
            may_be_number = bool(table.delimiter) and column not in columns_of_codes
            record.append(Field(_typed(value, table.delimiter) if may_be_number else _as_date(value)))
        yield record


def _typed(value: Value, delimiter: str) -> Value:
    text = value.text.strip(" ")
    # Semicolons are written where the comma is the decimal mark, so 1,200 and 1.200 could each be either number.
    is_ambiguous = delimiter == ";" and _MAY_BE_A_DECIMAL_COMMA_OR_GROUP.search(text)
    if is_ambiguous or not _NUMERAL.fullmatch(text):
        return _as_date(value)
    amount = Decimal(_NOT_OF_THE_NUMBER.sub("", text))
    if text.endswith("%"):
        amount /= 100
    number = Value(text, float(amount))
    return number if content_of(number).shown == text else value


def _as_date(value: Value) -> Value:
    if _MOMENT.fullmatch(value.text):
        return value._replace(moment=value.text)
    return value
