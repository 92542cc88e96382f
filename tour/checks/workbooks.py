"""For the checks that parse data, a workbook is its first sheet: as CSV, or else as a JSON array of objects."""

import json
from dataclasses import replace

from tour.checks.subject import Fails, Subject
from tour.documents import signatures
from tour.documents.splitting.errors import CannotSplit
from tour.documents.splitting.rows import split_rows
from tour.documents.writing.reply_tables import ReplyTable, as_csv
from tour.schema.criteria import Criterion
from tour.schema.rows import Value

_ROWS_AT_A_TIME = 10_000


def as_data(subject: Subject, criterion: Criterion) -> Subject:
    """Any other check gets the text of the workbook."""
    if criterion.check not in ("parses", "schema"):
        return subject
    if not subject.files.read(subject.path).startswith((signatures.ZIP, signatures.OLD_OFFICE)):
        return subject  # a piece of a workbook, or an export that only has its name
    table = _first_sheet(subject)
    if criterion.value == "csv":
        return replace(subject, text=as_csv(table))
    objects = [dict(zip(table.header, map(_json_value, row), strict=True)) for row in table.rows]
    return replace(subject, text=json.dumps(objects, ensure_ascii=False))


def _first_sheet(subject: Subject) -> ReplyTable:
    header: list[str] = []
    rows = []
    try:
        for piece in split_rows(subject.path, subject.files.read(subject.path), _ROWS_AT_A_TIME):
            header = list(piece.header)
            rows += [list(row.values) for row in piece.rows]
    except CannotSplit as cause:
        raise Fails(f"its first sheet is not a table ({cause.message})") from None
    return ReplyTable("", header, rows)


def _json_value(value: Value) -> object:
    if value.number is not None:
        return value.number
    return value.moment or value.text or None
