"""The spellings of a time of day."""

import re
from dataclasses import replace
from decimal import Decimal

from tour.checks.figures.meanings import Amount, Figure, Meaning, TimeOfDay
from tour.checks.figures.spelling import Setting, Spelling
from tour.checks.figures.units import WORD_END

_LAST_HOUR_OF_NIGHT = 7  # a source that says 2:30 may well mean the afternoon, and one that says 9:30 does not

_HOUR = r"(?P<hour> 2[0-4] | [01]?\d )"
_HOUR_OF_12 = r"(?P<hour> 1[0-2] | 0?[1-9] )"
_MINUTE = r"(?P<minute> [0-5]\d )"
_SECOND = r"(?: : (?P<second> [0-5]\d ) (?: \.\d+ )? )?"
_CLOCK_OF_12 = rf"{_HOUR_OF_12} (?: [:.] {_MINUTE} {_SECOND} )?"
_HALF_OF_DAY = rf"[ ]? (?: o['’]clock[ ] )? (?P<half>[ap]) (?: \.[ ]?m\.? | m ) {WORD_END}"
_UNTIL = r"(?: [ ]?[-–][ ]? | [ ]to[ ] )"
_END = r"(?! [.,:]?\d )"
_CHINESE_CLOCK = (
    rf"{_HOUR} (?: [时時点點] (?![间間]) (?: (?P<minute>[0-5]?\d) 分 | (?P<half_past>半) )? | : (?P<minutes>[0-5]\d) )"
)


def _time(match: re.Match[str], _setting: Setting) -> list[Figure]:
    return [Figure(match[0], [_clock(match)])]


def _time_of_12(match: re.Match[str], setting: Setting) -> list[Figure]:
    meanings: list[Meaning] = [_in_half(_clock(match), is_afternoon=match["half"] in "pP")]
    if not setting.is_english and match[0] == f"{match['hour']} am":  # in German, "am" is "on the"
        meanings.append(Amount(Decimal(match["hour"])))
    return [Figure(match[0], meanings)]


def _start_of_period(match: re.Match[str], _setting: Setting) -> list[Figure]:
    """The 2 of "2-4 pm" is in the afternoon, and the 11 of "11-1 pm" is not."""
    is_afternoon = match["half"] in "pP"
    if int(match["hour"]) % 12 > int(match["last_hour"]) % 12:
        is_afternoon = not is_afternoon
    return [Figure(match[0], [_in_half(_clock(match), is_afternoon=is_afternoon)])]


def _time_in_either_half(match: re.Match[str], _setting: Setting) -> list[Figure]:
    """2:30 may be in the afternoon, whereas 02:30 is not."""
    time = _clock(match)
    if len(match["hour"]) == 2 or time.hour == 0:
        return [Figure(match[0], [time])]
    afternoon = _in_half(time, is_afternoon=True)
    if time.hour <= _LAST_HOUR_OF_NIGHT:
        return [Figure(match[0], [time, afternoon])]
    return [Figure(match[0], [time])]


def _time_or_number(match: re.Match[str], _setting: Setting) -> list[Figure]:
    """14h may be fourteen hours long, and 3点 three points."""
    time = _clock(match)
    if time.minute:
        return [Figure(match[0], [time])]
    return [Figure(match[0], [time, Amount(Decimal(match["hour"]))])]


def _chinese_time_of_12(match: re.Match[str], _setting: Setting) -> list[Figure]:
    is_afternoon = match["half"] in ("下午", "晚上", "午後")
    return [Figure(match[0], [_in_half(_clock(match), is_afternoon=is_afternoon)])]


def _clock(match: re.Match[str]) -> TimeOfDay:
    parts = match.groupdict()
    minute = int(parts.get("minute") or parts.get("minutes") or 0)
    if parts.get("half_past"):
        minute = 30
    return TimeOfDay(int(parts["hour"]) % 24, minute, int(parts.get("second") or 0))


def _in_half(time: TimeOfDay, *, is_afternoon: bool) -> TimeOfDay:
    if is_afternoon:
        return replace(time, hour=time.hour % 12 + 12)
    return replace(time, hour=time.hour % 12)


STARTING_WITH_DIGIT = [
    # 2:30 p.m.
    Spelling(rf"{_CLOCK_OF_12} {_HALF_OF_DAY}", _time_of_12),
    # the start of 2-4 pm
    Spelling(rf"{_CLOCK_OF_12} (?= {_UNTIL} (?P<last_hour>\d\d?) (?:[:.]\d\d)? {_HALF_OF_DAY} )", _start_of_period),
    # 14.30 Uhr and 14 Uhr
    Spelling(rf"{_HOUR} (?: [:.] {_MINUTE} )? [ ]? Uhr {WORD_END}", _time),
    # 14:30:15 and 2 o'clock
    Spelling(rf"{_HOUR} : {_MINUTE} {_SECOND} {_END}", _time_in_either_half),
    Spelling(rf"{_HOUR_OF_12} [ ] o['’]clock", _time_in_either_half),
    # 14h30, 14 h 30 and 14 heures
    Spelling(rf"{_HOUR} [ ]? (?: heures? | (?-i:h) ) {WORD_END} (?: [ ]? {_MINUTE} )? {_END}", _time_or_number),
    # 14時30分
    Spelling(_CHINESE_CLOCK, _time_or_number),
]
STARTING_WITH_SIGN = [
    # 下午2点半
    Spelling(rf"(?P<half> [上下]午 | [早晚]上 | 午[前後] ) [ ]? {_CHINESE_CLOCK}", _chinese_time_of_12),
]
