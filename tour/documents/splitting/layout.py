"""Finds the header, the columns and the data among the rows of a CSV or a sheet.

Only what is blank is dropped without a word. All else is data, or is named in a note, or is an error.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from tour.documents.splitting.errors import CannotSplit
from tour.documents.splitting.table import index_name
from tour.schema.text import count, one_line

_MAX_TITLE_ROWS = 10
_MAX_TITLE_FIELDS = 2  # a label and its value, such as "Exported on" and a date
_SAMPLE_ROWS = 20
_SHOWN_CHARACTERS = 60
_DIGIT = re.compile(r"\d")
_YEAR = re.compile(r"(19|20)\d\d")
_TOTAL = re.compile(r"((grand )?total|totals|totaal|totale|sum|summe|gesamt|合计|合計):?", re.IGNORECASE)

Locate = Callable[[int], str]  # from the number of a line or a row to the start of a message, such as "a.csv:7"


class RawRow(NamedTuple):
    """A row that is not blank, before it is known to be a title, the header or data."""

    number: int  # of its first line, or of its row in the sheet
    fields: list[str]
    follows_blank: bool

    def filled(self) -> list[str]:
        return [field for field in self.fields if field.strip()]

    def field(self, column: int) -> str:
        if column < len(self.fields):
            return self.fields[column]
        return ""


@dataclass(frozen=True)
class Layout:
    header_row: RawRow
    names: dict[int, str]  # for each column that counts, by its position from 0
    rows: list[RawRow]
    notes: list[str]


def find_layout(rows: list[RawRow], locate: Locate, check_row: Callable[[RawRow, RawRow], None] | None) -> Layout:
    """`check_row` is given the header and each row of data, and may raise CannotSplit."""
    titles = count_titles(rows)
    header = rows[titles]
    below = rows[titles + 1 :]
    data = [row for row in below if not _repeats(header, row)]
    if not data:
        raise CannotSplit(
            f"{locate(header.number)}: there is a header and no row below it",
            "the first row names the columns; add rows, or leave the file out of `for_each`",
        )

    names = _column_names(header, data, locate)
    for row in data:
        if check_row is not None:
            check_row(header, row)
        _check_all_named(row, names, locate)
    notes = [*_left_out(rows[:titles], header, below, locate), *_doubts(header, data, locate)]
    return Layout(header, names, data, notes)


def _left_out(titles: list[RawRow], header: RawRow, below: list[RawRow], locate: Locate) -> Iterator[str]:
    for title in titles:
        yield f"{locate(title.number)}: left out as a title above the header: {_shown(title)}"
    repeats = [row for row in below if _repeats(header, row)]
    if repeats:
        yield f"{locate(repeats[0].number)}: left out, since it repeats the header ({count(len(repeats), 'such row')})"


def _doubts(header: RawRow, data: list[RawRow], locate: Locate) -> Iterator[str]:
    if any(_is_numeric(name) for name in header.fields):
        yield f"{locate(header.number)}: taken as the header, though it holds numbers: {_shown(header)}"
    first = data[0]
    if _looks_like_units(first, data[1 : 1 + _SAMPLE_ROWS]):
        yield f"{locate(first.number)}: taken as a row like the others, though it looks like units: {_shown(first)}"
    last = data[-1]
    if _TOTAL.fullmatch(last.filled()[0].strip()):
        yield f"{locate(last.number)}: taken as a row like the others, though it looks like a total: {_shown(last)}"


def _looks_like_units(row: RawRow, below: list[RawRow]) -> bool:
    """Whether it has no number, and is filled only above columns of numbers."""
    if not below or any(_is_numeric(field) for field in row.fields):
        return False
    columns = [column for column, field in enumerate(row.fields) if field.strip()]
    return all(_is_numeric(other.field(column)) for other in below for column in columns)


def count_titles(rows: Sequence[RawRow]) -> int:
    """How many rows stand above the header. It is 0 unless they are plainly not part of the table."""
    widest_title = 0
    for position, row in enumerate(rows[: _MAX_TITLE_ROWS + 1]):
        width = len(row.filled())
        below = rows[position + 1 : position + 1 + _SAMPLE_ROWS]
        if position > 0 and width > widest_title and _is_header_under(rows[:position], row, below):
            return position
        if width > _MAX_TITLE_FIELDS:
            break
        widest_title = max(widest_title, width)
    return 0


def _is_header_under(titles: Sequence[RawRow], row: RawRow, below: Sequence[RawRow]) -> bool:
    """Whether this row, which is wider than all above it, is the header rather than a malformed row of data."""
    names = row.filled()
    if not below or any(_is_numeric(name) for name in names):
        return False
    full_rows = [other for other in below if len(other.filled()) > 1]
    if len(full_rows) * 2 < len(below):
        return False
    if any(len(title.filled()) > 1 for title in titles):
        return row.follows_blank and _heads_numbers(row, below)
    if row.follows_blank:
        return True
    if any(name.startswith(" ") for name in names):
        return False  # it may be a sentence with commas, in a table of one column
    is_phrase = len(titles[0].filled()[0].split()) > 1
    return is_phrase or len(names) > _MAX_TITLE_FIELDS or _heads_numbers(row, below)


def _heads_numbers(row: RawRow, below: Sequence[RawRow]) -> bool:
    """Whether some column has a word in this row and digits in every row below."""
    for column, name in enumerate(row.fields):
        is_word = bool(name.strip()) and not _DIGIT.search(name)
        if is_word and all(_DIGIT.search(other.field(column)) for other in below):
            return True
    return False


def _is_numeric(field: str) -> bool:
    """Whether this is a number, an amount or a date, which no column is named. A year may well name one."""
    if _YEAR.fullmatch(field.strip()):
        return False
    has_letter = any(character.isalpha() for character in field)
    return not has_letter and bool(_DIGIT.search(field))


def _repeats(header: RawRow, row: RawRow) -> bool:
    """Exports that were joined end to end repeat their header. In one column, the same word may be a value."""
    return row.fields == header.fields and len(header.filled()) > 1


def _column_names(header: RawRow, data: list[RawRow], locate: Locate) -> dict[int, str]:
    columns: dict[str, int] = {}
    for column, field in enumerate(header.fields):
        name = " ".join(field.split())
        if name in columns:
            raise CannotSplit(
                f"{locate(header.number)}: duplicate header: "
                f'columns {columns[name] + 1} and {column + 1} are both named "{one_line(name, _SHOWN_CHARACTERS)}"',
                "give each column a name of its own",
            )
        if name:
            columns[name] = column

    names = {column: name for name, column in columns.items()}
    index_column = min(names) - 1
    if index_column >= 0 and any(row.field(index_column).strip() for row in data):
        return {index_column: index_name(columns), **names}
    return names


def _check_all_named(row: RawRow, names: dict[int, str], locate: Locate) -> None:
    for column, field in enumerate(row.fields):
        if column not in names and field.strip():
            raise CannotSplit(
                f'{locate(row.number)}: "{one_line(field, _SHOWN_CHARACTERS)}" is in column {column + 1}, '
                "which has no name in the header",
                "name the column or remove the value; if a title stands above the header, remove the title",
            )


def _shown(row: RawRow) -> str:
    return '"' + one_line(", ".join(row.filled()), _SHOWN_CHARACTERS) + '"'
