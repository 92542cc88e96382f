"""Keeps a number of a PDF apart from the next column, and from the mark of a note or an exponent after it."""

import ctypes
import re
import struct
from functools import partial
from typing import Any

import pypdfium2.raw as pdfium_c

_DIGITS = re.compile("[0-9]{2,}")
_SPACE_BETWEEN_DIGITS = re.compile("(?<=[0-9]) (?=[0-9])")
_WIDE_CHARACTER = re.compile("[\U00010000-\U0010ffff]")
_WIDEST_SPACE = 1.3  # in digits
_RAISED = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")
_LEAST_RISE = 1.5  # points


def text_with_numbers_apart(text_layer: Any) -> str:
    text: str = text_layer.get_text_range(errors="replace")
    text = _WIDE_CHARACTER.sub(_as_two_halves, text)
    text = _SPACE_BETWEEN_DIGITS.sub(partial(_space_or_tab, text_layer), text)
    text = _DIGITS.sub(partial(_as_printed, text_layer.raw), text)
    return text.encode("utf-16-le", "surrogatepass").decode("utf-16-le", "replace")


def _as_two_halves(character: re.Match[str]) -> str:
    """PDFium's offsets count in UTF-16, where an emoji or a letter of an equation takes two places."""
    high, low = struct.unpack("<2H", character[0].encode("utf-16-le"))
    return chr(high) + chr(low)


def _space_or_tab(text_layer: Any, space: re.Match[str]) -> str:
    """PDFium gives one space for a gap of any width, and "120 135" would then be one number, as in French."""
    before = pdfium_c.FPDFText_GetCharIndexFromTextIndex(text_layer, space.start() - 1)
    after = pdfium_c.FPDFText_GetCharIndexFromTextIndex(text_layer, space.end())
    if min(before, after) < 0:
        return " "
    left, _, right, _ = text_layer.get_charbox(before, loose=True)
    gap = text_layer.get_charbox(after, loose=True)[0] - right
    return "\t" if gap > _WIDEST_SPACE * (right - left) else " "


def _as_printed(text_layer: Any, digits: re.Match[str]) -> str:
    first = pdfium_c.FPDFText_GetCharIndexFromTextIndex(text_layer, digits.start())
    raised_above = _height_of(text_layer, first) + _LEAST_RISE
    level = len(digits[0])
    while level > 1 and _height_of(text_layer, first + level - 1) > raised_above:
        level -= 1
    if level == len(digits[0]) or pdfium_c.FPDFText_GetCharAngle(text_layer, first) != 0:  # a slanted line rises too
        return digits[0]
    return digits[0][:level] + digits[0][level:].translate(_RAISED)


def _height_of(text_layer: Any, index: int) -> float:
    across = ctypes.c_double()
    up = ctypes.c_double()
    pdfium_c.FPDFText_GetCharOrigin(text_layer, index, across, up)
    return up.value
