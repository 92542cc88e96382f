"""Estimates the widths of a sheet's columns and the heights of its rows.

Heights are stated because not every spreadsheet fits a row to its text on opening. A row's height is known before the
later rows are seen: its column will either be wide enough for a line, or as wide as its role allows.
"""

import math
import re

from tour.documents.writing.fields import Heading, Role
from tour.documents.writing.workbook_styles import QUIET_ROLES

# Widths are in digits of the sheet's font, and heights in points.
_MIN_WIDTH = 10
_MAX_WIDTHS = {Role.ITEM: 36, Role.OWN: 50, Role.VALUE: 36, Role.QUOTE: 48, Role.PLACE: 22, Role.OPEN: 26}
_MARGIN = 3
_FILTER_BUTTON_WIDTH = 2
_QUIET_SCALE = 0.85  # of the smaller font
_LINE_HEIGHT = 13
_ROW_PADDING = 5
_HEADER_PADDING = 8
_MAX_LINES = 25  # a row that fills the window makes a sheet hard to scroll

_CAPITAL = re.compile(r"[A-ZÀ-ÞΑ-ΩА-Я]")
_EXTRA_FOR_CAPITAL = 0.3
_DOUBLE_WIDTH = re.compile(
    "["
    "\u2e80-\ua4cf\uac00-\ud7af\uf900-\ufaff"  # Chinese, Japanese and Korean
    "\uff00-\uff60"  # full-width forms
    "\U0001f300-\U0003ffff"  # emoji and rare ideographs
    "]"
)


class SheetSizes:
    """Widens its columns for each row that it is shown."""

    def __init__(self, headings: list[Heading]) -> None:
        self._headings = headings
        self.widths = [_MIN_WIDTH] * len(headings)

    def fit_header(self) -> int:
        """Returns the height of the header."""
        filter_button = "0" * _FILTER_BUTTON_WIDTH
        return self.fit_row([heading.name + filter_button for heading in self._headings]) + _HEADER_PADDING

    def fit_row(self, texts: list[str]) -> int:
        """Returns the height of the row."""
        lines = max(self._fit_text(column, text) for column, text in enumerate(texts))
        return min(lines, _MAX_LINES) * _LINE_HEIGHT + _ROW_PADDING

    def _fit_text(self, column: int, text: str) -> int:
        """Returns the number of lines that the text takes."""
        role = self._headings[column].role
        max_line_width = _MAX_WIDTHS[role] - _MARGIN
        lines = 0
        for paragraph in text.split("\n"):
            width = _text_width(paragraph, role)
            self.widths[column] = max(self.widths[column], min(width, max_line_width) + _MARGIN)
            lines += max(1, math.ceil(width / max_line_width))
        return lines


def _text_width(text: str, role: Role) -> int:
    width = len(text) + _EXTRA_FOR_CAPITAL * len(_CAPITAL.findall(text))
    if not text.isascii():
        width += len(_DOUBLE_WIDTH.findall(text))
    if role in QUIET_ROLES:
        width *= _QUIET_SCALE
    return math.ceil(width)
