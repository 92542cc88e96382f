"""Finds a quote that differs from the text only in white space and Unicode form.

Stored runs are audited by the line at which this rule finds their quotes, so its first choice must never change.
"""

import re
import unicodedata
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

import regex

from tour.documents.passages.emphasis import MARKS, emphasis_offsets
from tour.documents.passages.mapped import MappedText, Replacement

ZERO_WIDTH = "\u200b\u200c\u200d\u200e\u200f\u2060\ufeff\u061c\u180e"
SOFT_HYPHEN = "\xad"

_INVISIBLE = re.compile(f"[{ZERO_WIDTH}{SOFT_HYPHEN}]")
_IRREGULAR_SPACE = re.compile(r"\s{2,}|[^\S \n]|\A\s|\s\Z")
# An accent may combine with the ASCII letter before it. Nothing combines with an ASCII character after it.
_NON_ASCII_RUN = re.compile(r"[\x00-\x7f]?[^\x00-\x7f]+")
_GRAPHEME = regex.compile(r"\X")


class TextSpan(NamedTuple):
    start: int  # offsets in the original text
    end: int
    length: int  # in the characters that count towards the least length of a quote
    fills_lines: bool  # it is one or more whole lines


def normal_form(text: str) -> str:
    """The form in which quotes are compared."""
    return " ".join(unicodedata.normalize("NFKC", text).split())


class NormalText:
    """A text in normal form, except that white space with a line break in it becomes a line break."""

    def __init__(self, source: MappedText) -> None:
        composed = source.replaced(_compositions(source.text))
        self._mapped = composed.replaced(_single_spaces(composed.text))
        self.text = self._mapped.text

    def passages(self, quote: str) -> Iterator[TextSpan]:
        """Every occurrence. The first line that is the whole quote comes first, and again in its turn."""
        quote = normal_form(quote)
        start = self._on_one_line.find(quote)
        if not quote or start < 0:
            return
        length = len(normal_form(_INVISIBLE.sub("", quote)))
        whole_line_start = self._between_line_breaks.find(f"\n{quote}\n", start)
        if whole_line_start >= 0:
            yield self.passage(whole_line_start, whole_line_start + len(quote), length)
        while start >= 0:
            yield self.passage(start, start + len(quote), length)
            start = self._on_one_line.find(quote, start + 1)

    def passage(self, start: int, end: int, length: int) -> TextSpan:
        """The passage between these offsets of the normal form."""
        original_start = self._mapped.original_start(start)
        original_end = self._mapped.original_end(end)
        return TextSpan(original_start, original_end, length, self._fills_lines(start, end))

    def is_emphasis(self, offset: int) -> bool:
        if self.text[offset] not in MARKS:
            return False
        return self._mapped.original_start(offset) in self._emphasis

    def _fills_lines(self, start: int, end: int) -> bool:
        """The marks of emphasis around a line need not be quoted."""
        while start > 0 and self.is_emphasis(start - 1):
            start -= 1
        while end < len(self.text) and self.is_emphasis(end):
            end += 1
        starts_line = start == 0 or self.text[start - 1] == "\n"
        ends_line = end == len(self.text) or self.text[end] == "\n"
        return starts_line and ends_line

    @cached_property
    def _on_one_line(self) -> str:
        return self.text.replace("\n", " ")

    @cached_property
    def _between_line_breaks(self) -> str:
        """The break before a line has the offset here that the line has in `text`."""
        return f"\n{self.text}\n"

    @cached_property
    def _emphasis(self) -> set[int]:
        return emphasis_offsets(self._mapped.original)


def _compositions(text: str) -> Iterator[Replacement]:
    """What turns the text into its NFKC form."""
    if unicodedata.is_normalized("NFKC", text):
        return
    for run in _NON_ASCII_RUN.finditer(text):
        if not unicodedata.is_normalized("NFKC", run[0]):
            yield from _compositions_of_run(run)


def _compositions_of_run(run: re.Match[str]) -> Iterator[Replacement]:
    """Letter by letter, so that a passage can start inside the run, unless its letters combine with each other."""
    letters = _GRAPHEME.findall(run[0])
    composed_letters = [unicodedata.normalize("NFKC", letter) for letter in letters]
    composed_run = unicodedata.normalize("NFKC", run[0])
    if "".join(composed_letters) != composed_run:
        yield Replacement(run.start(), run.end(), composed_run)
        return
    start = run.start()
    for letter, composed in zip(letters, composed_letters, strict=True):
        if composed != letter:
            yield Replacement(start, start + len(letter), composed)
        start += len(letter)


def _single_spaces(text: str) -> Iterator[Replacement]:
    for space in _IRREGULAR_SPACE.finditer(text):
        start, end = space.span()
        if start == 0 or end == len(text):
            yield Replacement(start, end, "")
        elif "\n" in space[0]:
            yield Replacement(start, end, "\n")
        else:
            yield Replacement(start, end, " ")
