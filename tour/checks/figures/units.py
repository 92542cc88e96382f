"""How units and scales are spelled.

The patterns of this package are verbose, so a space that counts is written [ ]. They ignore case except inside
(?-i:...).
"""

import re
from functools import lru_cache
from typing import TypeVar

Key = TypeVar("Key")

FLAGS = re.VERBOSE | re.IGNORECASE
# A letter of a script that parts its words with spaces: Latin, Greek or Cyrillic. In others, a figure touches words.
LETTER = "[a-zà-öø-ɏͰ-ԯ]"
WORD_END = rf"(?!{LETTER})"

NO_UNIT = ""
PERCENT = "%"
COUNT = "count"  # of a year or a number in words, so that "three" bears out 3, but not 3% or €3
NO_SCALE = 0

UNITS = {
    PERCENT: "% | percent | per[ ]cent | pct | pour[ ]cent | prozent | パーセント",
    "EUR": "€ | euros? | eur | d['’]euros | 欧元 | 歐元 | ユーロ",
    "USD": r"us\$ | \$ | usd | (?:us[ ]|de[ ])?dollars? | 美元 | 米?ドル",
    "GBP": "£ | gbp | pounds?[ ]sterling | 英镑 | 英鎊",
    "CHF": "chf",
    "JPY": "jpy | yen | 円 | 日元",
    "CNY": "cny | rmb | yuan | 元",
    "INR": "₹ | inr | rupees?",
}
# The yen and the yuan share a sign, which therefore names no unit.
CURRENCY_BEFORE = r"us\$ | [€$£¥₹] | (?-i: EUR | USD | GBP | CHF | JPY | CNY | RMB | INR )"
ANY_UNIT = " | ".join(UNITS.values())

SCALES = {  # by power of ten
    3: r"thousands? | mille | milliers? | tausend | tsd\.? | k | 千",
    4: "万 | 萬",
    5: "lakhs?",
    6: r"millionen | millions? | mio\.? | mill?\.? | mln | mn | (?-i:MM|M) | 百万 | 百萬",
    7: "crores? | 千万 | 千萬",
    8: "亿 | 億",
    9: r"billions? | milliarden? | milliards? | mrd\.? | bln | bn | (?-i:Mds?|B) | 十亿 | 十億",
    12: "trillions? | billionen | (?-i:trn|tn) | 兆 | 万亿 | 萬億",
}
# The higher come first, since 千万 starts as 千 does.
ANY_SCALE = " | ".join(reversed(SCALES.values()))
# Only money is sure to be meant by these: $4.5m is millions, whereas 4.5m may be metres.
SHORT_SCALES = {"m": 6, "mm": 6, "b": 9}
ANY_SHORT_SCALE = "mm | m | b"


@lru_cache(maxsize=1024)
def unit_of(spelling: str | None) -> str:
    return _look_up(UNITS, spelling, NO_UNIT)


@lru_cache(maxsize=1024)
def scale_of(spelling: str | None) -> int:
    if spelling and spelling.lower() in SHORT_SCALES:
        return SHORT_SCALES[spelling.lower()]
    return _look_up(SCALES, spelling, NO_SCALE)


def _look_up(patterns: dict[Key, str], spelling: str | None, default: Key) -> Key:
    for key, pattern in patterns.items():
        if spelling and re.fullmatch(pattern, spelling, FLAGS):
            return key
    return default
