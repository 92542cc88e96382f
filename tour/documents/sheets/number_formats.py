"""Numbers as Excel's format codes display them, so that a figure reads as its author saw it.

A format has up to four sections, split by semicolons, and one of them applies to a given number. In a section,
`0`, `#` and `?` are placeholders for digits. The placeholders alone, without the literals, are its pattern.
"""

import re
from decimal import ROUND_HALF_UP, Context, Decimal
from fractions import Fraction

from tour.documents.sheets.format_tokens import literal_text, sections_of, tokenize

_SIGNIFICANT_DIGITS = 15  # all that Excel keeps
_ANY_FLOAT = Context(prec=400)  # enough digits to write out the largest float
_TEXT_SECTION = 3  # after those for positive numbers, negative numbers and zero
_DIGIT_PLACEHOLDERS = "0#?"
_NEGATIVE_SIGNS = "-(−"
_CONDITION = re.compile(r"\[(?P<operator>[<>=]+)(?P<bound>-?[\d.]+)\]")  # as in [>=100]
_RELATIONS = {-1: "<", 0: "=", 1: ">"}
_FRACTION = re.compile(r"(?P<whole>[#0][#0,]*\\? )?[?#]+/(?P<denominator>[?#]{1,9}|[1-9]\d*)")  # as in # ??/?? or ?/8
_SPACED_THOUSANDS = re.compile(r"[0#?]{1,3}(\s[0#?]{3})+")  # as in # ##0


def format_number(number: float, number_format: str) -> str:
    value = Decimal(f"{number:.{_SIGNIFICANT_DIGITS}g}")
    sections = sections_of(number_format)
    section = _section_for(value, sections)
    tokens = tokenize(section)
    positions = [position for position, token in enumerate(tokens) if _is_placeholder(token)]

    if value == 0:
        text = _text_for_zero(tokens)
        if text is not None:
            return text
    fraction = _FRACTION.search(section)
    if fraction:
        return _as_fraction(value, fraction)
    if not positions:
        shows_only_words = '"' in section and "@" not in tokens  # as in "Yes";"No"
        words = _literals(tokens).strip()
        return words if shows_only_words and words else _in_full(value)

    start = positions[0]
    end = positions[-1] + 1
    prefix = _literals(tokens[:start])
    suffix = _literals(tokens[end:])
    magnitude = abs(value) * 100 ** tokens.count("%")
    digits = _digits(magnitude, tokens[start:end])
    text = prefix + digits + suffix
    # A section may show a loss by its colour alone, which text cannot.
    shows_sign = section != sections[0] and _marks_negative(prefix, suffix)
    if value < 0 and not shows_sign and digits.strip("0.,"):
        text = f"-{text}"
    return text.strip()


def hides(content: object, number_format: str) -> bool:
    """Whether the section for this content is empty, as all are in `;;;`."""
    if ";" not in number_format:
        return False
    sections = sections_of(number_format)
    if isinstance(content, int | float) and not isinstance(content, bool):
        return not _section_for(Decimal(content), sections)
    return len(sections) > _TEXT_SECTION and not sections[_TEXT_SECTION]


def _section_for(value: Decimal, sections: list[str]) -> str:
    conditions = [_CONDITION.search(section) for section in sections]
    if not any(conditions):
        return _section_by_sign(value, sections)
    for section, condition in zip(sections, conditions, strict=True):
        if condition is None or _meets(value, condition):
            return section
    return "General"


def _section_by_sign(value: Decimal, sections: list[str]) -> str:
    """The sections are for positive numbers, negative numbers and zero. The first stands in for a missing one."""
    if value < 0 and len(sections) > 1:
        return sections[1]
    if value == 0 and len(sections) > 2:
        return sections[2]
    return sections[0]


def _meets(value: Decimal, condition: re.Match[str]) -> bool:
    order = int(value.compare(Decimal(condition["bound"])))
    return _RELATIONS[order] in condition["operator"]


def _is_placeholder(token: str) -> bool:
    return token.removeprefix(".").startswith(tuple(_DIGIT_PLACEHOLDERS)) or token.lower() == "general"


def _pattern(tokens: list[str]) -> str:
    return "".join(token for token in tokens if _is_placeholder(token))


def _literals(tokens: list[str]) -> str:
    return "".join(literal_text(token) for token in tokens)


def _marks_negative(prefix: str, suffix: str) -> bool:
    return any(sign in prefix for sign in _NEGATIVE_SIGNS) or suffix.strip() == "-"


