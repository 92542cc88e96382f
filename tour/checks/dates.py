"""Reads dates in English, French and German spellings.

A spelling that is open to doubt, like 03/04/2026, keeps every meaning that it can have.
"""

import re
from typing import NamedTuple

from tour.checks.numerals import by_word

NOT_GIVEN = 0


class Date(NamedTuple):
    """A part that the spelling leaves out is NOT_GIVEN."""

    year: int
    month: int
    day: int


class WrittenDate(NamedTuple):
    spelling: str
    meanings: set[Date]


_MONTH_NAMES = {
    1: "january janvier januar jänner jan janv",
    2: "february février fevrier februar feb févr fév",
    3: "march mars märz maerz mar mär mrz",
    4: "april avril apr avr",
    5: "may mai",
    6: "june juin juni jun",
    7: "july juillet juli jul juil",
    8: "august août aout aug",
    9: "september septembre sep sept",
    10: "october octobre oktober oct okt",
    11: "november novembre nov",
    12: "december décembre decembre dezember dec déc dez",
}
_MONTH_NUMBERS = by_word(_MONTH_NAMES)
_CENTURY = 2000  # of a year that is written with two digits
_PLACEHOLDER = " ; "  # keeps the numbers on either side of a date from being read as one

# The parts of a date. They are all compiled with re.VERBOSE, so a space that counts is written [ ].
_ANY_MONTH_NAME = "|".join(sorted(_MONTH_NUMBERS, key=len, reverse=True))
_MONTH_NAME = rf"(?P<month_name>{_ANY_MONTH_NAME}) (?![^\W\d]) \.?"  # a whole word, perhaps abbreviated
_MONTH_NUMBER = r"(?P<month> 1[0-2] | 0?[1-9] )"
_DAY = r"(?P<day> 3[01] | [12]\d | 0?[1-9] ) (?: st | nd | rd | th | er )?"
_YEAR = r"(?P<year> (?: 1[5-9] | 2[01] ) \d\d )"  # 1500 to 2199
_LONG_OR_SHORT_YEAR = r"(?P<year> \d{4} | \d\d )"
_SEPARATOR = r"(?P<separator>[-/.])"
_SAME_SEPARATOR = r"(?P=separator)"
_GAP = r"(?: [ \t]+ | [ \t]*\n[ \t>]* )"  # a date may be wrapped over two lines, even in a block quote
_DAY_BEFORE_MONTH = rf"{_DAY} \.? {_GAP} (?: of {_GAP} )?"

# What tells a date from text that only looks like one.
_NOT_AFTER_WORD_OR_NUMBER = r"(?<![^\W_]) (?<!\d[.,])"
_NOT_BEFORE_DIGITS_OR_UNIT = r"(?! [.,]?\d | [ ]?[%€] )"
_NOT_BEFORE_WORD_OR_THOUSANDS = r"(?! [^\W_] | [ ]\d{3} )"
_NOT_A_COMMON_WORD = r"(?! (?-i: may | march | mar | sept ) [ ] )"  # as in "clause 3 may apply"
_CAPITALISED = r"(?= (?-i:[A-Z]) )"


def _form(pattern: str) -> re.Pattern[str]:
    return re.compile(f"{_NOT_AFTER_WORD_OR_NUMBER} {pattern} {_NOT_BEFORE_DIGITS_OR_UNIT}", re.VERBOSE | re.IGNORECASE)


# The fuller forms come first, so that "3 March 2026" is not taken for "March 2026".
_FORMS = [
    # 2026-03-31
    _form(rf"{_YEAR} {_SEPARATOR} {_MONTH_NUMBER} {_SAME_SEPARATOR} {_DAY}"),
    # 31.03.2026 or 3/31/26
    _form(rf"(?P<first>\d\d?) {_SEPARATOR} (?P<second>\d\d?) {_SAME_SEPARATOR} {_LONG_OR_SHORT_YEAR}"),
    # 31-Mar-26
    _form(rf"{_DAY} - {_MONTH_NAME} - {_LONG_OR_SHORT_YEAR}"),
    # 31st of March, 2026
    _form(rf"{_DAY_BEFORE_MONTH} {_MONTH_NAME} ,? {_GAP} {_YEAR}"),
    # March 31, 2026
    _form(rf"{_MONTH_NAME} {_GAP} {_DAY} ,? {_GAP} {_YEAR}"),
    # March 2026
    _form(rf"{_MONTH_NAME} {_GAP} {_YEAR}"),
    # 31 March
    _form(rf"{_DAY_BEFORE_MONTH} {_NOT_A_COMMON_WORD} {_MONTH_NAME}"),
    # March 31
    _form(rf"{_CAPITALISED} {_MONTH_NAME} {_GAP} {_DAY} {_NOT_BEFORE_WORD_OR_THOUSANDS}"),
]


def take_dates(text: str) -> tuple[str, list[WrittenDate]]:
    """The text without its dates, and the dates."""
    dates = []

    def take(match: re.Match[str]) -> str:
        meanings = _meanings(match.groupdict())
        if not meanings:
            return match[0]
        spelling = " ".join(match[0].split())
        dates.append(WrittenDate(spelling, meanings))
        return _PLACEHOLDER

    for form in _FORMS:
        text = form.sub(take, text)
    return text, dates


def _meanings(parts: dict[str, str]) -> set[Date]:
    if "first" in parts:
        return _meanings_in_either_order(parts)
    day = int(parts.get("day", NOT_GIVEN))
    return {Date(_year(parts), _month(parts), day)}


def _meanings_in_either_order(parts: dict[str, str]) -> set[Date]:
    """With points, the day always comes first. With slashes or dashes, the month may."""
    if _is_version_number(parts):
        return set()
    year = _year(parts)
    first = int(parts["first"])
    second = int(parts["second"])
    candidates = [Date(year, month=second, day=first)]
    if parts["separator"] != ".":
        candidates.append(Date(year, month=first, day=second))
    return {date for date in candidates if _is_possible(date)}


def _is_version_number(parts: dict[str, str]) -> bool:
    """1.2.26 is a version, whereas 01.02.26 and 1.2.2026 are dates."""
    is_padded = len(parts["first"]) == 2 and len(parts["second"]) == 2
    return parts["separator"] == "." and len(parts["year"]) == 2 and not is_padded


def _is_possible(date: Date) -> bool:
    return 1 <= date.month <= 12 and 1 <= date.day <= 31


def _year(parts: dict[str, str]) -> int:
    if "year" not in parts:
        return NOT_GIVEN
    if len(parts["year"]) == 2:
        return _CENTURY + int(parts["year"])
    return int(parts["year"])


def _month(parts: dict[str, str]) -> int:
    if "month" in parts:
        return int(parts["month"])
    # The pattern lets "İ" stand for "i", and lower() does not, so the name may be missing from the table.
    return _MONTH_NUMBERS.get(parts["month_name"].lower(), NOT_GIVEN)
