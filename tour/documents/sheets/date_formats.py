"""Dates, times and durations as Excel's format codes display them."""

import datetime
import re
from itertools import pairwise

from tour.documents.sheets.format_tokens import literal_text, sections_of, tokenize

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
_ELAPSED = re.compile(r"\[(h+|m+|s+)\]", re.IGNORECASE)  # a unit that is not reset by the next larger one
_PART_OF_SECOND = re.compile(r"\.0{1,6}")
_SECONDS_IN = {"h": 3600, "m": 60, "s": 1}
_HALF_DAY_MARKS = ("am/pm", "a/p")


def counts_elapsed_time(number_format: str) -> bool:
    """Whether it is the format of a duration, such as `[h]:mm`."""
    return any(_ELAPSED.fullmatch(token) for token in tokenize(number_format))


def shows_only_time(number_format: str) -> bool:
    units = {token[0].lower() for token in tokenize(number_format)}
    return not units.isdisjoint("hs") and units.isdisjoint("yd")


def format_duration(value: datetime.timedelta, number_format: str) -> str:
    """The first unit takes all that it can, so hours go on past 24."""
    sections = sections_of(number_format)
    is_negative = value < datetime.timedelta(0)
    section = sections[1] if is_negative and len(sections) > 1 and sections[1] not in ("", "@") else sections[0]
    tokens = tokenize(section)
    places = _decimal_places(tokens)
    whole_seconds, _, decimals = f"{abs(value.total_seconds()):.{places}f}".partition(".")
    seconds_left = int(whole_seconds)

    text = ""
    for token in tokens:
        name = token.lower().strip("[]")
        if _PART_OF_SECOND.fullmatch(token):
            text += f".{decimals}"
        elif _ELAPSED.fullmatch(f"[{name}]"):
            amount, seconds_left = divmod(seconds_left, _SECONDS_IN[name[0]])
            text += str(amount).zfill(len(name))
        else:
            text += literal_text(token)
    if is_negative and not text.lstrip().startswith(("-", "(", "−")):
        text = f"-{text}"
    return text.strip()


def format_date(value: datetime.date | datetime.time, number_format: str) -> str:
    number_format = _LOCALE_FORMATS.get(number_format, number_format)
    tokens = tokenize(sections_of(number_format)[0])
    value = _rounded(value, _decimal_places(tokens))
    lowered = [token.lower() for token in tokens]
    twelve_hours = any(mark in lowered for mark in _HALF_DAY_MARKS)
    beside_time = _positions_beside_time(lowered)

    parts = []
    for position, name in enumerate(lowered):
        if name == "am/pm":
            part = value.strftime("%p")
        elif name == "a/p":
            part = value.strftime("%p")[0]
        elif _PART_OF_SECOND.fullmatch(name):
            part = value.strftime(".%f")[: len(name)]
        elif name.startswith(_UNITS):
            part = value.strftime(_strftime_code(name, twelve_hours, position in beside_time))
            if len(name) == 1:
                part = part.removeprefix("0")
        else:
            part = literal_text(tokens[position])
        parts.append(part)
    return "".join(parts)


def _decimal_places(tokens: list[str]) -> int:
    """Those of the seconds."""
    return max((len(token) - 1 for token in tokens if _PART_OF_SECOND.fullmatch(token)), default=0)


def _rounded(value: datetime.date | datetime.time, places: int) -> datetime.date | datetime.time:
    """A time is stored as a part of a day, so 09:30 may come as a moment before it."""
    half_a_place = datetime.timedelta(seconds=0.5 / 10**places)
    if isinstance(value, datetime.time):
        return (datetime.datetime.combine(datetime.date.min, value) + half_a_place).time()
    if isinstance(value, datetime.datetime) and value.date() < datetime.date.max:
        return value + half_a_place
    return value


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
