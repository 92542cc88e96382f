"""Reads numbers that are written in English, French or German words. A pattern finds them, and text2num reads them."""

import re
from collections.abc import Iterator
from decimal import Decimal
from functools import lru_cache

from tour.checks.figures.meanings import Amount, Figure, Ordinal, TimeOfDay, scaled
from tour.checks.figures.units import ANY_UNIT, COUNT, NO_UNIT, scale_of, unit_of

# Writers spell out the counts that they make themselves, as in "three risks", so these are no claims on a source.
MAX_OWN_COUNT = 12

_ENGLISH = """
    zero | one | two | three | four(?:teen)? | five | six(?:teen|ty)? | seven(?:teen|ty)? | eight(?:een|y)?
    | nine(?:teen|ty)? | ten | eleven | twelve | thirt(?:een|y) | fift(?:een|y) | twenty | forty
"""
_ORDINAL = "first | second | third | (?: four|fif|six|seven|eigh|nin|ten|eleven|twelf|thir|twen|for )(?:e?teen|t?ie)?th"
_FRENCH = """
    deux | trois | quatre | cinq | sept | huit | neuf | dix | onze | douze | treize | quatorze | quinze | seize
    | vingts? | trente | quarante | cinquante | soixante | septante | huitante | nonante | cents? | mille
"""
_GERMAN_STEM = "zwei | zwan | drei | vier | fünf | sech | sieb | acht | neun | zehn | elf | zwölf | hundert | tausend"
_GERMAN = rf"(?: {_GERMAN_STEM} | ein(?=und|hundert|tausend) ) [a-zäöüß]*+"
_LARGE = "hundred | thousand | millions? | billion | trillion | milliards? | millionen | milliarden?"
_FIRST_WORD = rf"{_ENGLISH} | {_FRENCH} | {_GERMAN} | {_ORDINAL} | (?: a | un | eine | half[ ]a ) (?=[ ](?:{_LARGE})\b)"
_JOINING_WORD = "and[ ]a[ ]half | and | et | point | virgule | komma"
_GAP = r"(?: [ ]*\n[ ]* | -\n? | [ ] )"

# It is run on text in lower case, which is much faster than to ignore case.
_NUMBER = re.compile(
    rf"""
    \b (?:
        (?P<words>
            (?: {_FIRST_WORD} ) \b
            (?: {_GAP} (?: (?:{_JOINING_WORD}) {_GAP} )? (?: {_FIRST_WORD} | {_LARGE} | une? ) \b ){{0,30}}
            (?: [ ]and[ ]a[ ]half )?
        )
        (?: {_GAP} (?P<unit> {ANY_UNIT} ) \b )?
      | (?P<time> noon | midnight | midi | minuit ) \b
    )
    """,
    re.VERBOSE,
)
_WITH_FRACTION = re.compile(r"(?P<number>.*(?:half a|a half|(?:point|virgule|komma) .*?))(?: (?P<scale>\w+illi\w+))?")
_ARTICLE = re.compile(r"^(?:a|eine) ")
_ONE = {"a ": "one ", "eine ": "ein "}
_IN_DIGITS = re.compile(r"(?P<number>\d+(?:[.,]\d+)?)(?P<ordinal>st|nd|rd|th)?")
_ANY_WORD = re.compile(r"[^\W\d]{3,}")
_ALSO_ENGLISH = {"cent", "cents", "seize", "elf", "sept", "midi"}
_AFTER_DIGITS_OR_PER = re.compile(r"(?<=\d )|(?<=per )|(?<=pour )")
_SCALE_WORDS = {"cent", "cents", "mille", "tausend", "hundert"}


def figures_in_words(text: str, *, is_english: bool) -> Iterator[Figure]:
    lower = text.lower()
    for match in _NUMBER.finditer(lower):
        if is_english and (match["words"] or match["time"]) in _ALSO_ENGLISH:
            continue
        if match["time"]:
            hour = 12 if match["time"] in ("noon", "midi") else 0
            yield Figure(match[0], [], in_source=(TimeOfDay(hour),))
        elif match["words"] not in _SCALE_WORDS or not _AFTER_DIGITS_OR_PER.match(lower, match.start()):
            yield from _figures(match[0], " ".join(match["words"].split()), unit_of(match["unit"]))


def figure_in_words(spelling: str, value: Decimal, unit: str) -> Figure:
    if unit != NO_UNIT:
        return Figure(spelling, [Amount(value, unit)])
    if value <= MAX_OWN_COUNT:
        return Figure(spelling, [], in_source=(Amount(value, COUNT),))
    return Figure(spelling, [Amount(value, COUNT)])


@lru_cache(maxsize=4096)
def _figures(spelling: str, words: str, unit: str) -> list[Figure]:
    """The words may be several numbers, as in "two and three"."""
    words = words.replace("- ", "-")
    with_fraction = _WITH_FRACTION.fullmatch(words)
    scale = 0
    if with_fraction:
        words = with_fraction["number"]
        scale = scale_of(with_fraction["scale"])
    figures = []
    for number in _IN_DIGITS.finditer(_in_digits(words)):
        value = scaled(Decimal(number["number"].replace(",", ".")), scale)
        if number["ordinal"]:
            figures.append(Figure(spelling, [], in_source=(Ordinal(int(value)),)))
        else:
            figures.append(figure_in_words(spelling, value, unit))
    return figures


def _in_digits(words: str) -> str:
    """As the language that leaves the fewest words unread has it."""
    from text_to_num import alpha2digit

    words = words.replace("half a", "zero point five").replace("and a half", "point five")
    words = _ARTICLE.sub(lambda article: _ONE[article[0]], words)
    readings: list[str] = [alpha2digit(words, language, 0) for language in ("en", "fr", "de")]
    return min(readings, key=lambda reading: len(_ANY_WORD.findall(reading)))
