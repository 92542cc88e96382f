"""Lists the facts that the stretches of a source bear out, fast enough for a table of millions of cells.

The tokenizer is too slow for so many. But most cells of a large table either come again, or differ from their
neighbours only in the digits of one number. Those have the same shape, such as "$99,999.99", and the tokenizer
reads one example for all of them. The facts are the same as if it had read each.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import cycle
from typing import NamedTuple

from tour.checks.figures.layout import APART, Stretch
from tour.checks.figures.meanings import Amount, Meaning, Verbatim
from tour.checks.figures.spelling import Setting
from tour.checks.figures.tokenizer import figures_in, normalised

_MIN_CELLS_OF_SHAPE = 8
_MAX_CELLS_REMEMBERED = 200_000
_MAX_CHARACTERS_REMEMBERED = 40  # of one cell
# A shorter number may be a day, an hour or a year, which depends on its digits.
_LONG_NUMBER_DIGITS = range(5, 25)
_SHORT_AMOUNT = re.compile(r"[-$]?9{1,3}[.,]99?%?")  # which is none of those

_AS_SHAPE = bytes.maketrans(b"012345678", b"999999999")
_ONE_NUMERAL = re.compile(r"\D*?(?P<numeral>9(?:[9.,'\s]*9)?)\D*")
_TIMESTAMP = re.compile(r"(?P<date>9+[-/.]9+[-/.]9+)[T ](?P<time>99?:99(?::99)?)(?:(?<=:99:99)\.9+)?(?P<rest>.*)")
_MONTH_WITH_POINT = re.compile(r"0\d\.\d{4}")  # 03.2026 has the shape of an amount
_NOT_A_DIGIT = re.compile(r"\D")


class _AmountRule(NamedTuple):
    """How the digits of a numeral make an amount."""

    sign: str
    power: int
    unit: str

    def facts(self, numerals: str, decimals: int) -> list[str]:
        """As `Amount.facts` gives them. The numerals have a bar between, and are rewritten all at once.

        Each has a point, with that many `decimals` after it.
        """
        numbers = f"|{_with_points_moved(numerals, decimals, decimals + self.power)}|"
        while "|0" in numbers:
            numbers = numbers.replace("|0", "|")
        while "0|" in numbers:
            numbers = numbers.replace("0|", "|")
        numbers = numbers.replace("|.", "|0.").replace(".|", "|")
        return numbers.replace("|", f"{self.unit}|{self.sign}").split("|")[1:-1]


def _with_points_moved(numerals: str, decimals: int, places: int) -> str:
    """To the right, or to the left if `places` is negative."""
    if places == 0:
        return numerals
    padding = "0" * abs(places)
    after_point = decimals + len(padding) - places
    runs = [f"{padding}{digits}{padding}" for digits in numerals.replace(".", "").split("|")]
    point = len(runs[0]) - after_point
    return "|".join([f"{run[:point]}.{run[point:]}" for run in runs])


class _Rules(NamedTuple):
    """How to read the cells of one shape."""

    numeral: slice
    shape: str  # of the numeral
    amounts: set[_AmountRule]
    verbatim: set[tuple[str, str]]  # what stands before and after the numeral in a fact

    def facts(self, cells: list[str]) -> list[str]:
        numerals = cells
        if len(self.shape) < len(cells[0]):
            numerals = [cell[self.numeral] for cell in cells]
        with_points, decimals = self._with_points("|".join(numerals))
        facts = []
        for rule in self.amounts:
            facts += rule.facts(with_points, decimals)
        for before, after in self.verbatim:
            facts += [f"{before}{numeral}{after}" for numeral in numerals]
        return facts

    def _with_points(self, numerals: str) -> tuple[str, int]:
        """The numerals with one point each and no other mark, and how many digits follow it.

        The point takes the place of their last mark if that is unlike the others, and else comes at the end.
        """
        marks = self.shape.replace("9", "")
        has_own_point = bool(marks) and marks.count(marks[-1]) == 1
        for mark in set(marks[:-1] if has_own_point else marks):
            numerals = numerals.replace(mark, "")
        if not has_own_point:
            return numerals.replace("|", ".|") + ".", 0
        return numerals.replace(marks[-1], "."), len(self.shape.partition(marks[-1])[2])


def facts_of(stretches: Iterable[Stretch]) -> Iterator[list[str]]:
    """Those of one stretch at a time."""
    read_before: defaultdict[Setting, set[str]] = defaultdict(set)
    for texts, setting, _ in stretches:
        facts: list[str] = []
        if setting.is_table:
            facts, others = _read_by_shape(texts, setting)
            texts = _new_among(others, read_before[setting])
        further = set()
        for meaning in _meanings_in(APART.join(texts), setting):
            further.update(meaning.facts())
        yield [*facts, *further]


def _meanings_in(text: str, setting: Setting) -> Iterator[Meaning]:
    for figure in figures_in(normalised(text), setting):
        yield from figure.meanings
        yield from figure.in_source


def _new_among(cells: list[str], read_before: set[str]) -> list[str]:
    new = set(cells) - read_before
    if len(read_before) > _MAX_CELLS_REMEMBERED:
        read_before.clear()
    read_before.update(cell for cell in new if len(cell) <= _MAX_CHARACTERS_REMEMBERED)
    return list(new)


def _read_by_shape(cells: list[str], setting: Setting) -> tuple[list[str], list[str]]:
    """The facts of the cells that can be read so, and what is left for the tokenizer."""
    facts = []
    others = []
    for shape, alike in _by_shape(cells).items():
        if len(alike) < _MIN_CELLS_OF_SHAPE:
            others += alike
            continue
        timestamp = _TIMESTAMP.fullmatch(shape)
        rules = _rules_for(shape, setting)
        if timestamp:
            others += _dates_and_times(alike, timestamp)
        elif rules and not ("99.9999" in shape and _MONTH_WITH_POINT.search(APART.join(alike))):
            facts += rules.facts(alike)
        else:
            others += alike
        if rules:
            others.append(alike[0])  # for any figure that its words hold
    return facts, others


def _by_shape(cells: list[str]) -> dict[str, list[str]]:
    # Bytes are translated many times faster than text that is not ASCII.
    joined = "\0".join(cells).encode(errors="surrogatepass")
    shapes = joined.translate(_AS_SHAPE).decode(errors="surrogatepass").split("\0")
    if len(shapes) != len(cells):  # a cell holds a zero byte
        return {"": cells}
    by_shape = defaultdict(list)
    for shape, cell in zip(shapes, cells, strict=True):
        by_shape[shape].append(cell)
    return by_shape


def _dates_and_times(cells: list[str], timestamp: re.Match[str]) -> list[str]:
    """Timestamps seldom come again, but their dates and times do."""
    date_end = timestamp.end("date")
    time_start, time_end = timestamp.span("time")
    rest = timestamp.start("rest")
    dates = [cell[:date_end] for cell in cells]
    return dates + [cell[time_start:time_end] + cell[rest:] for cell in cells]


@lru_cache(maxsize=1024)
def _rules_for(shape: str, setting: Setting) -> _Rules | None:
    """What the tokenizer makes of an example. None unless it reads all its digits as one number."""
    place = _ONE_NUMERAL.fullmatch(shape)
    if not place or not (shape.count("9") in _LONG_NUMBER_DIGITS or _SHORT_AMOUNT.fullmatch(shape)):
        return None
    example_digits = cycle("7654321")
    example = re.sub("9", lambda _: next(example_digits), shape)
    span = slice(*place.span("numeral"))
    numeral = example[span]
    digits = _NOT_A_DIGIT.sub("", numeral)
    rules = _Rules(span, place["numeral"], amounts=set(), verbatim=set())
    in_words = set(_meanings_in(example.replace(numeral, APART), setting))
    for meaning in set(_meanings_in(example, setting)) - in_words:
        if isinstance(meaning, Verbatim) and numeral in meaning.text:
            before, _, after = meaning.text.partition(numeral)
            rules.verbatim.add((before, after + meaning.unit))
        elif isinstance(meaning, Amount) and meaning.value.as_tuple().digits == tuple(map(int, digits)):
            sign = "-" if meaning.value < 0 else ""
            rules.amounts.add(_AmountRule(sign, int(meaning.value.as_tuple().exponent), meaning.unit))
        else:
            return None
    return rules
