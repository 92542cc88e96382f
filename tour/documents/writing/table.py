"""Writes a finished table in the format that its path names.

Every format has the same columns in the same order. The same rows always give the same bytes, because the lots that
need a table are reused by its hash.
"""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import zip_longest
from pathlib import PurePosixPath

from tour.documents.writing.errors import CannotWrite
from tour.documents.writing.fields import Field, Heading, Role
from tour.documents.writing.text_tables import write_csv, write_json, write_markdown
from tour.schema.families import ITEM, OPEN, headings_of
from tour.schema.rows import Value

__all__ = ["TABLE_SUFFIXES", "CannotWrite", "FilledCell", "FilledRow", "TableLayout", "write_table"]

TABLE_SUFFIXES = (".csv", ".json", ".md", ".xlsx")
NO_PASSAGE = "no passage"
SET_BY_THE_USER = "set by the user"


@dataclass(frozen=True, slots=True)
class FilledCell:
    value: Value  # empty text means "not stated"
    quotes: tuple[str, ...] = ()
    places: tuple[str, ...] = ()  # one for each quote, such as "page 3", "line 120" or "cell B7"
    dispute: str = ""  # why the cell is open; empty if it passed
    is_decided: bool = False  # the user set it, or accepted it as it was


@dataclass(frozen=True, slots=True)
class FilledRow:
    item: str
    own: Mapping[str, Value]  # rows from different files may have different columns of their own
    cells: Mapping[str, FilledCell]


@dataclass(frozen=True)
class TableLayout:
    own_columns: tuple[str, ...]
    columns: tuple[str, ...]  # the new ones
    title: str  # the family's id


# A cell that a row lacks is open. Left blank, it would claim that the item states nothing.
_UNANSWERED = FilledCell(Value(""), dispute="No answer was given.")


def write_table(path: str, layout: TableLayout, rows: Iterable[FilledRow]) -> bytes:
    """The file's content. `rows` is read once, and is never held as a whole. Raises CannotWrite."""
    suffix = PurePosixPath(path).suffix.lower()
    if suffix not in TABLE_SUFFIXES:
        raise CannotWrite(f"{path} cannot hold a table: its name must end in one of {', '.join(TABLE_SUFFIXES)}")
    headings = _headings(layout)
    _refuse_repeated_headings(path, headings)
    records = (_fields(layout, row) for row in rows)
    if suffix == ".csv":
        return write_csv(headings, records)
    if suffix == ".json":
        return write_json(headings, records)
    if suffix == ".md":
        return write_markdown(headings, records)

    from tour.documents.writing.workbook import write_workbook  # slow to import

    return write_workbook(path, layout.title, headings, records)


def _headings(layout: TableLayout) -> list[Heading]:
    headings = [Heading(ITEM, Role.ITEM)]
    headings += [Heading(column, Role.OWN) for column in layout.own_columns]
    for column in layout.columns:
        value, quote, place = headings_of(column)
        headings += [Heading(value, Role.VALUE), Heading(quote, Role.QUOTE), Heading(place, Role.PLACE)]
    headings.append(Heading(OPEN, Role.OPEN))
    return headings


def _refuse_repeated_headings(path: str, headings: list[Heading]) -> None:
    uses = Counter(heading.name for heading in headings)
    for name, times in uses.items():
        if times > 1:
            raise CannotWrite(f'{path} would have {times} columns named "{name}"')


def _fields(layout: TableLayout, row: FilledRow) -> list[Field]:
    """One field for each of the layout's headings."""
    fields = [_text_field(row.item)]
    fields += [Field(row.own.get(column)) for column in layout.own_columns]
    disputed_columns = []
    for column in layout.columns:
        cell = row.cells.get(column, _UNANSWERED)
        fields += [_value_field(cell), _quote_field(cell), _place_field(cell)]
        if cell.dispute:
            disputed_columns.append(column)
    fields.append(_text_field(", ".join(disputed_columns)))
    return fields


def _value_field(cell: FilledCell) -> Field:
    if not cell.value.text:
        return Field(None, cell.dispute, cell.is_decided)
    return Field(cell.value, cell.dispute, cell.is_decided)


def _quote_field(cell: FilledCell) -> Field:
    return _text_field(_listed(cell.quotes))


def _place_field(cell: FilledCell) -> Field:
    if cell.is_decided and not cell.quotes:
        return _text_field(SET_BY_THE_USER)
    if cell.value.text and not cell.quotes:
        return _text_field(NO_PASSAGE)
    places = [place for _, place in zip_longest(cell.quotes, cell.places, fillvalue="")]
    if cell.is_decided:  # its quotes are the worker's, for the same value
        return _text_field(f"{_listed(places)}; {SET_BY_THE_USER}".removeprefix("; "))
    return _text_field(_listed(places))


def _listed(texts: Sequence[str]) -> str:
    """Each text on one line. Several are numbered, so that a quote can be matched with its place when lines wrap."""
    lines = [" ".join(text.split()) for text in texts]
    if len(lines) == 1:
        return lines[0]
    return "\n".join(f"({number}) {line}" for number, line in enumerate(lines, 1) if line)


def _text_field(text: str) -> Field:
    return Field(Value(text))
