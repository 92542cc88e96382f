"""The spellings of an amount: a number with its sign, its scale ("million") and its unit ("€", "%"), or a range."""

import re
from dataclasses import dataclass, replace
from decimal import Decimal

from tour.checks.figures import codes, dates, times
from tour.checks.figures.meanings import Amount, Figure, Meaning, Verbatim, scaled
from tour.checks.figures.numerals import NARROW_SPACE, NUMERAL, YEAR, DecimalMark, values_of
from tour.checks.figures.spelling import Setting, Spelling, any_of, unnamed
from tour.checks.figures.units import (
    ANY_SCALE,
    ANY_SHORT_SCALE,
    ANY_UNIT,
    CURRENCY_BEFORE,
    FLAGS,
    LETTER,
    NO_SCALE,
    NO_UNIT,
    PERCENT,
    WORD_END,
    scale_of,
    unit_of,
)

_MAX_FALL = 10  # "from 6 to 5 million" is a range of millions, and "from 800 to 2 million" is not

_SPACE = rf"[ {NARROW_SPACE}]"
_AMOUNT = rf"""
    (?P<open_bracket> \( )?
    (?P<minus> (?<!{LETTER}) (?<![\d_%€$£¥.,)/-]) - | [△▲] )?   # not the hyphen of 10-20 or A-4
    (?: (?P<currency> {CURRENCY_BEFORE} ) {_SPACE}* (?P<inner_sign> [-(] )? )?
    (?P<numeral> {NUMERAL} )
    (?: e (?P<exponent> [-+]\d\d? ) (?!\d) )?
    (?:
        (?: {_SPACE} | -(?=\w{{4}}) | [ ]*\n[ ]* (?=\w{{4}}) )?  # only a long word counts from the next line
        (?P<scale> {ANY_SCALE} ) (?: {WORD_END} | (?=EUR|USD|GBP|CHF) | (?<=[^\x00-\x7f]) ) (?!克|米|瓦)
      | (?P<gap> {_SPACE} )? (?P<short_scale> {ANY_SHORT_SCALE} ) (?! {LETTER} | [\d/] )
    )?
    (?: {_SPACE}? (?P<unit> {ANY_UNIT} ) (?: (?<!{LETTER}) | {WORD_END} ) (?! (?<=[€$£₹]) [ ]?[(-]?\d ) )?
    (?P<close_bracket> \) )?
    (?P<trailing_minus> - (?= \s | \Z ) )?
"""
_ONE_AMOUNT = re.compile(_AMOUNT, FLAGS)
# Two texts may disagree on what these mean: 1,234; 120 135, which may be two numbers; and 1.10, which may be a version.
# Written alike, they are the same figure all the same.
_OPEN_TO_DOUBT = re.compile(r"\d{1,3},\d{3}|.* .*|\d{1,3}\.\d{1,3}")
_OF_A_LENGTH = re.compile(r"[ -](?:long|high|tall|wide|deep|thick|away|above|below|apart|[x×] ?\d)\b")
_SCALE_WITH_DECIMAL_COMMA = re.compile(r"milliard|millionen|mio|mrd|md|tsd|tausend", re.IGNORECASE)


@dataclass(slots=True)
class _WrittenAmount:
    spelling: str
    numeral: str
    values: list[Decimal]
    signs: tuple[str, ...]  # each that it may have
    scales: tuple[int, ...]
    unit: str

    def figure(self, setting: Setting) -> Figure:
        meanings: list[Meaning] = []
        for sign in self.signs:
            for scale in self.scales:
                meanings += self._meanings(sign, scale, self.unit)
            for heading in setting.headings:
                if self._is_under(heading.unit, setting):
                    meanings += self._meanings(sign, heading.scale, self.unit or heading.unit)
        return Figure(self.spelling, meanings)

    def _meanings(self, sign: str, scale: int, unit: str) -> list[Meaning]:
        meanings: list[Meaning] = []
        for value in self.values:
            signed = value.copy_negate() if sign else value  # unlike the minus operator, it never rounds
            meanings.append(Amount(scaled(signed, scale), unit))
        if not self.values or _OPEN_TO_DOUBT.fullmatch(self.numeral):
            power = f"e{scale}" if scale else ""
            text = f"{sign}{self.numeral}{power}"
            if " " in self.numeral:  # two bare columns, 12 and 450, must not bear out 12 450 €
                meanings.append(Verbatim(f"{text} {unit} as it stands"))
            else:
                meanings.append(Verbatim(text, unit))
        return meanings

    def _is_under(self, heading_unit: str, setting: Setting) -> bool:
        if self.scales != (NO_SCALE,) or self.unit == PERCENT:
            return False
        if self.unit and heading_unit and self.unit != heading_unit:
            return False
        return setting.is_table or not self.is_year

    @property
    def is_year(self) -> bool:
        return YEAR.fullmatch(self.spelling) is not None


