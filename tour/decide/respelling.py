"""A spreadsheet that saves a CSV writes every number and date in its own way. That is no change by the user."""

import re
from contextlib import suppress
from datetime import datetime
from decimal import Decimal

from tour.schema.families import Column

Pair = tuple[str, str]  # a cell in the user's copy, and in ours

_DATE_FORMATS = ("%m/%d/%Y", "%d/%m/%Y", "%Y/%m/%d", "%m/%d/%y", "%d/%m/%y")
_PLAIN_NUMBER = re.compile(r"[-+]?[0-9]+(\.[0-9]+)?")


def in_our_spelling(pairs: list[Pair], column: Column) -> list[str]:
    """The user's values of one column. The cells that they left alone show how the others are to be read."""
    if column.type == "date":
        formats = _date_formats_in(pairs)
        return [_date(theirs, ours, formats) for theirs, ours in pairs]
    if column.type == "number":
        return [_number(theirs, ours) for theirs, ours in _with_decimal_points(pairs)]
    return [_text(theirs, ours) for theirs, ours in pairs]


def _date_formats_in(pairs: list[Pair]) -> list[str]:
    """Those under which the most cells are unchanged. None, if no cell is."""
    unchanged = {form: sum(_read_date(theirs, form) == ours for theirs, ours in pairs) for form in _DATE_FORMATS}
    most = max(unchanged.values())
    return [form for form in _DATE_FORMATS if most and unchanged[form] == most]


def _date(theirs: str, ours: str, formats: list[str]) -> str:
    """One that stays in doubt is left as it is, and is then refused. So is a new one without its century."""
    readings = {_read_date(theirs, form) for form in formats} - {None}
    if ours in readings:
        return ours
    if len(readings) == 1 and re.search("[0-9]{4}", theirs):
        return readings.pop() or theirs
    return theirs


def _read_date(text: str, form: str) -> str | None:
    with suppress(ValueError):
        return datetime.strptime(re.sub("[.-]", "/", text.strip()), form).date().isoformat()
    return None


def _with_decimal_points(pairs: list[Pair]) -> list[Pair]:
    """A comma is a decimal mark only if an unchanged cell shows it to be."""
    with_points = [(theirs.replace(",", "."), ours) for theirs, ours in pairs]
    for (theirs, ours), (with_point, _) in zip(pairs, with_points, strict=True):
        if "," in theirs and _is_same_number(with_point, ours):
            return with_points
    return pairs


def _number(theirs: str, ours: str) -> str:
    return ours if _is_same_number(theirs, ours) else theirs


def _text(theirs: str, ours: str) -> str:
    """A spreadsheet drops the zeros of a text such as 007, and never adds any."""
    has_lost_zeros = _is_same_number(theirs, ours) and len(theirs) < len(ours)
    is_truth_value = theirs in ("TRUE", "FALSE") and theirs == ours.upper()
    return ours if has_lost_zeros or is_truth_value else theirs


def _is_same_number(one: str, other: str) -> bool:
    are_numbers = _PLAIN_NUMBER.fullmatch(one) and _PLAIN_NUMBER.fullmatch(other)
    return bool(are_numbers) and Decimal(one) == Decimal(other)
