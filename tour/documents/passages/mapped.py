"""A rewritten text in which every character can be traced back to its place in the original."""

import re
from array import array
from bisect import bisect_right
from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple


class Replacement(NamedTuple):
    start: int
    end: int
    text: str


class _Rewrite:
    """Where one round of replacements moved the characters. Arrays, since there may be an entry for each word."""

    def __init__(self) -> None:
        self._old_starts = array("q")
        self._old_ends = array("q")
        self._new_starts = array("q")
        self._new_ends = array("q")

    def add(self, replacement: Replacement, new_start: int) -> None:
        self._old_starts.append(replacement.start)
        self._old_ends.append(replacement.end)
        self._new_starts.append(new_start)
        self._new_ends.append(new_start + len(replacement.text))

    def origin(self, offset: int) -> tuple[int, int]:
        """The start and end of what became the character at this offset."""
        index = bisect_right(self._new_starts, offset) - 1
        if index < 0:
            return offset, offset + 1
        if offset < self._new_ends[index]:
            return self._old_starts[index], self._old_ends[index]
        old_offset = self._old_ends[index] + offset - self._new_ends[index]
        return old_offset, old_offset + 1


@dataclass(frozen=True)
class MappedText:
    text: str
    original: str
    rewrites: tuple[_Rewrite, ...] = ()

    @classmethod
    def of(cls, text: str) -> "MappedText":
        return cls(text, original=text)

    def replaced(self, replacements: Iterable[Replacement]) -> "MappedText":
        """The replacements come in order and do not overlap."""
        rewrite = _Rewrite()
        pieces = []
        copied_up_to = 0
        shift = 0
        for replacement in replacements:
            start, end, text = replacement
            pieces.append(self.text[copied_up_to:start])
            pieces.append(text)
            rewrite.add(replacement, new_start=start + shift)
            shift += len(text) - (end - start)
            copied_up_to = end
        if not pieces:
            return self
        pieces.append(self.text[copied_up_to:])
        return MappedText("".join(pieces), self.original, (*self.rewrites, rewrite))

    def without(self, pattern: re.Pattern[str]) -> "MappedText":
        matches = pattern.finditer(self.text)
        return self.replaced(Replacement(match.start(), match.end(), "") for match in matches)

    def translated(self, table: dict[int, str]) -> "MappedText":
        """The table gives one character for one, so nothing moves."""
        return MappedText(self.text.translate(table), self.original, self.rewrites)

    def original_start(self, start: int) -> int:
        for rewrite in reversed(self.rewrites):
            start, _ = rewrite.origin(start)
        return start

    def original_end(self, end: int) -> int:
        for rewrite in reversed(self.rewrites):
            _, end = rewrite.origin(end - 1)
        return end
