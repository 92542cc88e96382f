"""Finds the figures of a stretch. At each place, the first spelling in the table that fits decides what stands there.

To add a spelling, give it a pattern and a reader in the module for its kind.
"""

import re
import unicodedata
from collections.abc import Iterator

from tour.checks.figures import amounts, chinese, codes, dates, times
from tour.checks.figures.meanings import Figure
from tour.checks.figures.numerals import NARROW_SPACE
from tour.checks.figures.spelling import Setting, unnamed
from tour.checks.figures.units import FLAGS, LETTER
from tour.checks.figures.words import figures_in_words

_FIRST_LETTERS = "|".join(sorted(dates.FIRST_LETTERS | codes.FIRST_LETTERS | amounts.FIRST_LETTERS))
_WORD_START = rf"(?<!{LETTER})"
_NO_SPACE_OR_INNER_LETTER = rf"(?! [ ] | (?<={LETTER}) {LETTER} )"  # most places are one, and start no figure

# The spellings, under what they start with. A place that starts none is passed over with one test each.
_TABLE = {
    r"(?=\d)": [
        *dates.STARTING_WITH_DIGIT,
        *times.STARTING_WITH_DIGIT,
        *codes.STARTING_WITH_DIGIT,
        chinese.MIXED,
        amounts.AMOUNTS,
    ],
    rf"(?=[-(.€$£¥₹△▲上下早晚午{chinese.FIRST_CHARACTERS}])": [
        *times.STARTING_WITH_SIGN,
        *chinese.STARTING_WITH_SIGN,
        chinese.MIXED,
        amounts.AMOUNTS,
    ],
    rf"{_WORD_START} (?={_FIRST_LETTERS})": [*dates.STARTING_WITH_WORD, *codes.STARTING_WITH_WORD, amounts.AMOUNTS],
    rf"{_WORD_START} (?={LETTER}++\d)": codes.STARTING_IN_NAME,
}
_SPELLINGS = [spelling for spellings in _TABLE.values() for spelling in spellings]


def _token_pattern() -> re.Pattern[str]:
    """Each spelling ends in an empty group, whose number says which one fitted."""
    branches = []
    for start, spellings in _TABLE.items():
        patterns = [f"{unnamed(spelling.pattern.pattern)} ()" for spelling in spellings]
        branches.append(f"{start} (?: {' | '.join(patterns)} )")
    return re.compile(f"{_NO_SPACE_OR_INNER_LETTER} (?: {' | '.join(branches)} )", FLAGS)


_TOKEN = _token_pattern()

_REWRITES = [
    # NFKC would join the mark of a footnote or of a list item to the number beside it.
    (re.compile("[⁰¹²³⁴⁵⁶⁷⁸⁹①-⒛]+"), "\u2060"),
    (re.compile(r"(?<=\d)(?=[¼-¾⅐-⅞])"), " "),
    # A wide comma parts two numbers, unless the digits are wide too.
    (re.compile("(?<=[0-9])，"), ", "),
]
_GROUPING_SPACE = re.compile(r"(?<=\d)[\xa0\u2007\u2009\u202f](?=\d)")
_TYPOGRAPHIC_MINUS = re.compile(
    r"""
      −                         # the minus sign itself
    | – (?=[€$£]?\d) (?:        # an en dash before a number, unless an amount comes before it, as in 10–20
          (?<![\w\s%€].) | (?<=[^\d%€]\s.) | (?<=^.)
      )
    """,
    re.VERBOSE,
)
_EMPHASIS_BETWEEN_NUMBERS = re.compile(r"(?<=\d)(?:[*_`]++ ?[*_`]*+| [*_`]++)(?=\d)")
_EMPHASIS_OR_ESCAPE = re.compile(r"[*`]+|(?<!\w)_++|(?<!_)_++(?!\w)|\\(?=[^\w\s])")
_MAY_HAVE_MARKUP = re.compile(r"[*_`\\]")


def figures_in(text: str, setting: Setting) -> Iterator[Figure]:
    """`text` must be normalised. A figure that is written twice in the same way comes once."""
    seen = set()
    for token in _TOKEN.finditer(text):
        key = (token.lastindex, token[0])
        if key in seen:
            continue
        seen.add(key)
        assert token.lastindex is not None
        spelling = _SPELLINGS[token.lastindex - 1]
        match = spelling.pattern.match(text, token.start())
        assert match is not None
        yield from spelling.read(match, setting)
    yield from figures_in_words(text, is_english=setting.is_english)


def normalised(text: str) -> str:
    """The text without emphasis, and with one spelling for each kind of space, digit and minus sign."""
    # Every character that is rewritten here, but for the two dashes, is one that NFKC would change.
    if not unicodedata.is_normalized("NFKC", text) or "−" in text or "–" in text:
        for pattern, replacement in _REWRITES:
            text = pattern.sub(replacement, text)
        parts = [unicodedata.normalize("NFKC", part) for part in _GROUPING_SPACE.split(text)]
        text = _TYPOGRAPHIC_MINUS.sub("-", NARROW_SPACE.join(parts))
    if _MAY_HAVE_MARKUP.search(text):
        text = _EMPHASIS_BETWEEN_NUMBERS.sub(" ; ", text)
        text = _EMPHASIS_OR_ESCAPE.sub("", text)
    return text
