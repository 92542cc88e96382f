"""Finds the headings that give a scale to the numbers under them, such as "in thousands" or "€m"."""

import re

from tour.checks.figures.spelling import ScaleHeading
from tour.checks.figures.units import ANY_SCALE, ANY_SHORT_SCALE, FLAGS, LETTER, UNITS, WORD_END, scale_of, unit_of

Headings = tuple[ScaleHeading, ...]

_THOUSANDS = 3
_MONEY = " | ".join(["¥", *list(UNITS.values())[1:]])
_ZEROS = r"['’]?000(?:['’]?s)? (?![.,]?\d)"
_WORD = rf"(?= \w{{2}} | [^\x00-\x7f] ) (?!MM|mill?\b) (?:{ANY_SCALE})"  # a single letter needs a currency beside it
_ANY = rf"{ANY_SCALE} | {ANY_SHORT_SCALE} | {_ZEROS}"
_OF_MONEY = rf"(?: [ ] (?: of[ ] (?:u\.?s\.?[ ])? )? (?P<unit>{_MONEY}) {WORD_END} )?"
_NOT_AFTER_NUMBER = r"(?<![\d.,〇一二三四五六七八九十百千数]) (?<!\d\s)"
_ALL_FIGURES = r"(?: figures | amounts | values | numbers | dollars | montants | chiffres | angaben | beträge )"
_STATED = (
    r"(?: [ ] (?: are | sont | sind ) )? (?: [ ] (?: stated | expressed | shown | given | presented | exprimés ) )?"
)

_LINE_OR_BRACKET_START = r"(?: ^ | (?<=[(\[,:;–-]) | (?<=[,:;–-][ ]) )"
_CELL_START = r"(?: ^ | (?<=[(\[\":]) | (?<=[,:][ ]) )"
_COUNTED = "shares | units | tonnes | tons"

_FORMS = [
    # €m, EUR million, £'000 and $ in thousands
    rf"(?P<unit>{_MONEY}) [ _]? (?:in[ ])? (?P<scale>{_ANY}) {WORD_END} (?! ['’&-]\w )",
    # k€, TEUR, Mio. € and 万元, but not the end of "five million EUR"
    rf"""
    (?: (?! [a-z]{{5}} ) | {_LINE_OR_BRACKET_START} | (?<=in[ ]) )
    (?P<scale> {_ANY} | (?-i:T) ) [ _]? (?P<unit>{_MONEY}) {WORD_END} (?! [ ]?\d{{1,3}}[.,]\d )
    """,
    # (in thousands of euros), and "amounts are stated in millions"
    rf"""
    (?: {_LINE_OR_BRACKET_START} | {_ALL_FIGURES} {_STATED} [ ] ) (?:in|en) [ ]
    (?P<scale>{_WORD} | {_ZEROS}) {WORD_END} {_OF_MONEY} (?! [ ]of[ ] (?! {_MONEY} | {_COUNTED} ) )
    """,
    # Sales in millions, and sales_millions
    rf"(?: (?:in|en)[ ] | (?<=_) ) (?P<scale>{_WORD} | (?<=_)k ) {_OF_MONEY} (?= [ ]* (?: $ | [):,\"_] ) )",
    # (millions), ('000), and a cell that says no more
    rf"""
    {_CELL_START} (?P<scale>{_WORD} | (?!000\W|000$){_ZEROS} | (?<=\()000 )
    {_OF_MONEY} [人股株]? (?= $ | [)\]":] )
    """,
]
_HEADINGS = [re.compile(rf"(?<!{LETTER}) {_NOT_AFTER_NUMBER} {form}", FLAGS) for form in _FORMS]
_NOTE = re.compile(
    rf"^ \W{{0,5}} (?: \w+:[ ] )? (?: (?:all|alle|tous[ ]les)[ ] )? {_ALL_FIGURES} {_STATED} [ ][ie]n[ ] .*",
    FLAGS | re.MULTILINE,
)
_ONLY_NUMBERS = re.compile(r"[\W_]*+(?!(?:19|20)\d\d\b)\d[\W\d]*")
_STARTS_WITH_SCALE = re.compile(rf"\s* {_WORD} {WORD_END}", FLAGS)

# Every heading has one of these, which are much faster to look for.
_HINTS = (
    *("thousand", "illi", "mille", "tausend", "tsd", "mio", "mrd", "lakh", "crore", "bn", "mn", "ln", "_k"),
    *("000s", "'000", "’000", "(000", "eur", "usd", "gbp", "chf", "jpy", "cny", "rmb", "inr", *"千万萬亿億兆"),
)
_IN_PLAIN_NUMBERS = b"0123456789.,-/:% \n"
_SIGNS = "€$£¥₹"
_SIGN_WITHOUT_AMOUNT = re.compile(rf"[{_SIGNS}](?! ?[1-9(-]|0\.)(?<!\d.)(?<!\d .)")


def may_have_heading(text: str) -> bool:
    if not text.encode(errors="replace").translate(None, _IN_PLAIN_NUMBERS):
        return False
    lower = text.lower()
    if any(hint in lower for hint in _HINTS):
        return True
    return any(sign in text for sign in _SIGNS) and _SIGN_WITHOUT_AMOUNT.search(text) is not None


def ends_an_amount(line: str, line_above: str) -> bool:
    """Whether the line starts with the "million" of a number that was wrapped."""
    return line_above.rstrip()[-1:].isdigit() and _STARTS_WITH_SCALE.match(line) is not None


def headings_in(line: str) -> Headings:
    headings = [_heading(match) for match in _matches(line)]
    # Two forms can find the same heading, one of them with its unit.
    with_unit = {heading.scale for heading in headings if heading.unit}
    return tuple({heading for heading in headings if heading.unit or heading.scale not in with_unit})


def labels_its_own_line(line: str) -> bool:
    """Whether its numbers follow a heading at once, as in "Revenue (€m): 433". It then says nothing of other lines."""
    return any(_ONLY_NUMBERS.fullmatch(match.string, match.end()) for match in _matches(line))


def is_only_heading(cell: str) -> bool:
    return any(len(match[0]) * 2 > len(cell) for match in _matches(cell))


def headings_of_note(text: str) -> Headings:
    """A note like "All amounts in thousands" may stand below its numbers."""
    note = _NOTE.search(text)
    return headings_in(note[0]) if note else ()


def _matches(line: str) -> list[re.Match[str]]:
    if not may_have_heading(line):
        return []
    line = line.strip()
    return [match for pattern in _HEADINGS for match in pattern.finditer(line)]


def _heading(match: re.Match[str]) -> ScaleHeading:
    scale = scale_of(match["scale"]) or _THOUSANDS  # the zeros, and the T of TEUR
    return ScaleHeading(scale, unit_of(match["unit"]))
