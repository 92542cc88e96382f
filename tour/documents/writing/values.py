"""What a format can safely make of a value. One that it would distort is written as its text."""

import math
import re

from tour.schema.rows import Value

SURE_DIGITS = 15  # a float holds every number of so many digits, and a spreadsheet keeps no more

_LARGEST_EXACT_INTEGER = 2**53  # in a float
_UNSTORABLE = re.compile(
    "["
    "\x00-\x08\x0b\x0c\x0e-\x1f"  # control characters, but for the tab and the line breaks
    "\ud800-\udfff"  # lone surrogates
    "\ufffe\uffff"  # no characters at all
    "]"
)
_START_OF_FORMULA = re.compile(
    r"""
    [\s\u200b-\u200f\u2060\ufeff]*  # spaces and invisible marks, which a spreadsheet may trim
    [=+\-@＝＋－＠\t\r]
    """,
    re.VERBOSE,
)
# Where the comma is the decimal mark, a spreadsheet splits at semicolons alone. It then overlooks the quotes around a
# field, so a cell may start in the middle of one. A list's dash is common there, and harmless, so it stays as it is.
BEFORE_INNER_FORMULA = re.compile(
    r"""
    (?<=[;\r\n])
    (?= [ \t"]* (?: =                                 # any formula
                  | [+\-@] [^;\r\n]*? (?: \w\( | \| )  # one that calls a function or a program
    ) )
    """,
    re.VERBOSE,
)
_SIGNED_AMOUNT = re.compile(
    r"""
    [+\-＋－] \s? [$€£¥]? \s?
    [.,]? \d [\d.,'\s]* (?: [eE][+-]?\d+ )?  # the number, in any spelling
    (?: [%$€£¥] | °? [^\W\d_]{1,12} )?       # its unit
    """,
    re.VERBOSE,
)
_EXPONENT = re.compile(r"[eE][+-]?\d+$")
_NOT_DIGIT = re.compile(r"[^0-9]")


def storable(text: str) -> str:
    """Show the characters that XML forbids as escapes, such as \\x00. Spreadsheets drop them from a CSV too."""
    return _UNSTORABLE.sub(lambda character: character[0].encode("unicode_escape").decode(), text)


def starts_like_formula(text: str) -> bool:
    return _START_OF_FORMULA.match(text) is not None


def runs_as_formula(cell: str) -> bool:
    """Whether a spreadsheet would compute this cell of a CSV. A signed amount is no formula, and nor is a bare dash."""
    if BEFORE_INNER_FORMULA.search(cell):
        return True
    text = cell.strip()
    if not starts_like_formula(text) or not text.strip("=+-@/ "):
        return False
    return _SIGNED_AMOUNT.fullmatch(text) is None


def exact_number(value: Value) -> int | float | None:
    """The value's number, a whole one as an int. None if it has none, or if digits were lost in making it a float."""
    number = value.number
    if not isinstance(number, float):
        return number
    if not math.isfinite(number):
        return None
    written_digits = significant_digits(value.text)
    if len(written_digits) > SURE_DIGITS and written_digits != significant_digits(repr(number)):
        return None
    if number.is_integer() and abs(number) <= _LARGEST_EXACT_INTEGER:
        return int(number)
    return number


def significant_digits(numeral: str) -> str:
    mantissa = _EXPONENT.sub("", numeral)
    return _NOT_DIGIT.sub("", mantissa).strip("0")
