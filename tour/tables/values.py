"""Whether a value fits its column. A model is asked for one plain spelling, so code never guesses what it meant."""

import math
import re
from datetime import date
from decimal import Decimal

from tour.schema.families import Column
from tour.schema.rows import Value
from tour.schema.text import one_line, some

_NUMBER = re.compile(r"[-+]?[0-9]{1,60}(\.[0-9]{1,60})?([eE][-+]?[0-9]{1,2})?")
_DATE = re.compile(r"[0-9]{4}-[0-9]{2}-[0-9]{2}")
MAX_CHOICES_NAMED = 30


class DoesNotFit(Exception):
    """Its message tells the model how to write the value."""


def typed(text: str, column: Column) -> Value:
    """Raises DoesNotFit. An empty value means "not stated", and fits every column."""
    text = text.strip()
    if not text:
        return Value("")
    if column.one_of:
        return _choice(text, column.one_of)
    if column.type == "number":
        return _number(text)
    if column.type == "date":
        return _date(text)
    return Value(text)


def _choice(text: str, choices: list[str]) -> Value:
    for choice in choices:
        if choice.casefold() == text.casefold():
            return Value(choice)
    raise DoesNotFit(f'"{one_line(text, 60)}" is not one of: {some(choices, MAX_CHOICES_NAMED)}')


def _number(text: str) -> Value:
    if not _NUMBER.fullmatch(text) or not math.isfinite(float(text)):
        raise DoesNotFit(f'"{one_line(text, 60)}" is not a number: write it like 1200.5, with no unit or separator')
    number = Decimal(text)
    plain = f"{number:f}"
    if number == number.to_integral_value():
        return Value(plain, number=int(number))
    return Value(plain, number=float(number))


def _date(text: str) -> Value:
    try:
        if _DATE.fullmatch(text):
            return Value(text, moment=date.fromisoformat(text).isoformat())
    except ValueError:
        pass
    raise DoesNotFit(f'"{one_line(text, 60)}" is not a date: write it like 2031-12-25')
