"""Lists the facts that the stretches of a source bear out, fast enough for a table of millions of cells.

The tokenizer is too slow for so many. But most cells of a large table either come again, or differ from their
neighbours only in the digits of one long number. Those have the same shape, such as "$99,999.99", and the tokenizer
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

    def facts(self, digit_runs: str, length: int) -> list[str]:
        """As `Amount.facts` gives them. The runs have one length and a bar between, and are rewritten all at once."""
        decimals = max(-self.power, 0)
        zeros_before = "0" * (decimals - length)
        zeros_after = "0" * self.power
        if decimals:
            numbers = "|".join([f"{run[:-decimals]}.{zeros_before}{run[-decimals:]}" for run in digit_runs.split("|")])
        else:
            numbers = digit_runs.replace("|", f"{zeros_after}.|") + f"{zeros_after}."
        numbers = f"|{numbers}|"
        while "|0" in numbers:
            numbers = numbers.replace("|0", "|")
        while "0|" in numbers:
            numbers = numbers.replace("0|", "|")
        numbers = numbers.replace("|.", "|0.").replace(".|", "|")
        return numbers.replace("|", f"{self.unit}|{self.sign}").split("|")[1:-1]


class _Rules(NamedTuple):
    """How to read the cells of one shape."""

    numeral: slice
    digit_count: int
    marks: set[str]  # what the numeral has besides digits
    amounts: set[_AmountRule]
    verbatim: set[tuple[str, str]]  # what stands before and after the numeral in a fact

    def facts(self, cells: list[str]) -> list[str]:
        numerals = [cell[self.numeral] for cell in cells]
        digits = "|".join(numerals)
        for mark in self.marks:
            digits = digits.replace(mark, "")
        facts = []
        for rule in self.amounts:
            facts += rule.facts(digits, self.digit_count)
        for before, after in self.verbatim:
            facts += [f"{before}{numeral}{after}" for numeral in numerals]
        return facts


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
    if not place or shape.count("9") not in _LONG_NUMBER_DIGITS:
        return None
    example_digits = cycle("7654321")
    example = re.sub("9", lambda _: next(example_digits), shape)
    span = slice(*place.span("numeral"))
    numeral = example[span]
    digits = _NOT_A_DIGIT.sub("", numeral)
    rules = _Rules(span, len(digits), set(numeral) - set(digits), amounts=set(), verbatim=set())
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
