"""Finds the cells that the user changed in their copy of a table, however their spreadsheet saved it."""

from dataclasses import dataclass, field
from pathlib import PurePath

from tour.decide.edits import OwnFile
from tour.decide.respelling import in_our_spelling
from tour.decide.table import Table
from tour.documents.splitting.errors import CannotSplit
from tour.documents.splitting.rows import split_rows
from tour.documents.writing.values import starts_like_formula
from tour.schema.errors import InputError
from tour.schema.families import ITEM, OPEN, Column, headings_of
from tour.schema.rows import UNCOMPUTED, Value
from tour.schema.text import count, some

READABLE_SUFFIXES = (".xlsx", ".csv", ".tsv")
_ROWS_AT_A_TIME = 10_000

Rows = dict[str, dict[str, Value]]  # by item, then by heading


@dataclass
class TableEdit:
    cells: list[tuple[str, str, str]] = field(default_factory=list)  # each an item, a column and its new value
    notes: list[str] = field(default_factory=list)  # on what else was changed, and is not taken


def changes_in(edited: OwnFile, table: Table) -> TableEdit:
    """Our own table is written and read back in the same way, so that only the user's changes differ."""
    suffix = PurePath(edited.name).suffix.lower()
    if suffix not in READABLE_SUFFIXES:
        hint = "give a workbook or a CSV, or set each cell with --cell ITEM COLUMN VALUE"
        raise InputError(f"cells cannot be read back from {edited.name}", hint)
    theirs = _rows_of(edited.name, edited.content)
    our_name = "table.xlsx" if suffix == ".xlsx" else "table.csv"
    ours = _rows_of(our_name, table.assembly.build_as(our_name))
    unknown = [item for item in theirs if item not in ours]
    if unknown:
        raise InputError(f"{edited.name} has rows that are no item of the table: {some(unknown)}", "remove them")

    columns = table.family.lot.columns
    if suffix != ".xlsx":
        _undo_respelling(theirs, ours, columns)

    edit = TableEdit()
    outdated = []
    other_headings: dict[str, None] = {}
    for item, row in theirs.items():
        for heading, value in row.items():
            if _is_same(value, ours[item].get(heading, Value(""))):
                continue
            if heading not in columns:
                other_headings[heading] = None
                continue
            if value.text == UNCOMPUTED.text:
                message = f"{item}, {heading}: its formula has no stored value"
                raise InputError(message, f"open and save {edited.name} in a spreadsheet")
            cell = (item, heading, _as_written(value, columns[heading]))
            if _standing_in(row, heading, row) != _standing_in(ours[item], heading, row) and table.has_held(*cell):
                outdated.append(cell)
            else:
                edit.cells.append(cell)
    if not edit.cells:  # with no new value in it, an earlier table is given in order to go back to it
        edit.cells = outdated
    elif outdated:
        names = some([f"{item} {column}" for item, column, _ in outdated])
        edit.notes.append(f"{edited.name} is a copy of an earlier table, so its old values were not taken for {names}")
    if other_headings:
        edit.notes.append(f"code builds the table again, without your changes to {some(list(other_headings))}")
    if len(theirs) < len(ours):
        edit.notes.append(f"{edited.name} lacks {count(len(ours) - len(theirs), 'row')}, which the table keeps")
    return edit


def _undo_respelling(theirs: Rows, ours: Rows, columns: dict[str, Column]) -> None:
    for name, column in columns.items():
        pairs = {item: (row[name].text, ours[item][name].text) for item, row in theirs.items() if name in row}
        for item, text in zip(pairs, in_our_spelling(list(pairs.values()), column), strict=True):
            theirs[item][name] = Value(text)


def _standing_in(row: dict[str, Value], column: str, copy: dict[str, Value]) -> list[object]:
    """What code wrote beside a cell, as far as the user's `copy` has kept it. It shows how old that copy is."""
    _, quote, place = headings_of(column)
    standing: list[object] = [_unguarded(row[heading].text).split() for heading in (quote, place) if heading in copy]
    if OPEN in copy:
        standing.append(column in row[OPEN].text.split(", "))
    return standing


def _rows_of(name: str, content: bytes) -> Rows:
    rows: Rows = {}
    try:
        for piece in split_rows(name, content, _ROWS_AT_A_TIME):
            if ITEM not in piece.header:
                raise InputError(f'{name} has no column "{ITEM}"', "it is what names each row, so keep it")
            for row in piece.rows:
                values = dict(zip(piece.header, row.values, strict=True))
                item = _unguarded(values[ITEM].text.strip())
                if rows.setdefault(item, values) is not values:
                    raise InputError(f'{name}, {row.place}: the item "{item}" is there twice')
    except CannotSplit as fault:
        raise InputError(fault.message, fault.hint) from None
    return rows


def _is_same(theirs: Value, ours: Value) -> bool:
    """A spreadsheet may show a number or a date in its own way, and has its own line ends."""
    if theirs.number is not None and ours.number is not None:
        return theirs.number == ours.number
    if theirs.moment and ours.moment:
        return theirs.moment == ours.moment
    return _unguarded(theirs.text).split() == _unguarded(ours.text).split()


def _as_written(value: Value, column: Column) -> str:
    if column.type == "number" and value.number is not None:
        return str(value.number)
    if column.type == "date" and value.moment:
        return value.moment.partition("T")[0]
    return _unguarded(value.text)


def _unguarded(text: str) -> str:
    """Without the apostrophe that keeps a CSV's text from being run as a formula."""
    is_guarded = text.startswith("'") and starts_like_formula(text[1:])
    return text[1:] if is_guarded else text
