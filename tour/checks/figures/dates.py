"""The spellings of dates, months and financial years, in English, French, German, Chinese and Japanese.

A spelling that is open to doubt, like 03/04/2026, keeps every meaning that it can have.
"""

import re
from decimal import Decimal

from tour.checks.figures.meanings import NOT_GIVEN, Amount, Date, Figure, Meaning
from tour.checks.figures.spelling import Setting, Spelling
from tour.checks.figures.units import ANY_SCALE, LETTER, WORD_END

_MONTH_NAMES = {
    1: "january janvier januar jänner jan janv",
    2: "february février fevrier februar feb févr fév",
    3: "march mars märz maerz mar mär mrz",
    4: "april avril apr avr",
    5: "may mai",
    6: "june juin juni jun",
    7: "july juillet juli jul juil",
    8: "august août aout aug",
    9: "september septembre sep sept",
    10: "october octobre oktober oct okt",
    11: "november novembre nov",
    12: "december décembre decembre dezember dec déc dez",
}
_MONTH_NUMBERS = {name: number for number, names in _MONTH_NAMES.items() for name in names.split()}
_FIRST_YEAR_OF_LAST_CENTURY = 69  # of those with two digits, as in POSIX

_ANY_MONTH_NAME = "|".join(sorted(_MONTH_NUMBERS, key=len, reverse=True))
_MONTH_NAME = rf"(?P<month_name>{_ANY_MONTH_NAME}) {WORD_END} \.?"  # a whole word, perhaps abbreviated
_MONTH = r"(?P<month> 1[0-2] | 0?[1-9] )"
_PADDED_MONTH = r"(?P<month> 1[0-2] | 0[1-9] )"
_ONE_TO_31 = r"(?: 3[01] | [12]\d | 0?[1-9] )"
_ORDINAL = r"(?: st | nd | rd | th | er )?"
_DAY = rf"(?P<day> {_ONE_TO_31} ) {_ORDINAL}"
_DAYS = rf"{_DAY} (?: \.? (?: [ ]?[-–][ ]? | [ ](?:to|au|bis)[ ] ) (?P<last_day> {_ONE_TO_31} ) {_ORDINAL} )?"
_YEAR = r"(?P<year> (?: 1[5-9] | 2[01] ) \d\d )"  # 1500 to 2199
_ANY_YEAR = r"(?P<year> \d{4} | \d\d )"
_GAP = r"(?: [ \t]++ (?!\n) | [ \t]*+ \n [ \t>]*+ )"  # a date may be wrapped over two lines, even in a block quote
_OF = rf"\.? {_GAP} (?: (?: day {_GAP} )? of {_GAP} )?"
_THEN_YEAR = rf"(?: [ ]?,? {_GAP} | , ) (?: of {_GAP} )? {_YEAR}"

# What tells a date from text that only looks like one.
_END = rf"(?! [.,]?\d | [ ]?[%€] | [ ] (?=\w{{3}}) (?:{ANY_SCALE}) {WORD_END} )"
_NOT_IN_A_CODE = r"(?! [-/]\d )"
_SAME_SEPARATORS = r"(?= \d+-\d+- | \d+/\d+/ | \d+\.\d+\. )"
_NOT_A_VERSION = r"(?! (?: \d\.\d\d? | \d\d\.\d ) \.\d\d (?!\d) )"  # 1.2.26, whereas 01.02.26 and 1.2.2026 are dates
_NOT_A_COMMON_WORD = r"(?! (?-i: may | march | mar | sept ) [ ] )"  # as in "clause 3 may apply"
_CAPITALISED = r"(?= (?-i:[A-Z]) )"
_MONTH_FIRST = rf"(?<!{LETTER}) {_MONTH_NAME}"


def _date(match: re.Match[str], _setting: Setting) -> list[Figure]:
    """Days from one to another are two dates."""
    parts = match.groupdict()
    days = [parts.get("day") or NOT_GIVEN]
    if parts.get("last_day"):
        days.append(parts["last_day"])
    dates = [Date(_year(parts.get("year")), _month(parts), int(day)) for day in days]
    return [Figure(match[0], [date]) for date in dates]


def _date_in_either_order(match: re.Match[str], _setting: Setting) -> list[Figure]:
    """With points, the day comes first wherever it can. With slashes or dashes, the month may as well."""
    year = _year(match["year"])
    first = int(match["first"])
    second = int(match["second"])
    dates: list[Meaning] = []
    if second <= 12:
        dates.append(Date(year, month=second, day=first))
    if first <= 12 and not (dates and "." in match[0]):
        dates.append(Date(year, month=first, day=second))
    return [Figure(match[0], dates)]


def _date_or_row(match: re.Match[str], setting: Setting) -> list[Figure]:
    """In "March 12 15 18", the month may be the name of a row of numbers."""
    [date] = _date(match, setting)
    return [Figure(match[0], [*date.meanings, Amount(Decimal(match["day"]))])]


def _month_or_day(match: re.Match[str], _setting: Setting) -> list[Figure]:
    """Jan-26 is a month of 2026, or a day."""
    month = _month(match.groupdict())
    return [
        Figure(match[0], [Date(_year(match["year"]), month, NOT_GIVEN), Date(NOT_GIVEN, month, int(match["year"]))])
    ]