def _written(match: re.Match[str], setting: Setting) -> _WrittenAmount:
    numeral = match["numeral"]
    values = values_of(numeral, _decimal_mark(match, setting.mark))
    if " " in numeral and not setting.spaces_join:
        values = []
    unit = unit_of(match["currency"] or match["unit"])
    return _WrittenAmount(match[0].strip("() "), numeral, values, _signs(match), _scales(match), unit)


def _decimal_mark(match: re.Match[str], usual: DecimalMark) -> DecimalMark:
    """Where the text leaves it open, the amount may show it: $1.125 and 1.125 billion are English."""
    if usual in (DecimalMark.POINT, DecimalMark.COMMA):
        return usual
    if match["scale"] and _SCALE_WITH_DECIMAL_COMMA.match(match["scale"]):
        return DecimalMark.COMMA
    if match["scale"] or match["short_scale"] or match["currency"] in ("$", "£") or match["unit"] == PERCENT:
        return DecimalMark.POINT
    return usual


def _signs(match: re.Match[str]) -> tuple[str, ...]:
    """Accounts write a loss as (5), as 5- or as △5, each of which may also be no sign at all."""
    if match["minus"] == "-" or match["inner_sign"] == "-":
        return ("-",)
    is_in_brackets = match["close_bracket"] and (match["open_bracket"] or match["inner_sign"])
    if is_in_brackets or match["trailing_minus"] or match["minus"]:
        return ("", "-")
    return ("",)


def _scales(match: re.Match[str]) -> tuple[int, ...]:
    exponent = int(match["exponent"] or NO_SCALE)
    short_scale = match["short_scale"]
    if not short_scale:
        return (exponent + scale_of(match["scale"]),)
    if match["currency"] or match["unit"]:
        return (scale_of(short_scale),)
    if short_scale != "m" or match["gap"] or _OF_A_LENGTH.match(match.string, match.end()):
        return (exponent,)
    return (NO_SCALE, scale_of(short_scale))


def _amounts(match: re.Match[str], setting: Setting) -> list[Figure]:
    """One amount, or the two ends of a range."""
    first = _written(match, setting)
    if not match["last"]:
        return _figures(first, setting)
    # The pattern of a range has no groups for the parts of its last amount.
    last_match = _ONE_AMOUNT.match(match.string, match.start("last"))
    assert last_match is not None
    last = _written(last_match, setting)
    first.spelling = match.string[match.start() : match.start("link")].strip("() ")
    if not first.is_year and not last.is_year:
        is_sure = match["link"] not in _LOOSE_LINKS or bool(_AFTER_BETWEEN.match(match.string, match.start()))
        first, last = _as_range(first, last, is_sure=is_sure)
    return _figures(first, setting) + _figures(last, setting)


def _as_range(first: _WrittenAmount, last: _WrittenAmount, *, is_sure: bool) -> tuple[_WrittenAmount, _WrittenAmount]:
    """Both ends of "$510-530 million" are millions of dollars."""
    if first.unit and last.unit and first.unit != last.unit:
        return first, last
    if first.unit == PERCENT and last.unit == NO_UNIT:  # as in "up 5% to 6 million"
        return first, last
    if is_sure:
        unit = first.unit or last.unit
        first = replace(first, unit=unit)
        last = replace(last, unit=unit)
    if first.scales != (NO_SCALE,) or not first.values or not last.values:
        return first, last
    if first.values[0] > last.values[0] * _MAX_FALL:
        return first, last
    if is_sure:
        return replace(first, scales=last.scales), last
    return replace(first, scales=(NO_SCALE, *[scale for scale in last.scales if scale])), last


def _figures(amount: _WrittenAmount, setting: Setting) -> list[Figure]:
    """A numeral like 1,2,3 is a list."""
    if amount.values or "," not in amount.numeral:
        return [amount.figure(setting)]
    figures = []
    for numeral in amount.numeral.split(","):
        part = replace(amount, spelling=numeral, numeral=numeral, values=values_of(numeral, setting.mark))
        figures.append(part.figure(setting))
    return figures


_LOOSE_LINKS = (" - ", " – ", " and ", " or ", " et ", " ou ", " und ", " oder ")  # these also part two amounts
_AFTER_BETWEEN = re.compile(r"(?<=between )|(?<=entre )|(?<=zwischen )", re.IGNORECASE)
_LINK = rf"[-–~〜至到] | から | [ ](?:to|à|bis|~)[ ] | {'|'.join(map(re.escape, _LOOSE_LINKS))}"
_OTHER_FIGURE = any_of(dates.STARTING_WITH_DIGIT + times.STARTING_WITH_DIGIT + codes.STARTING_WITH_DIGIT)

AMOUNTS = Spelling(
    rf"{_AMOUNT} (?: (?P<link> {_LINK} ) (?! \( | {_OTHER_FIGURE} ) (?P<last> {unnamed(_AMOUNT)} ) )?", _amounts
)
FIRST_LETTERS = {"us", "eur", "gbp", "chf", "jpy", "cny", "rmb", "inr"}
