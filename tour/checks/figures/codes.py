"""The spellings of figures that are no amounts: versions, clause numbers, ordinals, fractions and identifiers."""

import re
from decimal import Decimal

from tour.checks.figures.meanings import Amount, Figure, Meaning, Ordinal, Verbatim
from tour.checks.figures.spelling import Setting, Spelling
from tour.checks.figures.units import ANY_SCALE, ANY_UNIT, LETTER, WORD_END

_NO_AMOUNT = rf"(?! [.,]?\d | [ ]? (?: (?=\w{{3}}) (?:{ANY_SCALE}) | {ANY_UNIT} ) {WORD_END} )"
_EXACT_DENOMINATORS = (2, 4, 5, 8)
_SLASH = "[/\u2044]"


def _code(match: re.Match[str], _setting: Setting) -> list[Figure]:
    return [Figure(match["code"], [Verbatim(match["code"].lower())])]


def _ordinal(match: re.Match[str], _setting: Setting) -> list[Figure]:
    number = int(match["number"])
    return [Figure(match[0], [Ordinal(number), Amount(Decimal(number))])]


def _fraction(match: re.Match[str], _setting: Setting) -> list[Figure]:
    """3/4 is one figure, which a 3 and a 4 do not bear out. But in a source it may be a score, and bear them out."""
    numerator = Decimal(match["numerator"])
    denominator = Decimal(match["denominator"])
    whole = match.groupdict().get("whole")
    name = f"{numerator}/{denominator}"
    if whole:
        name = f"{whole} {name}"
    meanings: list[Meaning] = [Verbatim(name)]
    if denominator in _EXACT_DENOMINATORS and numerator < denominator:
        meanings.append(Amount(Decimal(whole or 0) + numerator / denominator))
    if whole:
        return [Figure(match[0], meanings)]
    return [Figure(match[0], meanings, in_source=(Amount(numerator), Amount(denominator)))]


def _score(match: re.Match[str], _setting: Setting) -> list[Figure]:
    """The 3 of "3 out of 4", which bears out 3/4."""
    fraction = Verbatim(f"{match[0]}/{match['denominator']}")
    return [Figure(match[0], [Amount(Decimal(match[0]))], in_source=(fraction,))]


def _number_in_name(match: re.Match[str], _setting: Setting) -> list[Figure]:
    return [Figure(match[0], [Amount(Decimal(match["number"])), Verbatim(match["number"])])]


def _name(_match: re.Match[str], _setting: Setting) -> list[Figure]:
    return []


_FRACTION = rf"(?P<numerator>[1-9]) {_SLASH} (?P<denominator>[2-9]) (?! [.,/]?\d )"
# A hash or a UUID, whose digits would bear out almost any short number.
_HASH = Spelling(
    r"(?P<code> [\da-f]{8} (?:-[\da-f]{4}){3} -[\da-f]{12} | (?= \d*+[a-f]++\d++[a-f] ) [\da-f]{7,}+ ) (?!\w)", _code
)

STARTING_WITH_DIGIT = [
    _HASH,
    # 1.2.3, unless it is 1.234.567
    Spelling(r"(?! \d{1,3} (?:\.\d{3})++ (?!\.?\d) ) (?P<code> \d++ (?:\.\d++){2,} )", _code),
    # 36:15, which is no time of day
    Spelling(r"(?P<code> \d++ (?: :[0-5]\d ){1,2} ) (?! [.,]?\d )", _code),
    # 3rd and 3e
    Spelling(
        rf"(?P<number>\d{{1,4}}) (?: st | nd | rd | th | er | ère | ème | (?-i:e) ) {WORD_END} (?![-+]?\d)", _ordinal
    ),
    # 2 1/2 and 3/4
    Spelling(rf"(?P<whole>\d{{1,3}}) [- ] {_FRACTION}", _fraction),
    Spelling(rf"(?<!/) {_FRACTION}", _fraction),
    Spelling(r"[1-9] (?= [ ] (?: out[ ]of | of | in | sur | von ) [ ] (?P<denominator>[2-9]) (?![.,]?\d) )", _score),
]
STARTING_WITH_WORD = [
    # v1.10 and section 4.10, which are not 1.1 and 4.1
    Spelling(rf"(?: v\.? | version[ ] ) (?P<code> \d++ (?:\.\d++)*+ ) {_NO_AMOUNT}", _code),
    Spelling(rf"(?: section | clause | article ) s? [ ] (?P<code> \d++ \.\d\d? ) {_NO_AMOUNT}", _code),
]
FIRST_LETTERS = {"v", "sec", "cla", "art"}
STARTING_IN_NAME = [
    _HASH,
    # INV20391. A shorter number, as in Q3 or CO2, is only part of its name.
    Spelling(rf"{LETTER}++ (?P<number> \d{{3,}}+ (?:\.\d+)? ) (?! {LETTER}+\d | ,\d )", _number_in_name),
    Spelling(rf"{LETTER}++ \d{{1,2}}+ (?! [.,]\d{{2}} ) (?: \.\d )? (?: {LETTER}++ \d*+ )*+", _name),
]
