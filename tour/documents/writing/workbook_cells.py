"""What a workbook's cell holds for a value: a real number or date where Excel keeps it exactly, and else text."""

import re
import sys
from datetime import date, datetime
from typing import NamedTuple

from tour.documents.sheets.number_formats import format_number
from tour.documents.writing.values import SURE_DIGITS, exact_number, significant_digits, storable
from tour.schema.rows import Value

MAX_TEXT_LENGTH = 32_767  # Excel counts units of UTF-16, so an emoji counts twice
GENERAL = "General"

_UNIT_BYTES = 2
_CUT_MARK_LENGTH = 50
_FIRST_SURE_DAY = date(1900, 3, 1)  # spreadsheets disagree about earlier days, or have none
_DATE_FORMAT = "yyyy-mm-dd"
_TIME_FORMAT = "yyyy-mm-dd hh:mm:ss"
_LINE_BREAK = re.compile(r"\r\n?")
_NUMERAL = re.compile(
    r"""
    -? (?P<currency> [$€£¥]? )
    (?P<whole> [0-9,]{1,20} )
    (?: \. (?P<fraction> [0-9]{1,15} ) )?
    (?P<percent> %? )
    """,
    re.VERBOSE,
)


class CellContent(NamedTuple):
    stored: str | int | float | datetime
    shown: str  # near enough to size the cell by
    number_format: str = GENERAL


def content_of(value: Value | None) -> CellContent:
    if value is None:
        return _text_content("")
    if value.moment:
        return _date_content(value)
    number = exact_number(value)
    if number is None or not _fits_a_cell(number):
        return _text_content(value.text)
    return _number_content(number, value.text)


def cell_text(text: str, limit: int = MAX_TEXT_LENGTH) -> str:
    """The text as a workbook can hold it. One that is too long ends by saying how much was cut."""
    text = storable(_LINE_BREAK.sub("\n", text))
    units = text.encode("utf-16-le")
    if len(units) <= limit * _UNIT_BYTES:
        return text
    kept_bytes = (limit - _CUT_MARK_LENGTH) * _UNIT_BYTES
    kept = units[:kept_bytes].decode("utf-16-le", errors="ignore")  # the cut may halve a character
    return f"{kept} [… {len(text) - len(kept):,} characters cut]"


def _text_content(text: str) -> CellContent:
    stored = cell_text(text)
    return CellContent(stored, stored)


def _date_content(value: Value) -> CellContent:
    try:
        moment = datetime.fromisoformat(value.moment)
    except ValueError:
        return _text_content(value.text)
    if moment.tzinfo is not None or moment.date() < _FIRST_SURE_DAY:
        return _text_content(value.moment)  # a workbook has no time zones
    has_time = ":" in value.moment
    if has_time:
        return CellContent(moment, moment.isoformat(timespec="seconds"), _TIME_FORMAT)
    return CellContent(moment, moment.date().isoformat(), _DATE_FORMAT)


def _fits_a_cell(number: int | float) -> bool:
    if isinstance(number, float):
        return True
    return abs(number) <= sys.float_info.max and len(significant_digits(str(number))) <= SURE_DIGITS


def _number_content(number: int | float, text: str) -> CellContent:
    """The number is shown as it was written, such as 1,200.50 or 12%, if a simple format does that."""
    is_short_integer = isinstance(number, int) and abs(number) < 10**SURE_DIGITS
    plain_format = "0" if is_short_integer else GENERAL  # General shows twelve digits or more with an exponent
    plain = CellContent(number, str(number), plain_format)
    numeral = _NUMERAL.fullmatch(text)
    if numeral is None or text == plain.shown:
        return plain
    written_format = _format_like(numeral)
    if format_number(number, written_format) == text:
        return CellContent(number, text, written_format)
    return plain


def _format_like(numeral: re.Match[str]) -> str:
    if "," in numeral["whole"]:
        digits = "#,##0"
    elif numeral["whole"].startswith("0"):
        digits = "0" * len(numeral["whole"])
    else:
        digits = "0"
    if numeral["fraction"]:
        digits += "." + "0" * len(numeral["fraction"])
    if numeral["currency"]:
        digits = f'"{numeral["currency"]}"{digits}'
    return digits + numeral["percent"]
