"""A text prepared for many searches. An exact passage always comes before one that needs tolerance.

Each part is prepared when it is first needed, so a text whose quotes are all exact never pays for tolerance.
"""

import re
from array import array
from bisect import bisect_right
from collections.abc import Iterator
from functools import cached_property, lru_cache

from tour.documents.document import MARKER
from tour.documents.passages.exact import NormalText, TextSpan
from tour.documents.passages.mapped import MappedText
from tour.documents.passages.numbers import cuts_a_number
from tour.documents.passages.places import Places
from tour.documents.passages.tolerant import TolerantText
from tour.documents.word import markup
from tour.schema.text import distinct

MAX_PASSAGES_REJECTED = 20_000  # a text of nothing but digits could have the quote at every offset
MAX_TEXTS_KEPT = 8
LARGE_TEXT_CHARACTERS = 1_000_000  # of the texts above this size, only the last is kept

_LINE_BREAK = re.compile("\n")


class SearchableText:
    def __init__(self, text: str, has_markers: bool = False, is_word_markdown: bool = False) -> None:
        self._text = text
        self._has_markers = has_markers
        self._is_word_markdown = is_word_markdown

    def exact_passages(self, quote: str) -> Iterator[TextSpan]:
        return self._with_whole_numbers(self._exact_occurrences(quote))

    def tolerant_passages(self, quote: str) -> Iterator[TextSpan]:
        return self._with_whole_numbers(self._tolerant_occurrences(quote))

    def _with_whole_numbers(self, passages: Iterator[TextSpan]) -> Iterator[TextSpan]:
        rejected = 0
        for passage in passages:
            if not cuts_a_number(self._text, passage.start, passage.end):
                yield passage
                continue
            rejected += 1
            if rejected > MAX_PASSAGES_REJECTED:
                return

    def _exact_occurrences(self, quote: str) -> Iterator[TextSpan]:
        """A quote from a rendered file may keep or leave out its page and cell markers."""
        unmarked = self._without_markers(quote)
        if not unmarked.strip():
            return
        yield from self._exact.passages(quote)
        if self._has_markers:
            yield from self._exact_without_markers.passages(unmarked)

    def _tolerant_occurrences(self, quote: str) -> Iterator[TextSpan]:
        unmarked = self._without_markers(quote)
        if not unmarked.strip():
            return
        if self._has_markers:
            yield from self._tolerant_without_markers.passages(unmarked)
        # A page marker is not taken out of a quote that has it in the middle of a line.
        if not self._has_markers or "[" in unmarked:
            yield from self._tolerant.passages(quote)
        if self._is_word_markdown:
            # A star in the quote may be one that the author typed, or one of our marks.
            for spelling in distinct([unmarked, markup.without_marks(unmarked)]):
                yield from self._as_word_shows_it.passages(spelling)

    def passages(self, quote: str) -> Iterator[TextSpan]:
        """Every occurrence, the best first. One may come more than once."""
        yield from self.exact_passages(quote)
        yield from self.tolerant_passages(quote)

    def line_at(self, offset: int) -> int:
        return bisect_right(self._line_starts, offset)

    @cached_property
    def places(self) -> Places:
        return Places(self._text if self._has_markers else "")

    def _without_markers(self, quote: str) -> str:
        if self._has_markers:
            return MARKER.sub("", quote)
        return quote

    @cached_property
    def _line_starts(self) -> "array[int]":
        starts = array("q", [0])
        starts.extend(line_break.end() for line_break in _LINE_BREAK.finditer(self._text))
        return starts

    @cached_property
    def _plain(self) -> MappedText:
        return MappedText.of(self._text).without(MARKER)

    @cached_property
    def _exact(self) -> NormalText:
        return NormalText(MappedText.of(self._text))

    @cached_property
    def _exact_without_markers(self) -> NormalText:
        return NormalText(self._plain)

    @cached_property
    def _tolerant(self) -> TolerantText:
        return TolerantText(MappedText.of(self._text))

    @cached_property
    def _tolerant_without_markers(self) -> TolerantText:
        return TolerantText(self._plain)

    @cached_property
    def _as_word_shows_it(self) -> TolerantText:
        return TolerantText(markup.unmarked(self._plain))


_recent_texts = lru_cache(maxsize=MAX_TEXTS_KEPT)(SearchableText)
_last_large_text = lru_cache(maxsize=1)(SearchableText)


def searchable(text: str, *, has_markers: bool = False, is_word_markdown: bool = False) -> SearchableText:
    """The last few texts are kept, since quotes tend to come from the same text one after another."""
    if len(text) > LARGE_TEXT_CHARACTERS:
        return _last_large_text(text, has_markers, is_word_markdown)
    return _recent_texts(text, has_markers, is_word_markdown)