def _text_for_zero(tokens: list[str]) -> str | None:
    """What a section shows in place of zero, like the dash of an accounting format. None if it shows digits."""
    pattern = _pattern(tokens)
    if "0" in pattern:
        return None
    shown = [token for token in tokens if not token.removeprefix(".").startswith(("#", "?"))]
    text = _literals(shown).strip()
    if not text:
        return None
    if "general" in pattern.lower() or "@" in text:  # both stand for the value as it is
        return "0"
    return text


def _in_full(value: Decimal) -> str:
    return f"{value.normalize():f}"


def _as_fraction(value: Decimal, pattern: re.Match[str]) -> str:
    magnitude = Fraction(abs(value))
    if pattern["denominator"].isdigit():
        denominator = int(pattern["denominator"])
        numerator = round(magnitude * denominator)
    else:
        nearest = magnitude.limit_denominator(10 ** len(pattern["denominator"]) - 1)
        numerator, denominator = nearest.as_integer_ratio()
    whole, remainder = divmod(numerator, denominator)
    if not remainder:
        digits = str(whole)
    elif whole and pattern["whole"]:
        digits = f"{whole} {remainder}/{denominator}"
    else:
        digits = f"{numerator}/{denominator}"
    prefix = _literals(tokenize(pattern.string[: pattern.start()]))
    suffix = _literals(tokenize(pattern.string[pattern.end() :]))
    sign = "-" if value < 0 and not _marks_negative(prefix, suffix) else ""
    return f"{sign}{prefix}{digits}{suffix}".strip()


def _digits(magnitude: Decimal, tokens: list[str]) -> str:
    """The number without sign, prefix or suffix. `tokens` run from the first placeholder to the last."""
    pattern = _pattern(tokens)
    if pattern.lower() == "general":
        return _in_full(magnitude)
    if len(tokens) == 1:
        return _fill_pattern(magnitude, pattern)
    # Literals stand between the digits. They either group the thousands, or make a mask.
    mask = _literals(tokens)
    if "." in pattern or _SPACED_THOUSANDS.fullmatch(mask):
        return _fill_pattern(magnitude, pattern, spaced=True)
    return _fill_mask(_fill_pattern(magnitude, pattern), mask)


def _fill_pattern(magnitude: Decimal, pattern: str, *, spaced: bool = False) -> str:
    """Round and pad a number to a pattern such as `#,##0.00`. With `spaced`, spaces group the thousands."""
    mantissa, _, exponent_pattern = pattern.upper().partition("E")
    unscaled = mantissa.rstrip(",")
    whole_pattern, _, decimal_pattern = unscaled.partition(".")
    places = len(decimal_pattern)
    if exponent_pattern:
        return _with_exponent(magnitude, len(whole_pattern), places, exponent_pattern)

    trailing_commas = len(mantissa) - len(unscaled)  # each divides by a thousand
    scaled = magnitude / 1000**trailing_commas
    rounded = scaled.quantize(Decimal(10) ** -places, ROUND_HALF_UP, _ANY_FLOAT)
    grouping = "," if spaced or "," in whole_pattern else ""
    whole, _, decimals = f"{rounded:{grouping}f}".partition(".")

    # A `0` in the pattern shows a digit even where the number needs none.
    whole = whole.zfill(whole_pattern.count("0"))
    decimals = decimals.rstrip("0").ljust(decimal_pattern.count("0"), "0")
    if whole == "0" and decimals and "0" not in whole_pattern:
        whole = ""
    if spaced:
        whole = whole.replace(",", " ")
    return f"{whole}.{decimals}" if decimals else whole


def _with_exponent(magnitude: Decimal, whole_digits: int, places: int, exponent_pattern: str) -> str:
    """With several digits before the point, as in `##0.0E+0`, the exponent is a multiple of their number."""
    step = max(whole_digits, 1)
    rounded = Decimal(f"{magnitude:.{places + step - 1}E}")
    exponent = rounded.adjusted() // step * step if rounded else 0
    mantissa = magnitude.scaleb(-exponent).quantize(Decimal(10) ** -places, ROUND_HALF_UP, _ANY_FLOAT)
    sign = "-" if exponent < 0 else exponent_pattern[0].removeprefix("-")
    return f"{mantissa:f}E{sign}{abs(exponent):0{exponent_pattern.count('0')}}"


def _fill_mask(digits: str, mask: str) -> str:
    """As in a telephone number: the digits fill the mask from the right, and any that are left over go first."""
    unplaced = list(digits)
    backwards = []
    for character in reversed(mask):
        if character not in _DIGIT_PLACEHOLDERS:
            backwards.append(character)
        elif unplaced:
            backwards.append(unplaced.pop())
        elif character == "0":
            backwards.append("0")
    return "".join(unplaced) + "".join(reversed(backwards))
