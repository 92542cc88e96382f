"""A workbook as text, each cell as a spreadsheet displays it."""

import datetime
import io
import re
from collections.abc import Iterator
from decimal import ROUND_HALF_UP, Context, Decimal
from fractions import Fraction
from typing import Any

import openpyxl

_TOKEN = re.compile(
    r'"[^"]*"|\\.|[_*].|\[[^\]]*\]|AM/PM|General|[0#?][0#?,.]*(?:E[+-]0+)?|y+|m+|d+|h+|s+|.', re.IGNORECASE
)
# These formats follow the reader's locale, so the one spelling that cannot be misread stands for them.
_LOCALE_DATES = {"mm-dd-yy": "yyyy-mm-dd", "m/d/yy h:mm": "yyyy-mm-dd hh:mm", "General": "yyyy-mm-dd"}
_DATE_PARTS = {"yy": "%y", "mm": "%m", "mmm": "%b", "mmmm": "%B", "dd": "%d", "ddd": "%a", "dddd": "%A", "ss": "%S"}


def sheet_lines(data: bytes, uncomputed: list[str]) -> Iterator[str]:
    """A line for each row. Formulas without a stored value are added to `uncomputed`."""
    values, formulas = (openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=on) for on in (True, False))
    sheet: Any
    twin: Any
    for sheet, twin in zip(values.worksheets, formulas.worksheets, strict=True):
        yield f"[sheet {sheet.title}]" + ("" if sheet.sheet_state == "visible" else "\n(this sheet is hidden)")
        sheet.reset_dimensions()  # many programs write a wrong size
        twin.reset_dimensions()
        for row, formula_row in zip(sheet.rows, twin.rows, strict=True):
            cells = []
            for cell, formula in zip(row, formula_row, strict=True):
                if cell.value is not None:
                    cells.append(f"[{cell.coordinate}] {displayed(cell.value, cell.number_format or 'General')}")
                elif formula.data_type == "f" and cell.data_type != "str":
                    uncomputed.append(f"{sheet.title}!{formula.coordinate}")
                    cells.append(f"[{formula.coordinate}] (formula without a stored value)")
            if cells:
                yield " | ".join(cells)


def displayed(value: object, number_format: str) -> str:
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, datetime.timedelta):
        minutes, seconds = divmod(round(value.total_seconds()), 60)
        return f"{minutes // 60}:{minutes % 60:02}" + (f":{seconds:02}" if "s" in number_format else "")
    if isinstance(value, datetime.date | datetime.time):
        return _moment(value, _TOKEN.findall(_LOCALE_DATES.get(number_format, number_format).split(";")[0]))
    if isinstance(value, int | float):
        return _number(Decimal(f"{value:.15g}"), number_format)
    return " ".join(str(value).split())


def _literal(token: str) -> str:
    if token.startswith("[$"):
        return token[2:-1].partition("-")[0]
    return {'"': token[1:-1], "\\": token[1:], "_": "", "*": "", "[": ""}.get(token[0], token)


def _section(value: Decimal, number_format: str) -> str:
    """The part of a format that applies: by its conditions, or else by the sign."""
    sections = number_format.split(";")
    conditions = [re.search(r"\[([<>=]+)(-?[\d.]+)\]", section) for section in sections]
    if not any(conditions):
        return sections[1 if value < 0 and sections[1:] else 2 if value == 0 and sections[2:] else 0]
    for section, condition in zip(sections, conditions, strict=True):
        if not condition or "<=>"[int(value.compare(Decimal(condition[2]))) + 1] in condition[1]:
            return section
    return "General"


def _number(value: Decimal, number_format: str) -> str:
    tokens = _TOKEN.findall(section := _section(value, number_format))
    digits = [at for at, token in enumerate(tokens) if token[0] in "0#?" or token.lower() == "general"]
    shape = "".join(tokens[at] for at in digits)
    if (
        not value
        and "0" not in shape
        and (literal := "".join(_literal(each) for each in tokens if each[0] not in "#?").strip())
    ):
        return "0" if "general" in shape.lower() or "@" in literal else literal  # the dash of an accounting format
    if fraction := re.search(r"\?/(\?+)", section):
        whole, part = divmod(Fraction(abs(value)).limit_denominator(10 ** len(fraction[1]) - 1), 1)
        return ("-" if value < 0 else "") + (" ".join(map(str, filter(None, [whole, part]))) or "0")
    if not digits or "?/" in section:
        return f"{value.normalize():f}"
    before, after = ("".join(map(_literal, part)) for part in (tokens[: digits[0]], tokens[digits[-1] + 1 :]))
    inner = [each if each[0] in "0#?" else _literal(each) for each in tokens[digits[0] : digits[-1] + 1]]
    size = abs(value) * 100 ** tokens.count("%")
    if shape.lower() == "general":
        text = f"{size.normalize():f}"
    elif len(digits) > 1 and "." not in shape and not re.fullmatch(r"[0#?]{1,3}(\s[0#?]{3})+", "".join(inner)):
        text = _in_mask(_digits(size, shape, ""), "".join(inner))
    else:
        text = _digits(size, shape, " " if len(digits) > 1 else "")
    # A format may show a loss by its colour alone, which text cannot.
    shows_sign = section != number_format.split(";")[0] and (set(before) & set("-(−") or after.strip() == "-")
    return f"{'-' if value < 0 and not shows_sign else ''}{before}{text}{after}".strip()


def _in_mask(digits: str, mask: str) -> str:
    """As in a telephone number: the digits fill the mask from the right."""
    left, shown = list(digits), []
    for letter in reversed(mask):
        shown.append(letter if letter not in "0#?" else left.pop() if left else "0" if letter == "0" else "")
    return "".join([*left, *reversed(shown)])


def _digits(value: Decimal, shape: str, separator: str) -> str:
    mantissa, scientific, _ = shape.upper().partition("E")
    whole, _, fraction = mantissa.rstrip(",").partition(".")
    if scientific:
        return f"{float(value):.{len(fraction)}E}"
    value /= 1000 ** (len(mantissa) - len(mantissa.rstrip(",")))
    rounded = value.quantize(Decimal(10) ** -len(fraction), ROUND_HALF_UP, Context(prec=400))
    units, _, decimals = f"{rounded:{',' if ',' in whole or separator else ''}f}".partition(".")
    decimals = decimals.rstrip("0").ljust(fraction.count("0"), "0")
    return units.zfill(whole.count("0")).replace(",", separator or ",") + (f".{decimals}" if decimals else "")


def _moment(value: datetime.date | datetime.time, tokens: list[str]) -> str:
    units = [token.lower()[0] for token in tokens if token[0].lower() in "ymdhs"]
    half_day = any(token.upper() == "AM/PM" for token in tokens)
    parts, seen = [], 0
    for token in tokens:
        name = token.lower()
        if name[0] not in "ymdhs":
            parts.append(value.strftime("%p") if name == "am/pm" else _literal(token))
            continue
        after_hours, before_seconds = units[seen - 1 : seen] == ["h"], units[seen + 1 : seen + 2] == ["s"]
        code = _DATE_PARTS.get(name[:4] if len(name) > 1 else name * 2, "%Y")
        if name[0] == "h":
            code = "%I" if half_day else "%H"
        elif name in ("m", "mm") and (after_hours or before_seconds):
            code = "%M"
        parts.append(value.strftime(code).removeprefix("0" if len(name) == 1 else ""))
        seen += 1
    return "".join(parts)
