"""The spellings of Chinese and Japanese numerals, such as 四十五 or 1億2000万."""

import re
from decimal import Decimal

from tour.checks.figures.meanings import Amount, Figure
from tour.checks.figures.spelling import Setting, Spelling
from tour.checks.figures.units import ANY_UNIT, PERCENT, unit_of
from tour.checks.figures.words import figure_in_words

_DIGITS = str.maketrans("〇零一二两兩三四五六七八九", "0012223456789", ",")
_SMALL_POWERS = {"十": 1, "百": 2, "千": 3}
_LARGE_POWERS = {"万": 4, "萬": 4, "亿": 8, "億": 8, "兆": 12}
_DIGITS_OR_POWER = re.compile(r"[\d.]+|\D")

_POWER = "[十百千万萬亿億兆]"
_NUMERAL = "[〇零一二两兩三四五六七八九十][〇零一二两兩三四五六七八九十百千万萬亿億兆]{0,20}+"
_GROUP = r"(?: \d,\d{3} | \d{1,4} ) (?: \.\d{1,4} )?"
# These characters are also parts of words and names, so a numeral counts only before what it counts.
_COUNTER = "[人名个個件天日年月岁歳倍次回台家社店条项項份本张枚冊吨トヶか周週] | 小时 | 時間 | 分钟 | 公里 | キロ"
FIRST_CHARACTERS = "〇零一二两兩三四五六七八九十百"


def _value(numeral: str) -> Decimal:
    total = Decimal(0)
    below_10_000 = Decimal(0)
    digits = Decimal(0)
    for part in _DIGITS_OR_POWER.findall(numeral.translate(_DIGITS)):
        if part in _SMALL_POWERS:
            below_10_000 += (digits or Decimal(1)).scaleb(_SMALL_POWERS[part])
            digits = Decimal(0)
        elif part in _LARGE_POWERS:
            total = _with_large_power(total, below_10_000 + digits, _LARGE_POWERS[part])
            below_10_000 = digits = Decimal(0)
        else:
            digits = Decimal(part)
    return total + below_10_000 + digits


def _with_large_power(total: Decimal, group: Decimal, power: int) -> Decimal:
    """A power multiplies all before it that is smaller: 万亿 is ten thousand hundred millions."""
    if total < Decimal(1).scaleb(power):
        return (total + group).scaleb(power)
    return total + group.scaleb(power)


def _mixed(match: re.Match[str], _setting: Setting) -> list[Figure]:
    value = _value(match["numeral"])
    if match["minus"]:
        value = -value
    return [Figure(match[0], [Amount(value, unit_of(match["unit"]))])]


def _in_characters(match: re.Match[str], _setting: Setting) -> list[Figure]:
    return [figure_in_words(match[0], _value(match["numeral"]), unit_of(match["unit"]))]


def _percentage(match: re.Match[str], _setting: Setting) -> list[Figure]:
    return [Figure(match[0], [Amount(_value(match["numeral"].replace("点", ".")), PERCENT)])]


# 1億2000万 and 3万5千. One group alone, like 4210万, is an amount with a scale.
MIXED = Spelling(
    rf"""
    (?P<minus> (?<!\d) - )?
    (?P<numeral> (?: {_GROUP} {_POWER}{{1,2}} ){{1,5}} {_GROUP} {_POWER}{{0,2}} ) (?! [.,]?\d )
    (?P<unit> {ANY_UNIT} )?
    """,
    _mixed,
)
STARTING_WITH_SIGN = [
    # 百分之十二点五
    Spelling(
        rf"百分之 (?P<numeral> {_NUMERAL} (?: 点 [〇零一二三四五六七八九]+ )? | 百 | \d+ (?:\.\d+)? )", _percentage
    ),
    # 四十五天 and 三百万円
    Spelling(
        rf"(?<![\d百千万萬点第]) (?P<numeral> {_NUMERAL} ) (?: (?P<unit> {ANY_UNIT} ) | (?= {_COUNTER} ) )",
        _in_characters,
    ),
]
