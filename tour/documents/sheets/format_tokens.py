"""Splits one of Excel's format codes, such as `#,##0.00" kg"` or `d mmm yyyy`, into tokens.

A token is either a placeholder for a part of the value, or a literal that is shown whatever the value is.
"""

import re

_TOKEN = re.compile(
    r"""
      "[^"]*"                      # quoted text
    | \\.                          # an escaped character
    | [_*].                        # padding: as wide as the character, or filling the cell with it
    | \[[^\]]*\]                   # a colour, a condition, or a currency and locale
    | AM/PM | A/P
    | General
    | \.?[0#?][0#?,.]*(?:E[+-]0+)? # digits, with their separators and exponent
    | y+ | m+ | d+ | h+ | s+       # a part of a date or a time
    | .                            # any other character stands for itself
    """,
    re.IGNORECASE | re.VERBOSE,
)


def tokenize(section: str) -> list[str]:
    return _TOKEN.findall(section)


def sections_of(number_format: str) -> list[str]:
    """Semicolons part them, unless they are quoted."""
    sections = [""]
    for token in tokenize(number_format):
        if token == ";":
            sections.append("")
        else:
            sections[-1] += token
    return sections


def literal_text(token: str) -> str:
    """What a token shows when it is taken as a literal."""
    if token.startswith("[$"):  # as in [$€-40C], where the locale follows the currency
        currency, _, _locale = token[2:-1].partition("-")
        return currency
    if token.startswith('"'):
        return token[1:-1]
    if token.startswith("\\"):
        return token[1:]
    if token.startswith(("_", "*", "[")):
        return ""
    return token
