"""How a workbook looks: values stand out, their quotes and places are quiet, and what is disputed catches the eye."""

from typing import Any

from tour.documents.writing.fields import Mark, Role

FONT = {"font_name": "Arial", "font_size": 10}  # every system has it, or one of the same widths
QUIET_ROLES = (Role.QUOTE, Role.PLACE)

_TEXT = {"text_wrap": True, "align": "left", "indent": 1}
_BODY = _TEXT | {"valign": "top", "bottom": 1, "bottom_color": "#D9DEE4"}
_HEADER = _TEXT | {"valign": "vcenter", "bold": True, "font_color": "#FFFFFF", "bg_color": "#1F3A56"}
_QUIET_HEADER = {"bold": False, "bg_color": "#4A6581"}
_QUIET = {"font_size": 9, "font_color": "#66707A"}
_START_OF_GROUP = {"left": 1, "left_color": "#9AA5B1"}
_BY_MARK = {Mark.NONE: {}, Mark.DISPUTED: {"bg_color": "#FFE3A3"}, Mark.DECIDED: {"bg_color": "#DCEBF8"}}
_BY_ROLE: dict[Role, dict[str, Any]] = {
    Role.ITEM: {},
    Role.OWN: {},
    Role.VALUE: _START_OF_GROUP,
    Role.QUOTE: _QUIET,
    Role.PLACE: _QUIET,
    Role.OPEN: _START_OF_GROUP | {"bold": True, "font_color": "#9C4A00"},
}


def header_style(role: Role) -> dict[str, Any]:
    style = _BY_ROLE[role] | _HEADER
    if role in QUIET_ROLES:
        style |= _QUIET_HEADER
    return style


def body_style(role: Role, mark: Mark, *, is_number: bool) -> dict[str, Any]:
    style = _BODY | _BY_ROLE[role] | _BY_MARK[mark]
    if is_number:
        style["align"] = "right"
    return style
