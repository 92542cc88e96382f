"""An index of the markers in a rendered text, to say quickly on which page or in which cell a passage is."""

import re
from bisect import bisect_right
from typing import NamedTuple

from tour.documents.document import MARKER

# Word's headers and footers are rendered after the last page, as its notes were by release 0.1.0.
_MARGIN_TEXT = re.compile(r"^\((?:header|footer|footnotes|endnotes)\) ", re.MULTILINE)
_PAGE = "page "


class _Heading(NamedTuple):
    start: int
    end: int
    name: str  # such as "page 7" or "sheet Fares"


class Places:
    def __init__(self, text: str) -> None:
        self._text = text
        self._marker_starts: list[int] = []
        self._headings: list[_Heading] = []
        for marker in MARKER.finditer(text):
            self._marker_starts.append(marker.start())
            if marker[1]:
                self._headings.append(_Heading(marker.start(), marker.end(), marker[1]))
        self.has_pages = bool(self._headings) and self._headings[0].name.startswith(_PAGE)
        self._margins_start = self._find_margins()

    def name_at(self, offset: int) -> str:
        """Such as "page 7" or "sheet Fares, cell B2"."""
        marker_index = bisect_right(self._marker_starts, offset) - 1
        if marker_index < 0:
            return ""
        heading_index = self._heading_index(offset)
        heading = self._headings[heading_index].name if heading_index >= 0 else ""
        marker = MARKER.match(self._text, self._marker_starts[marker_index])
        if marker and marker[2]:
            return f"{heading}, cell {marker[2]}"
        return heading

    def pages_of(self, start: int, end: int) -> set[int]:
        """The pages that have some of this passage. Headers, footers and notes may be on any page."""
        if not self.has_pages:
            return set()
        if start >= self._margins_start:
            return _page_numbers(self._headings)
        first = max(self._heading_index(start), 0)
        last = self._heading_index(end - 1)
        indexes = [index for index in range(first, last + 1) if self._has_text_under(index, start, end)]
        return _page_numbers([self._headings[index] for index in indexes])

    def _heading_index(self, offset: int) -> int:
        return bisect_right(self._headings, offset, key=lambda heading: heading.start) - 1

    def _has_text_under(self, index: int, start: int, end: int) -> bool:
        """Whether the passage has more of that page than its marker."""
        start = max(start, self._headings[index].end)
        if index + 1 < len(self._headings):
            end = min(end, self._headings[index + 1].start)
        return bool(self._text[start:end].strip())

    def _find_margins(self) -> int:
        if not self.has_pages:
            return len(self._text)
        margin_text = _MARGIN_TEXT.search(self._text, self._headings[-1].end)
        if margin_text is None:
            return len(self._text)
        return margin_text.start()


def _page_numbers(headings: list[_Heading]) -> set[int]:
    names = [heading.name for heading in headings if heading.name.startswith(_PAGE)]
    return {int(name.removeprefix(_PAGE)) for name in names}
