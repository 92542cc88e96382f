"""Cuts the passages that matter out of a long source, each with its surroundings, and shows them with their places."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from tour.checks.quotes import find_quote
from tour.documents.document import Document
from tour.documents.passages.search import searchable
from tour.llm.prompts import fence
from tour.schema.excerpts import Excerpt
from tour.schema.text import count

SURROUNDINGS = 300  # characters on each side of a passage, at least
SHORT_SOURCE = 2_000  # characters; excerpts of a shorter source would save nothing
SMALLEST_GAP = 100  # characters; two excerpts that are nearer become one
_LONGEST_WORD = 40
_REST_OF_WORD = re.compile(rf"\S{{0,{_LONGEST_WORD}}}")


@dataclass(frozen=True)
class SourceText:
    name: str  # a path, or the name of a table's item
    document: Document
    first_line: int = 1  # in the whole file, of which it may be a section

    @property
    def size(self) -> int:
        return len(self.document.text)

    @property
    def is_long(self) -> bool:
        """Whether it can be read in excerpts. A picture cannot."""
        return self.size > SHORT_SOURCE and not self.document.media_type

    def around(self, quote: str) -> Excerpt | None:
        """The quote with its surroundings, in whole words. None if it is not here."""
        match = find_quote(quote, self.document)
        if match is None:
            return None
        text = self.document.text
        start = max(match.start - SURROUNDINGS, 0)
        end = min(match.end + SURROUNDINGS, len(text))
        before = text[max(start - _LONGEST_WORD, 0) : start]
        return Excerpt(
            self.name, start - _rest_of_word(before[::-1]), end + _rest_of_word(text[end : end + _LONGEST_WORD])
        )

    def show(self, excerpts: Iterable[Excerpt]) -> str:
        """Those of the excerpts that are from this source."""
        own = [excerpt for excerpt in excerpts if excerpt.source == self.name]
        parts = [f"[{self._place_of(excerpt)}]\n{self.document.text[excerpt.start : excerpt.end]}" for excerpt in own]
        return fence("\n\n".join(parts), f"{count(len(own), 'excerpt')} of {self.name}")

    def _place_of(self, excerpt: Excerpt) -> str:
        text = searchable(self.document.text, has_markers=self.document.kind != "text")
        line = f"from line {self.first_line + text.line_at(excerpt.start) - 1}"
        page_or_cell = text.places.name_at(excerpt.start)
        return f"{page_or_cell}, {line}" if page_or_cell else line


def _rest_of_word(text: str) -> int:
    match = _REST_OF_WORD.match(text)
    return match.end() if match else 0


def in_order(excerpts: Iterable[Excerpt]) -> tuple[Excerpt, ...]:
    """Those that touch or overlap become one."""
    merged: list[Excerpt] = []
    for excerpt in sorted(excerpts, key=lambda excerpt: (excerpt.source, excerpt.start)):
        last = merged[-1] if merged else None
        if last and last.source == excerpt.source and excerpt.start <= last.end + SMALLEST_GAP:
            merged[-1] = Excerpt(last.source, last.start, max(last.end, excerpt.end))
        else:
            merged.append(excerpt)
    return tuple(merged)
