"""Tells whether sources hold the figures of a text. A figure is an amount or a date.

A figure is held if a source has the same value in any English, French or German spelling. Nothing is computed or
rounded. The numbers of lists, headings and references are not figures.
"""

import re
import unicodedata
from collections.abc import Iterable
from decimal import Decimal
from typing import NamedTuple

from tour.checks.amounts import NO_SCALE, NO_UNIT, PERCENT, SCALES, Amount, AmountReading, amounts_in, heading_scales
from tour.checks.dates import NOT_GIVEN, Date, take_dates
from tour.checks.numerals import Value, numbers_in_words

_MULTIPLIED_OUT = -1  # the scale under which "2.4 million" is also kept as 2400000
_COUNT = "count"  # the unit of a number in words, so that "three" bears out 3, but not 3% or €3

_LINK_LINE = re.compile(r"^link: .*", re.MULTILINE)  # how a rendered document lists a link's address
_SUPERSCRIPT = re.compile("[⁰¹²³⁴⁵⁶⁷⁸⁹]")
_MONEY_WITH_SMALL_SCALE = re.compile(r"(?P<money>[€$£¥] ?[\d.,]+)(?P<scale>[mb])\b")  # $4.5m, whereas 4.5m is metres
_SCIENTIFIC_NOTATION = re.compile(r"\b\d(?:[.,]\d+)?E[+-]\d\d\b")  # 1.2345E+03, as spreadsheets write it
_TYPOGRAPHIC_MINUS = re.compile(
    r"""
      −                         # the minus sign itself
    | (?<![\d\s%€]) – (?=\d)    # an en dash before a digit, unless an amount comes before it, as in 10–20
    | (?<=[^\d%€][ ]) – (?=\d)  # the same after a space
    | ^ – (?=\d)                # the same at the start of the text
    """,
    re.VERBOSE,
)
_LIST_NUMBER = re.compile(
    r"""
    ^ [ \t>*|-]*                            # indentation, or the mark of a quote, a bullet or a table
    (?:\*\*)?                               # perhaps in bold
    \(? (?P<number>\d{1,3}) (?:\.\d{1,2})*  # 1 or (1 or 1.2
    [.)]
    (?= \** [ \t]+ \S )                     # the item's text follows on the same line
    """,
    re.VERBOSE | re.MULTILINE,
)
_HEADING_NUMBER_OR_REFERENCE = re.compile(
    r"""
      ^ \#+ [ ]+ \d{1,2} (?:\.\d{1,2})* \.? (?=[ ]+[A-ZÀ-Ý])  # the number of a heading
    | \[ \^? \d{1,2} \]                                       # a footnote, like [1] or [^1]
    | \] \( [^)\s]* \)                                        # the target of a Markdown link
    | https?://\S+                                            # a web address
    | \b (?: pp?\. | pages? | Seite ) [ ]? \d{1,4} \b         # a page number
    """,
    re.VERBOSE | re.MULTILINE,
)


class FigureComparison(NamedTuple):
    missing: list[str]  # the spelling of each figure that the sources lack, once
    total: int  # how many figures the text has


