"""Tells whether a passage starts or ends inside a number, as "5,000" does in "15,000", "-5,000" or "5,000 million".

Such a passage says what the text does not. Commas and spaces also part the columns of a table, so they hold a number
together only where they can be nothing else.
"""

import re

_REACH = 60  # how many characters are looked at on each side

_MARKS = r"[*_`]*"
_SIGN = rf"(?<![\w%)*_`-]) {_MARKS} (?P<sign> [-−–‐‑‒﹣－] ) {_MARKS} [€$£¥]?"
_FRACTION = r"(?: [.．]\d++ )*+"
_DIGITS = rf"""
    (?:
        # 15,000.5 and 1.234,5, but not the cells of North,120,135
        (?<! \S, ) (?: \d{{1,3}} (?: ,\d{{3}} )++ {_FRACTION} | \d++ (?: [.'’\xa0\u2009\u202f]\d{{3}} )*+ ,\d++ )
        (?! [-/:.,]?\d | ,[^\s"”'’)] )
      | [０-９]{{1,3}} (?: ，[０-９]{{3}} )++ {_FRACTION}
        # 15 000, and 15 250 in a sentence, but not the row North 120 135
      | \d{{1,3}} (?: [ ]\d{{3}} )++ (?: ,\d++ | (?= [ \xa0\u202f]? (?: [€%] | (?-i:[a-zà-ÿ]) | EUR ) ) )
      | \d{{1,3}} (?: (?: [ ]\d{{3}} )* [ ]0\d\d (?!\d) | (?: ['’\xa0\u2009\u202f]\d{{3}} (?!\d) )++ ) {_FRACTION}
      | \d++ {_FRACTION}
      | (?<![\w.]) \.\d++
    )
"""
_SCALE = rf"""
    {_MARKS} (?:
        \s? (?: thousand | [mb]illions? | trillion | milliards? | millionen | milliarden? | mio | mrd | [mb]n ) \b
      | (?-i: [kKMB] ) \b
      | (?: [百千万萬亿億兆]++ \d*+ )++
    )
"""
_UNITS_IN_WORDS = "one | two | three | four | five | six | seven | eight | nine"
_IN_WORDS = rf"""
    (?: (?: twen | thir | for | fif | six | seven | eigh | nine ) ty (?: [-\s] (?:{_UNITS_IN_WORDS}) \b )?
      | (?: thir | four | fif | six | seven | eigh | nine ) teen | ten | eleven | twelve | {_UNITS_IN_WORDS}
    ) \b
"""
_LARGE_IN_WORDS = r"\s (?: hundred | thousand | [mb]illion ) \b"
_NUMBER = re.compile(
    rf"""
      (?: {_SIGN} )? {_DIGITS} (?: {_SCALE} )?
    | \b {_IN_WORDS} (?: (?: {_LARGE_IN_WORDS} )++ (?: \s (?:and\s)? {_IN_WORDS} )? )*
    | [一二两三四五六七八九十] [〇零一二两三四五六七八九十百千万萬亿億]++
    """,
    re.VERBOSE | re.IGNORECASE,
)


def cuts_a_number(text: str, start: int, end: int) -> bool:
    return _is_inside_number(text, start) or _is_inside_number(text, end)


def _is_inside_number(text: str, offset: int) -> bool:
    if offset in (0, len(text)):
        return False
    for number in _NUMBER.finditer(text, max(0, offset - _REACH), offset + _REACH):
        start = number.start("sign") if number["sign"] else number.start()
        if start < offset < number.end():
            return True
    return False
