"""Reads the value of a number that is written in digits.

Writers differ on which of the point and the comma is the decimal mark. A mark is taken as decimal only where the
digits, or the other numbers of the same text, show it to be.
"""

import re
from decimal import Decimal
from enum import Enum, auto

MAX_LENGTH = 40  # anything longer is an identifier, and is only compared as text
NARROW_SPACE = "\u2009"  # stands for each space that only groups digits, and never parts two numbers

NUMERAL = rf"""
    (?:
        \d{{1,3}} (?: [ {NARROW_SPACE}'’]\d{{3}} )+ (?!\d) (?: [.,]\d+ (?![.,]?\d) | (?![.,]\d) )  # 1 234,5
      | \d++ (?: [.,]\d++ )*+                                                                      # 1,234.5
      | (?<![.\w]) \.\d++                                                                          # .5
    )
"""
YEAR = re.compile(r"(?:19|20)\d\d")

_NUMERAL = re.compile(NUMERAL, re.VERBOSE)
_NOT_A_DIGIT = re.compile(r"\D")
_THOUSANDS_OR_FRACTION = re.compile(r"\d{1,3}[.,]\d{3}")  # 1,234 and 1.234 can each be either
_LIKE_A_SECTION = re.compile(r"[1-9]\d?\.\d\d?")


class DecimalMark(Enum):
    POINT = auto()
    LIKELY_POINT = auto()  # only numerals like 4.2 show it, and sections are numbered so in every language
    COMMA = auto()
    UNKNOWN = auto()


def _proof_of(decimal: str, thousands: str) -> re.Pattern[str]:
    """The spellings that make sense only with these two marks. The examples are for a decimal point."""
    return re.compile(
        rf"""
          \d{{1,3}} (?: [{thousands} {NARROW_SPACE}'’] \d{{3}} )+ [{decimal}] \d+  # 1,234.5 has both marks
        | \d{{1,3}} (?: [{thousands}] \d{{3}} ){{2,}}         # 1,234,567 repeats the other mark
        | \d\d? (?: ,\d\d )+ [{thousands}] \d{{3}} (?:\.\d+)? # 12,34,567 is grouped as in India
        | \d* [{decimal}] (?: \d{{1,2}} | \d{{4,}} )          # 1.25 has no group of three after the mark
        | (?: 0 | \d{{4,}} )? [{decimal}] \d{{3}}             # 0.125 and 1234.125 have no group before it
        """,
        re.VERBOSE,
    )


_PROOFS = {
    ".": _proof_of(decimal=".", thousands=","),
    ",": _proof_of(decimal=",", thousands="."),
}


def decimal_mark_of(text: str) -> DecimalMark:
    """UNKNOWN if the numerals of the text prove neither mark, or both."""
    numerals = set(_NUMERAL.findall(text))
    with_point = [numeral for numeral in numerals if _PROOFS["."].fullmatch(numeral)]
    with_comma = [numeral for numeral in numerals if _PROOFS[","].fullmatch(numeral)]
    if bool(with_point) == bool(with_comma):
        return DecimalMark.UNKNOWN
    if with_comma:
        return DecimalMark.COMMA
    if all(_LIKE_A_SECTION.fullmatch(numeral) for numeral in with_point):
        return DecimalMark.LIKELY_POINT
    return DecimalMark.POINT


def values_of(numeral: str, mark: DecimalMark) -> list[Decimal]:
    """What a run of digits and marks can mean. Nothing if it is not one number, like 1.2.3."""
    if len(numeral) > MAX_LENGTH:
        return []
    if "." not in numeral and "," not in numeral:
        return [Decimal(_digits_of(numeral))]
    for decimal, proof in _PROOFS.items():
        if proof.fullmatch(numeral):
            whole, _, fraction = numeral.partition(decimal)
            return [Decimal(f"{_digits_of(whole)}.{fraction}")]
    if _THOUSANDS_OR_FRACTION.fullmatch(numeral):
        return _doubtful_values(numeral, mark)
    return []


def _doubtful_values(numeral: str, mark: DecimalMark) -> list[Decimal]:
    """1,234 and 1.234 follow the decimal mark that the rest of their text uses."""
    thousands = Decimal(_digits_of(numeral))
    fraction = Decimal(numeral.replace(",", "."))
    if "," in numeral:
        return [fraction] if mark is DecimalMark.COMMA else [thousands]
    if mark is DecimalMark.POINT:
        return [fraction]
    if mark is DecimalMark.LIKELY_POINT:
        return [thousands, fraction]
    return [thousands]


def _digits_of(numeral: str) -> str:
    return _NOT_A_DIGIT.sub("", numeral)
