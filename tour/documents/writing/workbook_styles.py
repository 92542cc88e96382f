"""How a workbook looks: values stand out, their quotes and places are quiet, and what is disputed catches the eye."""

import math
import unicodedata
from typing import Any

from tour.documents.writing.fields import Field, Heading, Role

_RULE_COLOUR = "#D9DEE4"
_GROUP_RULE_COLOUR = "#9AA5B1"
_BODY = {"text_wrap": True, "valign": "top", "bottom": 1, "bottom_color": _RULE_COLOUR}
_HEADER = {"valign": "vcenter", "text_wrap": True, "bold": True, "font_color": "#FFFFFF", "bg_color": "#1F3A56"}
_QUIET_HEADER = {"bold": False, "font_size": 9, "bg_color": "#4A6581"}
_QUIET = {"font_size": 9, "font_color": "#66707A"}
_START_OF_GROUP = {"left": 1, "left_color": _GROUP_RULE_COLOUR}
_DISPUTED = {"bg_color": "#FFE3A3"}
_BY_ROLE: dict[Role, dict[str, Any]] = {
    Role.ITEM: {},
    Role.OWN: {},
    Role.VALUE: _START_OF_GROUP,
    Role.QUOTE: _QUIET | {"indent": 1},
    Role.PLACE: _QUIET,
    Role.OPEN: _START_OF_GROUP | {"bold": True, "font_color": "#9C4A00"},
}

# Widths are in characters of the default font.
_MIN_WIDTH = 9
_MAX_WIDTHS = {Role.ITEM: 36, Role.OWN: 50, Role.VALUE: 36, Role.QUOTE: 46, Role.PLACE: 20, Role.OPEN: 24}
_MARGIN = 2
_FILTER_BUTTON_WIDTH = 2
_QUIET_SCALE = 0.8  # the smaller font is narrower
_DATE_WIDTH = len("2000-01-01")

HEADER_HEIGHT = 32  # points; room for two lines
_LINE_HEIGHT = 15
_MAX_LINES = 20


def header_style(role: Role) -> dict[str, Any]:
    if role in (Role.QUOTE, Role.PLACE):
        return _BY_ROLE[role] | _HEADER | _QUIET_HEADER
    return _BY_ROLE[role] | _HEADER


def body_style(role: Role, *, disputed: bool) -> dict[str, Any]:
    style = _BODY | _BY_ROLE[role]
    if disputed:
        return style | _DISPUTED
    return style


def field_width(field: Field) -> int:
    """The width of the longest line."""
    if field.value is not None and field.value.moment:
        return max(_DATE_WIDTH, len(field.value.moment))
    return max(map(_text_width, field.text.split("\n")))


def column_width(heading: Heading, widest_field: int) -> int:
    width = max(widest_field, _text_width(heading.name) + _FILTER_BUTTON_WIDTH)
    if heading.role in (Role.QUOTE, Role.PLACE):
        width = math.ceil(width * _QUIET_SCALE)
    return max(_MIN_WIDTH, min(width + _MARGIN, _MAX_WIDTHS[heading.role]))


def capped_height(headings: list[Heading], record: list[Field]) -> int | None:
    """A height for a row that would fill the window, which makes a sheet hard to scroll. Others fit their text."""
    for heading, field in zip(headings, record, strict=True):
        lines = len(field.text) // _MAX_WIDTHS[heading.role] + field.text.count("\n")
        if lines > _MAX_LINES:
            return _MAX_LINES * _LINE_HEIGHT
    return None


def _text_width(line: str) -> int:
    """Chinese, Japanese and Korean characters count twice."""
    if line.isascii():
        return len(line)
    visible = line[: 2 * max(_MAX_WIDTHS.values())]
    wide = [character for character in visible if unicodedata.east_asian_width(character) in ("W", "F")]
    return len(visible) + len(wide)
