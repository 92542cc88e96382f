"""Reads the amounts in a text: each number with its sign, its scale ("million") and its unit ("€", "%").

An amount keeps every reading that its spelling allows. Which of them a source bears out is decided in figures.py.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import TypeVar

from tour.checks.numerals import Value, usual_decimal_mark, values_of

Key = TypeVar("Key")

NO_UNIT = ""
PERCENT = "%"
NO_SCALE = 0

# These patterns ignore case except inside (?-i:...), and a space that counts is written [ ].
_UNITS = {
    PERCENT: "%|percent|per[ ]cent|pour[ ]cent|prozent",
    "EUR": "€|eur|euros?|d['’]euros",
    "USD": r"us\$|\$|usd|dollars?",
    "GBP": "£|gbp|pounds?[ ]sterling",
    "CHF": "chf",
    "JPY": "¥|jpy|yen",
}
SCALES = {  # by power of ten
    3: r"k|thousand|mille|tausend|tsd\.?",
    6: r"(?-i:M|MM)|mn|millions?|millionen|mio\.?",
    9: r"(?-i:B)|bn|billions?|milliards?|milliarden?|mrd\.?|(?-i:Mds?)",
    12: r"tn|trillions?",
}
_ANY_UNIT = "|".join(_UNITS.values())
_ANY_SCALE = "|".join(SCALES.values())

_AMOUNT = re.compile(
    rf"""
    (?P<open_bracket> \( )?
    (?P<minus> (?<![\w%€$£¥.,)/-]) - )?                     # not the hyphen of 10-20 or A-4
    (?:
        (?P<currency> [€$£¥] | \b(?:EUR|USD|GBP|CHF|JPY) ) [ ]?
        (?P<minus_after_currency> - )?
      | (?<![^\W_])                                         # not the end of a name like Q3
    )
    (?P<numeral>
        \d{{1,3}} (?: [ '’]\d{{3}} )+ (?!\d) (?: [.,]\d+ )? # 1 234,5 or 1'234.5
      | \d+ (?: [.,]\d+ )*                                  # 1234 or 1,234.5 or 1.2.3
      | (?<![.\w]) \.\d+                                    # .5
    )
    (?:
        (?: [ ] | [ ]*\n[ ]* (?=\w{{4}}) )?                 # only a long word counts from the next line
        (?P<scale> {_ANY_SCALE} ) (?![^\W\d_])
    )?
    (?: [ ]? (?P<unit> {_ANY_UNIT} ) (?![^\W_]) )?
    (?P<close_bracket> \) )?
    """,
    re.VERBOSE | re.IGNORECASE,
)
_SCALE_ON_ITS_OWN = re.compile(
    rf"""
    (?<![\w.,]) (?<!\d[ ])      # not after a number, nor inside a word
    ( {_ANY_SCALE} ) s?
    (?! [^\W_] | ['’] )         # not the start of a word
    """,
    re.VERBOSE | re.IGNORECASE,
)
_REST_OF_RANGE = re.compile(r" ?(?:[-–]|to|and|or|à|et|bis|und) ?[€$£¥]?\d")  # the " to 5" of "4 to 5"
_TRAILING_MINUS = re.compile(r"-(?:\s|$)")
_SPACE_OR_COMMA = re.compile(r"[ ,]")


@dataclass(frozen=True)
class AmountReading:
    """One way to understand an amount."""

    value: Value
    unit: str = NO_UNIT
    scale: int = NO_SCALE
    opens_range: bool = False  # as in "from 4 to 5 million", where the scale comes later


@dataclass(frozen=True)
class Amount:
    spelling: str
    readings: tuple[AmountReading, ...]
    parts: tuple["Amount", ...] = ()  # "12 345" may also be two numbers side by side


def amounts_in(text: str, *, is_source: bool) -> Iterator[Amount]:
    """A source is read more generously than the text that is checked against it."""
    matches = list(_AMOUNT.finditer(text))
    usual_mark = usual_decimal_mark(match["numeral"] for match in matches)
    for match in matches:
        numeral = match["numeral"]
        values = values_of(numeral, usual_mark)
        readings = _readings(match, [numeral, *values], is_source=is_source)
        pieces = _pieces(numeral, is_number=bool(values))
        parts = tuple(_bare_amount(piece, usual_mark) for piece in pieces)
        yield Amount(match[0].strip("() "), readings, parts)

        is_list = not values and "," in numeral  # like 1,2,3
        if is_source and is_list:
            yield from parts


def heading_scales(text: str) -> set[int]:
    """The scales that follow no number, as in the heading "Sales, in millions"."""
    scales = set()
    for word in _SCALE_ON_ITS_OWN.findall(text):
        scale = _look_up(SCALES, word.rstrip("s"), default=NO_SCALE)
        if scale != NO_SCALE:
            scales.add(scale)
    return scales


def _readings(match: re.Match[str], values: list[Value], *, is_source: bool) -> tuple[AmountReading, ...]:
    if match["minus"] or match["minus_after_currency"]:
        values = [_negated(value) for value in values]
    elif is_source and _may_be_a_loss(match):
        values = values + [_negated(value) for value in values]
    unit = _unit_of(match)
    scale = _look_up(SCALES, match["scale"], default=NO_SCALE)
    opens_range = _REST_OF_RANGE.match(match.string, match.end()) is not None
    return tuple(AmountReading(value, unit, scale, opens_range) for value in values)


def _may_be_a_loss(match: re.Match[str]) -> bool:
    """Accounts write a loss as (5) or as 5-."""
    if match["open_bracket"] and match["close_bracket"]:
        return True
    return _TRAILING_MINUS.match(match.string, match.end()) is not None


def _negated(value: Value) -> Value:
    if isinstance(value, str):
        return f"-{value}"
    return value.copy_negate()  # unlike the minus operator, it never rounds


def _unit_of(match: re.Match[str]) -> str:
    if match["currency"]:
        return _look_up(_UNITS, match["currency"], default=NO_UNIT)
    return _look_up(_UNITS, match["unit"], default=NO_UNIT)


def _look_up(patterns: dict[Key, str], spelling: str | None, default: Key) -> Key:
    """The key of the first pattern that the spelling fits."""
    if not spelling:
        return default
    for key, pattern in patterns.items():
        if re.fullmatch(pattern, spelling, re.IGNORECASE):
            return key
    return default


def _pieces(numeral: str, *, is_number: bool) -> list[str]:
    """The numbers that a numeral holds if it is really several: 12 345, or 1,2,3, or 1.2.3."""
    if is_number and " " not in numeral:
        return []
    if is_number or "," in numeral:
        return _SPACE_OR_COMMA.split(numeral)
    return numeral.split(".")


def _bare_amount(numeral: str, usual_mark: str | None) -> Amount:
    values = [numeral, *values_of(numeral, usual_mark)]
    return Amount(numeral, tuple(AmountReading(value) for value in values))
