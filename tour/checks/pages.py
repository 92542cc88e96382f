"""Reads the page that is stated beside a quote. What cannot be read is never taken for some page."""

import re

from tour.documents.passages.exact import normal_form

_PAGE_OR_RANGE = re.compile(
    r"""
    (?: (?: pages? | pp? | pgs? ) \.? [ ]? )?
    (?P<first> \d{1,9} )
    (?:
        [ ]? (?: [-\u2010-\u2015\u2212] | to ) [ ]?
        (?P<last> \d{1,9} )
    )?
    """,
    re.VERBOSE | re.IGNORECASE,
)
_SEPARATOR = re.compile(r",? and |, ?", re.IGNORECASE)


def is_stated(page: object) -> bool:
    """A null or an empty text says that the page is not known."""
    return page is not None and bool(str(page).strip())


def page_ranges(page: object) -> list[range] | None:
    """The pages in a value such as 7, "p. 7", "7-8", "7, 9" or [7, 8]. None if it is something else."""
    ranges = []
    for part in _SEPARATOR.split(_as_text(page)):
        match = _PAGE_OR_RANGE.fullmatch(part)
        if match is None:
            return None
        first = int(match["first"])
        last = int(match["last"] or first)
        if last < first:
            return None
        ranges.append(range(first, last + 1))
    return ranges


def _as_text(page: object) -> str:
    if isinstance(page, list):
        return ", ".join(_as_text(part) for part in page)
    if isinstance(page, float) and page.is_integer():
        return str(int(page))
    return normal_form(str(page)).strip("[]")  # a model may copy the marker, "[page 7]"
