"""Dates, times and durations as Excel's format codes display them."""

import datetime
from itertools import pairwise

from tour.documents.format_tokens import literal_text, tokenize

# These formats follow the reader's locale, so the one spelling that cannot be misread stands for them.
_LOCALE_FORMATS = {
    "mm-dd-yy": "yyyy-mm-dd",
    "m/d/yy h:mm": "yyyy-mm-dd hh:mm",
    "General": "yyyy-mm-dd",
}
_UNITS = ("y", "m", "d", "h", "s")
_LONGEST_PLACEHOLDER = 4
# Hours and minutes are missing here, because they depend on the tokens around them.
_STRFTIME_CODES = {
    "y": "%y",
    "yy": "%y",
    "m": "%m",
    "mm": "%m",
    "mmm": "%b",
    "mmmm": "%B",
    "d": "%d",
    "dd": "%d",
    "ddd": "%a",
    "dddd": "%A",
    "s": "%S",
    "ss": "%S",
}
_FULL_YEAR = "%Y"


def format_duration(value: datetime.timedelta, number_format: str) -> str:
    """Hours go on past 24, as they do in `[h]:mm`."""
    total_minutes, seconds = divmod(round(value.total_seconds()), 60)
    hours, minutes = divmod(total_minutes, 60)
    if "s" in number_format:
        return f"{hours}:{minutes:02}:{seconds:02}"
    return f"{hours}:{minutes:02}"


def format_date(value: datetime.date | datetime.time, number_format: str) -> str:
    number_format = _LOCALE_FORMATS.get(number_format, number_format)
    first_section = number_format.split(";")[0]
    tokens = tokenize(first_section)
    lowered = [token.lower() for token in tokens]
    twelve_hours = "am/pm" in lowered
    beside_time = _positions_beside_time(lowered)

    parts = []
    for position, name in enumerate(lowered):
        if name == "am/pm":
            part = value.strftime("%p")
        elif name.startswith(_UNITS):
            part = value.strftime(_strftime_code(name, twelve_hours, position in beside_time))
            if len(name) == 1:
                part = part.removeprefix("0")
        else:
            part = literal_text(tokens[position])
        parts.append(part)
    return "".join(parts)


def _positions_beside_time(tokens: list[str]) -> set[int]:
    """The positions of the placeholders that follow hours or precede seconds, literals aside."""
    placeholders = [position for position, token in enumerate(tokens) if token.startswith(_UNITS)]
    positions = set()
    for left, right in pairwise(placeholders):
        if tokens[left].startswith("h"):
            positions.add(right)
        if tokens[right].startswith("s"):
            positions.add(left)
    return positions


def _strftime_code(placeholder: str, twelve_hours: bool, beside_time: bool) -> str:
    if placeholder.startswith("h"):
        return "%I" if twelve_hours else "%H"
    if placeholder in ("m", "mm") and beside_time:  # Excel has one letter for both months and minutes
        return "%M"
    return _STRFTIME_CODES.get(placeholder[:_LONGEST_PLACEHOLDER], _FULL_YEAR)
