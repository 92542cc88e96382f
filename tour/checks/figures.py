"""Figures and dates in English, French and German spellings, and whether sources hold them."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from decimal import Decimal
from typing import TypeVar

from tour.checks.dates import Date, take_dates

K = TypeVar("K")
_UNITS = {
    "%": "%|percent|per cent|pour cent|prozent",
    "EUR": "€|eur|euros?|d['’]euros",
    "USD": r"us\$|\$|usd|dollars?",
    "GBP": "£|gbp|pounds? sterling",
    "CHF": "chf",
    "JPY": "¥|jpy|yen",
}
_SCALES = {
    3: r"k|thousand|mille|tausend|tsd\.?",
    6: r"(?-i:M|MM)|mn|millions?|millionen|mio\.?",
    9: r"(?-i:B)|bn|billions?|milliards?|milliarden?|mrd\.?|(?-i:Mds?)",
    12: r"tn|trillions?",
}
_WORDS = {
    1: "one",
    2: "two deux zwei",
    3: "three trois drei",
    4: "four quatre vier",
    5: "five cinq fünf",
    6: "six sechs",
    7: "seven sept sieben",
    8: "eight huit acht",
    9: "nine neuf neun",
    10: "ten dix zehn",
    11: "eleven onze",
    12: "twelve douze zwölf",
    15: "fifteen quinze fünfzehn",
    20: "twenty vingt zwanzig",
    30: "thirty trente dreißig",
    60: "sixty soixante sechzig",
    90: "ninety neunzig",
}
_WORD_VALUES = {word: value for value, words in _WORDS.items() for word in words.split()}
_UNIT, _SCALE = "|".join(_UNITS.values()), "|".join(_SCALES.values())
_CURRENCY = r"[€$£¥]|\b(?:EUR|USD|GBP|CHF|JPY)"
_FIGURE = re.compile(
    rf"""(?P<open>\()?(?P<sign>(?<![\w%€$£¥.,)/-])-)?(?:(?P<currency>{_CURRENCY})[ ]?(?P<inner_sign>-)?|(?<![^\W_]))
    (?P<digits>\d{{1,3}}(?:[ '’]\d{{3}})+(?!\d)(?:[.,]\d+)?|\d+(?:[.,]\d+)*|(?<![.\w])\.\d+)
    (?:(?:[ ]|[ ]*\n[ ]*(?=\w{{4}}))?(?P<scale>{_SCALE})(?![^\W\d_]))?
    (?:[ ]?(?P<unit>{_UNIT.replace(" ", "[ ]")})(?![^\W_]))?(?P<close>\))?""",
    re.VERBOSE | re.IGNORECASE,
)
_HEADING_SCALE = re.compile(rf"(?<![\w.,])(?<!\d )({_SCALE})s?(?![^\W_]|['’])", re.IGNORECASE)
_RANGE = re.compile(r" ?(?:[-–]|to|and|or|à|et|bis|und) ?[€$£¥]?\d")
_LIST_NUMBER = re.compile(r"^[ \t>*|-]*(?:\*\*)?\(?(\d{1,3})(?:\.\d{1,2})*[.)](?=\**[ \t]+\S)", re.MULTILINE)
_NO_FIGURES = re.compile(
    r"^#+ +\d{1,2}(?:\.\d{1,2})*\.?(?= +[A-ZÀ-Ý])"  # the number of a heading
    r"|\[\^?\d{1,2}\]|\]\([^)\s]*\)|https?://\S+|\b(?:pp?\.|pages?|Seite) ?\d{1,4}\b",  # references
    re.MULTILINE,
)


@dataclass(frozen=True)
class Reading:
    """One way to understand a figure. `value` is text where the spelling leaves its meaning open."""

    value: Decimal | str
    unit: str = ""
    scale: int = 0
    opens_range: bool = False  # as in "from 4 to 5 million", where the scale comes later


@dataclass(frozen=True)
class Figure:
    spelling: str
    readings: tuple[Reading, ...]
    parts: tuple["Figure", ...] = ()  # it may also be several figures side by side


class Sources:
    """The figures that some texts hold."""

    def __init__(self, texts: Iterable[str]) -> None:
        self._dates: set[Date] = set()
        self._heading_scales: set[int | None] = set()
        self._index: dict[Decimal | str, set[tuple[str, int]]] = {}
        for text in texts:
            self._add(_tidy(re.sub(r"(?m)^link: .*", "", text)))

    def _add(self, text: str) -> None:
        rest, dates = take_dates(text)
        self._heading_scales |= {_named(_SCALES, word.rstrip("s")) for word in _HEADING_SCALE.findall(rest)}
        readings = [reading for figure in _figures(rest, in_source=True) for reading in figure.readings]
        for year, month, day in (date for _, meanings in dates for date in meanings):
            self._dates |= {(year, month, day), (year, month, 0), (0, month, day)}
            if year:
                readings.append(Reading(Decimal(year)))
        spelled = _WORD_VALUES.keys() & set(re.findall(r"[^\W\d]+", rest.lower()))
        for reading in [*readings, *(Reading(Decimal(_WORD_VALUES[word]), "count") for word in spelled)]:
            self._index.setdefault(reading.value, set()).add((reading.unit, reading.scale))
            if isinstance(reading.value, Decimal) and reading.scale:
                self._index.setdefault(reading.value.scaleb(reading.scale), set()).add((reading.unit, -1))

    def missing_from(self, text: str) -> tuple[list[str], int]:
        """The spelling of each figure of `text` that the sources lack, and the number of its figures."""
        rest, dates = take_dates(_NO_FIGURES.sub(" ", _without_list_numbers(_tidy(text))))
        figures = list(_figures(rest, in_source=False))
        missing = [spelling for spelling, meanings in dates if self._dates.isdisjoint(meanings)]
        missing += [figure.spelling for figure in figures if not self._holds(figure)]
        return list(dict.fromkeys(missing)), len(dates) + len(figures)

    def _holds(self, figure: Figure) -> bool:
        return any(map(self._has, figure.readings)) or (bool(figure.parts) and all(map(self._holds, figure.parts)))

    def _has(self, reading: Reading) -> bool:
        """A bare number in a source goes with any unit, and with a scale that a heading gives."""

        def among(value: Decimal | str, *scales: int) -> bool:
            found = self._index.get(value, ())
            return any(scale in scales and (unit in ("", reading.unit) or not reading.unit) for unit, scale in found)

        scales = [reading.scale, *([0] if reading.scale in self._heading_scales else [])] if reading.scale else [0, -1]
        if among(reading.value, *scales, *(_SCALES if reading.opens_range else ())):
            return True
        if isinstance(reading.value, str):
            return False
        as_fraction = reading.unit == "%" and ("", 0) in self._index.get(reading.value / 100, ())
        return as_fraction or (bool(reading.scale) and among(reading.value.scaleb(reading.scale), 0, -1))


def _tidy(text: str) -> str:
    text = unicodedata.normalize("NFKC", re.sub("[⁰¹²³⁴⁵⁶⁷⁸⁹]", "", text))
    text = re.sub(r"([€$£¥] ?[\d.,]+)([mb])\b", lambda found: found[1] + found[2].upper(), text)  # elsewhere, metres
    text = re.sub(r"\b\d(?:[.,]\d+)?E[+-]\d\d\b", lambda found: f"{Decimal(found[0].replace(',', '.')):f}", text)
    return re.sub(r"−|(?<![\d\s%€])–(?=\d)|(?<=[^\d%€] )–(?=\d)|^–(?=\d)", "-", text)


def _without_list_numbers(text: str) -> str:
    """A number that ends a sentence wrapped from the line above is a figure, unless it goes on with a list."""
    seen = {0}

    def blank(found: re.Match[str]) -> str:
        above = text[text.rfind("\n", 0, max(found.start() - 1, 0)) + 1 : found.start()].strip()
        if above[-1:].islower() and not above.startswith("#") and seen.isdisjoint({int(found[1]) - 1, int(found[1])}):
            return found[0]
        seen.add(int(found[1]))
        return " "

    return _LIST_NUMBER.sub(blank, text)


def _figures(text: str, *, in_source: bool) -> Iterator[Figure]:
    found = list(_FIGURE.finditer(text))
    marks = {_decimal_mark(match["digits"]) for match in found} - {""}
    usual = marks.pop() if len(marks) == 1 else ""
    for match in found:
        digits, scale = match["digits"], _named(_SCALES, match["scale"]) or 0
        unit = _named(_UNITS, match["currency"] or match["unit"]) or ""
        signs = ["-"] if match["sign"] or match["inner_sign"] else [""]
        in_accounts = (match["open"] and match["close"]) or re.match(r"-(\s|$)", text[match.end() : match.end() + 2])
        if in_accounts and in_source:
            signs.append("-")  # (5) and 5- may be losses
        values, opens_range = _values(digits, usual), bool(_RANGE.match(text, match.end()))
        readings = tuple(
            Reading(sign + value if isinstance(value, str) else Decimal(f"{sign}{value}"), unit, scale, opens_range)
            for sign in signs
            for value in [digits, *values]
        )
        pieces = re.split(r"[ ,]" if values or "," in digits else r"\.", digits) if " " in digits or not values else []
        parts = tuple(Figure(each, tuple(map(Reading, [each, *_values(each, usual)]))) for each in pieces)
        yield Figure(match[0].strip("() "), readings, parts)
        if in_source and not values and "," in digits:  # a list like 1,2,3
            yield from parts


def _named(table: dict[K, str], spelling: str | None) -> K | None:
    if not spelling:
        return None
    return next((key for key, pattern in table.items() if re.fullmatch(pattern, spelling, re.IGNORECASE)), None)


def _decimal_mark(digits: str) -> str:
    """The decimal mark that this spelling proves its writer to use, if it proves one."""
    for mark, group in (".", ","), (",", "."):
        g, m = re.escape(group), re.escape(mark)
        grouped = rf"\d{{1,3}}(?:[{g} '’]\d{{3}})+{m}\d+|\d{{1,3}}(?:{g}\d{{3}}){{2,}}"
        if re.fullmatch(rf"{grouped}|\d*{m}(?:\d{{1,2}}|\d{{4,}})|(?:0|\d{{4,}})?{m}\d{{3}}", digits):
            return mark
    return ""


def _values(digits: str, usual: str) -> list[Decimal | str]:
    """What the digits can mean. `1,234` follows the decimal mark that the rest of its text uses."""
    if len(digits) > 40:
        return []
    if not re.search(r"[.,]", digits):
        return [Decimal(re.sub(r"\D", "", digits))]
    if mark := _decimal_mark(digits):
        return [Decimal(re.sub(rf"[^\d{mark}]", "", digits).replace(mark, "."))]
    if not re.fullmatch(r"\d{1,3}[.,]\d{3}", digits):
        return []
    thousands, fraction = Decimal(re.sub(r"\D", "", digits)), Decimal(digits.replace(",", "."))
    if usual == ",":
        return [fraction if "," in digits else thousands]
    # A point with one or two digits after it is also how sections are numbered, so it proves less than a comma.
    if "," in digits:
        return [thousands, *([f"{fraction}"] if not usual else [])]
    return [thousands, f"{fraction}", *([fraction] if usual else [])]