class Sources:
    """The figures that some texts hold."""

    def __init__(self, texts: Iterable[str]) -> None:
        self._dates: set[Date] = set()
        self._heading_scales: set[int] = set()
        self._units_and_scales: dict[Value, set[tuple[str, int]]] = {}
        for text in texts:
            self._add_text(text)

    def missing_from(self, text: str) -> FigureComparison:
        """Compares the figures of `text` with those of the sources."""
        text = _normalised(text)
        text = _without_list_numbers(text)
        text = _HEADING_NUMBER_OR_REFERENCE.sub(" ", text)
        text, dates = take_dates(text)
        amounts = list(amounts_in(text, is_source=False))

        missing = [date.spelling for date in dates if self._dates.isdisjoint(date.meanings)]
        missing += [amount.spelling for amount in amounts if not self._holds_amount(amount)]
        return FigureComparison(list(dict.fromkeys(missing)), total=len(dates) + len(amounts))

    def _add_text(self, text: str) -> None:
        text = _normalised(_LINK_LINE.sub("", text))
        text, dates = take_dates(text)
        for date in dates:
            for meaning in date.meanings:
                self._add_date(meaning)
        for amount in amounts_in(text, is_source=True):
            for reading in amount.readings:
                self._add_reading(reading)
        for number in numbers_in_words(text):
            self._add_value(Decimal(number), _COUNT, NO_SCALE)
        self._heading_scales |= heading_scales(text)

    def _add_date(self, date: Date) -> None:
        """3 March 2026 also bears out "March 2026", "3 March" and "2026"."""
        self._dates.add(date)
        self._dates.add(Date(date.year, date.month, NOT_GIVEN))
        self._dates.add(Date(NOT_GIVEN, date.month, date.day))
        if date.year != NOT_GIVEN:
            self._add_value(Decimal(date.year), NO_UNIT, NO_SCALE)

    def _add_reading(self, reading: AmountReading) -> None:
        self._add_value(reading.value, reading.unit, reading.scale)
        if isinstance(reading.value, Decimal) and reading.scale != NO_SCALE:
            self._add_value(reading.value.scaleb(reading.scale), reading.unit, _MULTIPLIED_OUT)

    def _add_value(self, value: Value, unit: str, scale: int) -> None:
        self._units_and_scales.setdefault(value, set()).add((unit, scale))

    def _holds_amount(self, amount: Amount) -> bool:
        if any(self._holds_reading(reading) for reading in amount.readings):
            return True
        if not amount.parts:
            return False
        return all(self._holds_amount(part) for part in amount.parts)

    def _holds_reading(self, reading: AmountReading) -> bool:
        if self._holds_value(reading.value, reading.unit, self._fitting_scales(reading)):
            return True
        if isinstance(reading.value, str):
            return False
        if reading.unit == PERCENT and self._holds_bare_number(reading.value / 100):
            return True
        if reading.scale == NO_SCALE:
            return False
        in_full = reading.value.scaleb(reading.scale)
        return self._holds_value(in_full, reading.unit, {NO_SCALE, _MULTIPLIED_OUT})

    def _fitting_scales(self, reading: AmountReading) -> set[int]:
        """The scales with which a source may have the reading's value."""
        scales = {reading.scale}
        if reading.scale == NO_SCALE:
            scales.add(_MULTIPLIED_OUT)
        if reading.scale in self._heading_scales:
            scales.add(NO_SCALE)
        if reading.opens_range:
            scales.update(SCALES)
        return scales

    def _holds_value(self, value: Value, unit: str, scales: set[int]) -> bool:
        for source_unit, source_scale in self._units_and_scales.get(value, ()):
            units_agree = unit == source_unit or NO_UNIT in (unit, source_unit)
            if units_agree and source_scale in scales:
                return True
        return False

    def _holds_bare_number(self, value: Decimal) -> bool:
        return (NO_UNIT, NO_SCALE) in self._units_and_scales.get(value, ())


def _normalised(text: str) -> str:
    """The text with one spelling for each kind of space, digit, minus sign and short scale."""
    text = _SUPERSCRIPT.sub("", text)  # NFKC would join a footnote's mark to the number before it
    text = unicodedata.normalize("NFKC", text)
    text = _MONEY_WITH_SMALL_SCALE.sub(_with_capital_scale, text)
    text = _SCIENTIFIC_NOTATION.sub(_written_out, text)
    return _TYPOGRAPHIC_MINUS.sub("-", text)


def _with_capital_scale(match: re.Match[str]) -> str:
    return match["money"] + match["scale"].upper()


def _written_out(match: re.Match[str]) -> str:
    number = Decimal(match[0].replace(",", "."))
    return f"{number:f}"


def _without_list_numbers(text: str) -> str:
    """A number that ends a sentence wrapped from the line above stays, unless it goes on with a list."""
    list_numbers = {0}  # so that 1 always starts a list

    def remove(match: re.Match[str]) -> str:
        number = int(match["number"])
        continues_list = number - 1 in list_numbers or number in list_numbers
        if not continues_list and _ends_in_mid_sentence(_line_above(match)):
            return match[0]
        list_numbers.add(number)
        return " "

    return _LIST_NUMBER.sub(remove, text)


def _line_above(match: re.Match[str]) -> str:
    """`match` must be at the start of a line."""
    end = max(match.start() - 1, 0)
    start = match.string.rfind("\n", 0, end) + 1
    return match.string[start:end].strip()


def _ends_in_mid_sentence(line: str) -> bool:
    if not line or line.startswith("#"):
        return False
    return line[-1].islower()
