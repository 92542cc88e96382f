"""Finds a quote that was retyped: with other quotation marks or dashes, and without what layout or Markdown added.

No letter, digit, sign or decimal mark may differ, and words that a space separates stay apart.

The search has two steps. The skeleton of the quote, which is all but its spaces and marks, is looked up in the skeleton
of the text. At each place where it is, every space and mark of the text must then have a spelling that the quote uses.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

import regex

from tour.documents.passages.emphasis import MARKS, UNSPACED
from tour.documents.passages.exact import SOFT_HYPHEN, ZERO_WIDTH, NormalText, TextSpan, normal_form
from tour.documents.passages.mapped import MappedText

# A text that repeats itself could have the skeleton at every offset. The search gives up after this many characters
# of comparisons that came to nothing.
MAX_CHARACTERS_REJECTED = 1_000_000

_LONG_DASH = "—"
_MINUS = "\u2212"
_DASHES = f"-{_LONG_DASH}{_MINUS}"
_GUILLEMETS = "«»\u2039\u203a"
_SHAPES = {
    "'": "\u2018\u2019\u201a\u201b\u2032\u2035\u02b9\u02bb\u02bc\u02bd\xb4\u055a\u05f3\u275b\u275c\ua78c\uff07",
    '"': "“”„‟″‶\u02ba\u02ee\u05f4\u275d\u275e\u2e42〝〞〟「」『』\uff62\uff63\uff02",
    "-": "\u2010\u2011\u2043\u058a\u05be\ufe63\uff0d",
    _LONG_DASH: "\u2012\u2013\u2015\u2e3a\u2e3b\ufe31\ufe32\ufe58",
    _MINUS: "\u02d7\u207b\u208b",
}
_PLAIN_SHAPES = {ord(shape): plain for plain, shapes in _SHAPES.items() for shape in shapes}
# In the text, a guillemet and a minus sign say something about their neighbours. In the quote they need not.
_QUOTE_SHAPES = str.maketrans(_GUILLEMETS + _MINUS, "\"\"''-")

_LOOSE_CHARACTERS = f" \n'\"{_DASHES}{_GUILLEMETS}{MARKS}{SOFT_HYPHEN}"
_NOT_IN_SKELETON = re.compile(f"[{re.escape(_LOOSE_CHARACTERS)}]+")
_MAX_MARKS_BESIDE_EACH = 4  # how many dropped marks may stand beside each mark that a quote starts with

# Before a digit, a soft hyphen may be what a PDF made of a minus sign or of the dash in a range, so it stays.
_INVISIBLE_IN_QUOTE = re.compile(rf"[{ZERO_WIDTH}]|{SOFT_HYPHEN}(?!\s*\d)")
_INVISIBLE_IN_TEXT = re.compile(
    rf"""
      [{ZERO_WIDTH}]
    | {SOFT_HYPHEN} (?! \s*\d | [^\S\n]* \n )  # at the end of a line, it shows that a word goes on
    """,
    re.VERBOSE,
)

_BROKEN_WORD = regex.compile(
    rf"""
    (?! (?<= \b \w ) . \n \w \b )  # a hyphen between two single letters is a minus sign or a range
    (?<= [\p{{L}}\p{{M}}] ) [-{SOFT_HYPHEN}] \n (?= \p{{L}} )
    (?! {UNSPACED} )               # and these scripts break a line without one
    """,
    regex.VERBOSE,
)
_BREAK_AFTER_DASH = regex.compile(rf"(?<=[\p{{L}}\p{{M}}\p{{N}}][{MARKS}'\")%]*[{_DASHES}]{{1,2}})\n")
_BREAK_IN_UNSPACED = regex.compile(rf"(?<={UNSPACED}[\p{{P}}`]{{0,4}})\n|\n(?=[\p{{P}}`]{{0,4}}{UNSPACED})")
# German points its guillemets inwards, and the spaces around those are ordinary ones.
_SPACE_INSIDE_GUILLEMETS = regex.compile(r"(?<=(?<![\w.,!?])[«\u2039])\s|\s(?=[»\u203a](?!\w))")
_TYPED_LONG_DASH = regex.compile(r"(?<!-)--(?![-\d])")
_BEFORE_NUMBER = regex.compile(r"\.?\d")
_INSIDE_NUMBER = regex.compile(
    rf"""
      (?<= \d ) [.,]? \d
    | (?<= \d [.,] ) \d
    | (?<= (?<!\w) [{_DASHES}.] [{MARKS}]* ) \d  # after its sign, or after a point with no zero before it
    """,
    regex.VERBOSE,
)
_DASH_THAT_IS_NO_SIGN = regex.compile(rf"(?<=\w[{MARKS}]*)[{_DASHES}]\n?[{MARKS}]*\.?\d")


class _Unit(NamedTuple):
    """One or two characters of the text, and each way in which a quote may spell them."""

    width: int
    spellings: tuple[str, ...]


class TolerantText:
    def __init__(self, source: MappedText) -> None:
        # The shapes go first, since NFKC would split an acute accent or a double prime in two.
        self._normal = NormalText(source.translated(_PLAIN_SHAPES).without(_INVISIBLE_IN_TEXT))
        self._text = self._normal.text
        self._skeleton = MappedText.of(self._text).without(_NOT_IN_SKELETON)

    def passages(self, quote: str) -> Iterator[TextSpan]:
        """Every occurrence, in order. A quote of nothing but marks has none."""
        quote = _folded(quote)
        characters_rejected = 0
        for first_letter in self._candidates(quote):
            passage = self._passage_around(first_letter, quote)
            if passage:
                yield passage
                continue
            characters_rejected += len(quote)
            if characters_rejected > MAX_CHARACTERS_REJECTED:
                return

    def _candidates(self, quote: str) -> Iterator[int]:
        """Each offset at which the skeleton of the quote starts."""
        skeleton = _NOT_IN_SKELETON.sub("", quote)
        if not skeleton:
            return
        index = self._skeleton.text.find(skeleton)
        while index >= 0:
            yield self._skeleton.original_start(index)
            index = self._skeleton.text.find(skeleton, index + 1)

    def _passage_around(self, first_letter: int, quote: str) -> TextSpan | None:
        """A quote that starts with marks starts some way before its first letter."""
        leading_marks = len(quote) - len(quote.lstrip(_LOOSE_CHARACTERS))
        earliest = max(0, first_letter - leading_marks * (1 + _MAX_MARKS_BESIDE_EACH))
        for start in range(first_letter, earliest - 1, -1):
            if start < first_letter and self._text[start] not in _LOOSE_CHARACTERS:
                break
            passage = self._passage_from(start, quote)
            if passage:
                return passage
        return None

    def _passage_from(self, start: int, quote: str) -> TextSpan | None:
        """Its length is that of its shortest spelling, so that no mark which could be dropped adds to it."""
        quote_offsets = {0}  # how far into the quote the spellings chosen so far can lead
        end = start
        length = 0
        while len(quote) not in quote_offsets:
            if not quote_offsets or end == len(self._text):
                return None
            unit = self._unit_at(end)
            quote_offsets = _advanced(quote_offsets, unit.spellings, quote)
            end += unit.width
            length += min(map(len, unit.spellings))
        if self._changes_a_number(start, end):
            return None
        return self._normal.passage(start, end, length)

    def _changes_a_number(self, start: int, end: int) -> bool:
        """A passage that is cut out of "-1.50" or "10-20" could be read as another number."""
        if _INSIDE_NUMBER.match(self._text, start) or _INSIDE_NUMBER.match(self._text, end):
            return True
        return bool(_DASH_THAT_IS_NO_SIGN.match(self._text, start))

    def _unit_at(self, offset: int) -> _Unit:
        character = self._text[offset]
        if character not in _LOOSE_CHARACTERS:
            return _Unit(1, (character,))
        if character in " \n":
            return _Unit(1, self._spellings_of_space(offset))
        if character in _DASHES or character == SOFT_HYPHEN:
            return self._dash_at(offset)
        if self._normal.is_emphasis(offset):
            return _Unit(1, (character, ""))
        if character in "*_":
            return _Unit(1, (character,))
        return _Unit(1, self._spellings_of_quotation_mark(offset))

    def _spellings_of_space(self, offset: int) -> tuple[str, ...]:
        for droppable in (_BREAK_AFTER_DASH, _BREAK_IN_UNSPACED, _SPACE_INSIDE_GUILLEMETS):
            if droppable.match(self._text, offset):
                return (" ", "")
        return (" ",)

    def _dash_at(self, offset: int) -> _Unit:
        character = self._text[offset]
        is_broken_word = _BROKEN_WORD.match(self._text, offset)
        if character == SOFT_HYPHEN and is_broken_word:
            return _Unit(2, ("", "-", "- ", " "))
        if is_broken_word:
            return _Unit(2, ("", "-", "- ", _LONG_DASH, f"{_LONG_DASH} "))
        if character == SOFT_HYPHEN:
            return _Unit(1, self._spellings_of_soft_hyphen(offset))
        if _TYPED_LONG_DASH.match(self._text, offset):
            return _Unit(2, ("--", _LONG_DASH, _LONG_DASH * 2))
        if character == _LONG_DASH and not _BEFORE_NUMBER.match(self._text, offset + 1):
            return _Unit(1, ("-", _LONG_DASH, "--"))
        return _Unit(1, ("-", _LONG_DASH))

    def _spellings_of_soft_hyphen(self, offset: int) -> tuple[str, ...]:
        if _INVISIBLE_IN_QUOTE.match(self._text, offset):
            return ("",)
        return (SOFT_HYPHEN,)

    def _spellings_of_quotation_mark(self, offset: int) -> tuple[str, ...]:
        """Single and double marks stand for each other, except after a digit, where they may be feet and inches."""
        if offset > 0 and self._text[offset - 1].isdigit():
            return (self._text[offset].translate(_QUOTE_SHAPES),)
        return ("'", '"', "`")


def _folded(quote: str) -> str:
    """The quote in the characters that spellings are written in."""
    visible = _INVISIBLE_IN_QUOTE.sub("", quote.translate(_PLAIN_SHAPES))
    tight = _SPACE_INSIDE_GUILLEMETS.sub("", normal_form(visible))
    return tight.translate(_QUOTE_SHAPES)


def _advanced(offsets: set[int], spellings: tuple[str, ...], quote: str) -> set[int]:
    """The offsets in the quote after one of the spellings, from any of these offsets."""
    next_offsets = set()
    for offset in offsets:
        for spelling in spellings:
            if quote.startswith(spelling, offset):
                next_offsets.add(offset + len(spelling))
    return next_offsets
