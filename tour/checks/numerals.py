"""Reads the value of a number, whether it is written in digits or as a word.

Writers differ on which of the point and the comma is the decimal mark. A mark is taken as decimal only where the
digits, or the other numbers of the same text, show it to be.
"""

import re
from collections.abc import Iterable
from decimal import Decimal

# A Decimal is equal to the same number in any spelling. Text is equal only to the same text, and so stands for a
# spelling whose meaning is open.
Value = Decimal | str

MAX_LENGTH = 40  # anything longer is an identifier, and is only compared as text


def by_word(words_by_number: dict[int, str]) -> dict[str, int]:
    """Turns {2: "two deux"} into {"two": 2, "deux": 2}."""
    numbers = {}
    for number, words in words_by_number.items():
        for word in words.split():
            numbers[word] = number
    return numbers


_NUMBER_WORDS = by_word(
    {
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
)
_WORD = re.compile(r"[^\W\d]+")
_NOT_A_DIGIT = re.compile(r"\D")
_THOUSANDS_OR_FRACTION = re.compile(r"\d{1,3}[.,]\d{3}")  # 1,234 and 1.234 can each be either


def _proof_of(decimal: str, thousands: str) -> re.Pattern[str]:
    """The spellings that make sense only with these two marks. The examples are for a decimal point."""
    return re.compile(
        rf"""
          \d{{1,3}} (?: [{thousands} '’] \d{{3}} )+ [{decimal}] \d+  # 1,234.5 has both marks
        | \d{{1,3}} (?: [{thousands}] \d{{3}} ){{2,}}                # 1,234,567 repeats the other mark
        | \d* [{decimal}] (?: \d{{1,2}} | \d{{4,}} )                 # 1.25 has no group of three after the mark
        | (?: 0 | \d{{4,}} )? [{decimal}] \d{{3}}                    # 0.125 and 1234.125 have no group before it
        """,
        re.VERBOSE,
    )


_PROOFS = {
    ".": _proof_of(decimal=".", thousands=","),
    ",": _proof_of(decimal=",", thousands="."),
}


def numbers_in_words(text: str) -> set[int]:
    words = set(_WORD.findall(text.lower()))
    return {number for word, number in _NUMBER_WORDS.items() if word in words}


def usual_decimal_mark(numerals: Iterable[str]) -> str | None:
    """The decimal mark of a text with these numerals. None if they prove neither mark, or both."""
    marks = {_proven_decimal_mark(numeral) for numeral in numerals}
    marks.discard(None)
    if len(marks) != 1:
        return None
    return marks.pop()


def values_of(numeral: str, usual_mark: str | None) -> list[Value]:
    """What a run of digits and marks can mean. Nothing if it is not one number, like 1.2.3."""
    if not numeral or len(numeral) > MAX_LENGTH:
        return []
    if "." not in numeral and "," not in numeral:
        return [Decimal(_digits_of(numeral))]
    mark = _proven_decimal_mark(numeral)
    if mark is not None:
        whole, _, fraction = numeral.partition(mark)
        return [Decimal(f"{_digits_of(whole)}.{fraction}")]
    if _THOUSANDS_OR_FRACTION.fullmatch(numeral):
        return _doubtful_values(numeral, usual_mark)
    return []


def _doubtful_values(numeral: str, usual_mark: str | None) -> list[Value]:
    """1,234 and 1.234 follow the decimal mark that the rest of their text uses."""
    thousands = Decimal(_digits_of(numeral))
    fraction = Decimal(numeral.replace(",", "."))
    has_comma = "," in numeral
    if usual_mark == ",":
        return [fraction] if has_comma else [thousands]
    if usual_mark is None:
        # As text, the fraction matches a source that is just as doubtful, and no other.
        return [thousands, str(fraction)]
    if has_comma:
        return [thousands]
    # Sections are numbered like 4.2 in every language, so a usual point proves less than a usual comma.
    return [thousands, str(fraction), fraction]


def _proven_decimal_mark(numeral: str) -> str | None:
    for mark, proof in _PROOFS.items():
        if proof.fullmatch(numeral):
            return mark
    return None


def _digits_of(numeral: str) -> str:
    return _NOT_A_DIGIT.sub("", numeral)
