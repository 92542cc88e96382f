"""How the text of any format shows the looks that change what words mean."""

import re

from tour.documents.word import numerals

PICTURES_NOTE = "has pictures or embedded objects, which are marked in its text but not shown"
_NUMERAL_FORMATS = {"a": "lowerLetter", "A": "upperLetter", "i": "lowerRoman", "I": "upperRoman"}
_SUPERSCRIPTS = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")
_STRIKE = "~~"
_BREAK_BETWEEN_DIGITS = re.compile(r"(?<=\d) *+[\t\n\v\f\r]\s*+(?=\d)")


def struck_out(text: str) -> str:
    if not text.strip():
        return text
    return f"{_STRIKE}{text}{_STRIKE}"


def with_strikes_joined(text: str) -> str:
    """A file may cut a struck-out passage into several runs."""
    return text.replace(_STRIKE * 2, "")


def raised(text: str) -> str:
    """A power or a note mark beside an amount must not become one of its digits."""
    return text.translate(_SUPERSCRIPTS)


def hidden(text: str) -> str:
    return f"(hidden: {text})" if text.strip() else text


def on_one_line(text: str) -> str:
    """A tab keeps the numbers of two lines apart, since "12 345" would be one number, as in French."""
    parts = _BREAK_BETWEEN_DIGITS.split(text)
    return "\t".join(" ".join(part.split()) for part in parts)


def linked(text: str, address: str) -> str:
    if not address or address.removeprefix("mailto:") == text.strip():
        return text
    return f"{text} (link: {address})"


def picture(description: str = "") -> str:
    words = " ".join(description.split())
    return f"(picture: {words})" if words else "(picture)"


def numeral(number: int, style: str) -> str:
    """`style` is the first numeral of a list: 1, a, A, i or I."""
    return numerals.numeral(number, _NUMERAL_FORMATS.get(style, "decimal"))