def _month_or_years(match: re.Match[str], _setting: Setting) -> list[Figure]:
    """2026-01 is a month, 2024-25 is two years, and 2011-12 may be either."""
    year = int(match["year"])
    ending = int(match["ending"])
    last_year = year - year % 100 + ending
    if year % 100 == 99 and ending == 0:
        last_year += 100
    is_month = 1 <= ending <= 12
    meanings: list[Meaning] = []
    if is_month:
        meanings.append(Date(year, ending, NOT_GIVEN))
    if last_year == year + 1 or (last_year > year and not is_month):
        meanings.append(Amount(Decimal(last_year)))
    if not meanings:
        meanings.append(Amount(Decimal(ending)))
    if is_month and len(meanings) == 1:
        return [Figure(match[0], meanings)]
    return [Figure(match[0], [Amount(Decimal(year))]), Figure(match[0], meanings)]


def _financial_years(match: re.Match[str], _setting: Setting) -> list[Figure]:
    years = [year for year in (match["year"], match["last_year"]) if year]
    return [Figure(match[0], [Amount(Decimal(_year(year)))]) for year in years]


def _year(digits: str | None) -> int:
    if not digits:
        return NOT_GIVEN
    year = int(digits)
    if len(digits) > 2:
        return year
    if year >= _FIRST_YEAR_OF_LAST_CENTURY:
        return 1900 + year
    return 2000 + year


def _month(parts: dict[str, str]) -> int:
    if "month" in parts:
        return int(parts["month"])
    # The pattern lets "İ" stand for "i", and lower() does not, so the name may be missing from the table.
    return _MONTH_NUMBERS.get(parts["month_name"].lower(), NOT_GIVEN)


_TWO_PARTS = rf"""
    (?= 1[0-2]\D | 0?[1-9]\D | \d+\D (?: 1[0-2] | 0?[1-9] ) \D )  # one of them must be a month
    (?P<first>{_ONE_TO_31}) [-/.] (?P<second>{_ONE_TO_31})
"""

# The fuller forms come first, so that "3 March 2026" is not taken for "3 March".
STARTING_WITH_DIGIT = [
    # 2026-03-31, perhaps with the T before a time
    Spelling(rf"{_YEAR} (?= -\d+- | /\d+/ | \.\d+\. ) . {_MONTH} [-/.] {_DAY} (?: T(?=\d\d:) | {_END} )", _date),
    # 31.03.2026 or 3/31/26
    Spelling(rf"{_SAME_SEPARATORS} {_NOT_A_VERSION} {_TWO_PARTS} [-/.] {_ANY_YEAR} {_END}", _date_in_either_order),
    # 2026-03 or 2024/25
    Spelling(rf"(?P<year> (?:19|20)\d\d ) [-–/] (?P<ending>\d\d) {_END} {_NOT_IN_A_CODE} (?!:\d)", _month_or_years),
    # 2026M03
    Spelling(rf"{_YEAR} (?-i:M) {_PADDED_MONTH} {_END}", _date),
    # 03/2026 or 03.2026
    Spelling(rf"(?= \d\d?/ | 0\d[-.] | \d\d- ) {_MONTH} [-/.] (?=19|20) {_YEAR} {_END} {_NOT_IN_A_CODE}", _date),
    # 2026年3月31日, 2026年3月, and 3月31日
    Spelling(rf"{_YEAR} [ ]?年[ ]? {_MONTH} [ ]?月 (?: [ ]? {_DAY} [ ]?[日号] )?", _date),
    Spelling(rf"{_MONTH} [ ]?月[ ]? {_DAY} [ ]?[日号]", _date),
    # 31-Mar-26
    Spelling(rf"{_DAY} [-/] {_MONTH_NAME} [-/] {_ANY_YEAR} {_END}", _date),
    # 31st of March, 2026, and 3-5 March 2026
    Spelling(rf"{_DAYS} {_OF} {_MONTH_NAME} {_THEN_YEAR} {_END}", _date),
    # 31 March, unless the month has a day of its own after it
    Spelling(rf"{_DAYS} {_OF} {_NOT_A_COMMON_WORD} {_MONTH_NAME} (?! [ ]\d\d?,[ ]\d{{4}} ) {_END}", _date),
]
STARTING_WITH_WORD = [
    # March 31, 2026, and March 3-5, 2026
    Spelling(rf"{_MONTH_FIRST} {_GAP} {_DAYS} {_THEN_YEAR} {_END}", _date),
    # March 2026 and Mar-2026
    Spelling(rf"{_MONTH_FIRST} (?: {_THEN_YEAR} ) {_END}", _date),
    Spelling(rf"{_MONTH_FIRST} [-/] {_YEAR} {_END}", _date),
    # Mar '26
    Spelling(rf"{_MONTH_FIRST} [ ]?['’] (?P<year>\d\d) {_END}", _date),
    # Mar-26
    Spelling(rf"{_CAPITALISED} {_MONTH_FIRST} - (?P<year>\d\d) {_END}", _month_or_day),
    # March 31, before another number or not
    Spelling(rf"{_CAPITALISED} {_MONTH_FIRST} {_GAP} {_DAY} (?= [ \t]+\d+ (?![\d:]) | [ ]*(?:\n|\Z) )", _date_or_row),
    Spelling(rf"{_CAPITALISED} {_MONTH_FIRST} {_GAP} {_DAYS} {WORD_END} {_END}", _date),
    # FY2026, FY26 and FY25/26
    Spelling(
        rf"(?-i:[FC]Y) [ ]?['’]? {_ANY_YEAR} (?: [-–/] (?P<last_year> \d{{4}} | \d\d ) )? {_END}", _financial_years
    ),
]
FIRST_LETTERS = {name[:3] for name in _MONTH_NUMBERS} | {"fy", "cy"}
