"""Dates in English, French and German spellings."""

import re

Date = tuple[int, int, int]  # year, month, day; 0 for a part that is not given

_MONTHS = [
    "january janvier januar jänner jan janv",
    "february février fevrier februar feb févr fév",
    "march mars märz maerz mar mär mrz",
    "april avril apr avr",
    "may mai",
    "june juin juni jun",
    "july juillet juli jul juil",
    "august août aout aug",
    "september septembre sep sept",
    "october octobre oktober oct okt",
    "november novembre nov",
    "december décembre decembre dezember dec déc dez",
]
_NUMBER_OF = {name: number for number, names in enumerate(_MONTHS, 1) for name in names.split()}
_MONTH = rf"(?P<name>{'|'.join(sorted(_NUMBER_OF, key=len, reverse=True))})(?![^\W\d])\.?"
_DAY = r"(?P<day>3[01]|[12]\d|0?[1-9])(?:st|nd|rd|th|er)?"
_YEAR = r"(?P<year>(?:1[5-9]|2[01])\d\d)"
_GAP = r"(?:[ \t]+|[ \t]*\n[ \t>]*)"  # a date may be wrapped over two lines
_END = r"(?![.,]?\d| ?[%€])"
_FORMS = [
    re.compile(rf"(?<![^\W_])(?<!\d[.,]){form}{_END}", re.IGNORECASE)
    for form in [
        rf"{_YEAR}(?P<mark>[-/.])(?P<month>1[0-2]|0?[1-9])(?P=mark){_DAY}",
        r"(?P<first>\d\d?)(?P<mark>[-/.])(?P<second>\d\d?)(?P=mark)(?P<year>\d{4}|\d\d)",
        rf"{_DAY}-{_MONTH}-(?P<year>\d{{4}}|\d\d)",
        rf"{_DAY}\.?{_GAP}(?:of{_GAP})?{_MONTH},?{_GAP}{_YEAR}",
        rf"{_MONTH}{_GAP}{_DAY},?{_GAP}{_YEAR}",
        rf"{_MONTH}{_GAP}{_YEAR}",
        rf"{_DAY}\.?{_GAP}(?:of{_GAP})?(?!(?-i:may|march|mar|sept) ){_MONTH}",
        rf"(?=(?-i:[A-Z])){_MONTH}{_GAP}{_DAY}(?![^\W_]| \d{{3}})",
    ]
]


def take_dates(text: str) -> tuple[str, list[tuple[str, set[Date]]]]:
    """The text without its dates, and each date's spelling with all that it can mean."""
    dates = []

    def take(match: re.Match[str]) -> str:
        if not (meanings := _meanings(match.groupdict())):
            return match[0]
        dates.append((" ".join(match[0].split()), meanings))
        return " ; "

    for form in _FORMS:
        text = form.sub(take, text)
    return text, dates


def _meanings(parts: dict[str, str]) -> set[Date]:
    year = int(parts.get("year") or 0) + (2000 if len(parts.get("year") or "") == 2 else 0)
    if "first" not in parts:
        month = _NUMBER_OF.get(parts["name"].lower(), 0) if "name" in parts else int(parts["month"])
        return {(year, month, int(parts.get("day") or 0))}
    if parts["mark"] == "." and len(parts["year"]) == 2 and len(parts["first"] + parts["second"]) < 4:
        return set()  # a version, like 1.2.26
    first, second = int(parts["first"]), int(parts["second"])
    # With points, the day always comes first. With slashes or dashes, either may.
    orders = [(second, first)] + ([(first, second)] if parts["mark"] != "." else [])
    return {(year, month, day) for month, day in orders if 1 <= month <= 12 and 1 <= day <= 31}
