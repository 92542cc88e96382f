"""How the text of any format shows the looks that change what words mean."""

from string import ascii_lowercase

PICTURES_NOTE = "has pictures or embedded objects, which are marked in its text but not shown"
_LARGEST_ROMAN = 3999
_ROMAN_NUMERALS = dict(
    zip(
        ["m", "cm", "d", "cd", "c", "xc", "l", "xl", "x", "ix", "v", "iv", "i"],
        (1000, 900, 500, 400, 100, 90, 50, 40, 10, 9, 5, 4, 1),
        strict=True,
    )
)
_SUPERSCRIPTS = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")
_STRIKE = "~~"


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


def linked(text: str, address: str) -> str:
    if not address or address.removeprefix("mailto:") == text.strip():
        return text
    return f"{text} (link: {address})"


def picture(description: str = "") -> str:
    words = " ".join(description.split())
    return f"(picture: {words})" if words else "(picture)"


def numeral(number: int, style: str) -> str:
    """`style` is the first numeral of a list: 1, a, A, i or I."""
    if style in ("a", "A") and number > 0:
        text = _letters(number)
    elif style in ("i", "I") and 0 < number <= _LARGEST_ROMAN:
        text = _roman(number)
    else:
        text = str(number)
    return text.upper() if style.isupper() else text


def _letters(number: int) -> str:
    text = ""
    while number:
        number, index = divmod(number - 1, len(ascii_lowercase))
        text = ascii_lowercase[index] + text
    return text


def _roman(number: int) -> str:
    text = ""
    for letters, value in _ROMAN_NUMERALS.items():
        times, number = divmod(number, value)
        text += letters * times
    return text
