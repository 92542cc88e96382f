"""Finds a quote in a file.

White space and Unicode form may differ between the two. Every other character must be the same.
"""

import unicodedata
from bisect import bisect_right
from itertools import accumulate
from typing import NamedTuple

from tour.documents.document import MARKER, Document
from tour.files.workspace import Workspace

MIN_CHARACTERS = 12
_CELL_SEPARATOR = " | "


class QuoteMatch(NamedTuple):
    line: int
    last_line: int
    substantial: bool  # long enough to mean something, or a whole line
    place: str = ""  # the page or cell, in a rendered file


def normal(text: str) -> str:
    """The form in which quotes are compared."""
    return " ".join(unicodedata.normalize("NFKC", text).split())


def find_in_text(quote: str, text: str) -> QuoteMatch | None:
    """A line that is the whole quote is preferred to an earlier one that only holds it."""
    quote = normal(quote)
    if not quote:
        return None
    numbers, lines = _normal_lines(text)
    if quote in lines:
        number = numbers[lines.index(quote)]
        return QuoteMatch(number, number, substantial=True)

    start = " ".join(lines).find(quote)
    if start < 0:
        return None
    line_ends = list(accumulate(len(line) + 1 for line in lines))
    first = bisect_right(line_ends, start)
    last = bisect_right(line_ends, start + len(quote) - 1)
    is_whole_lines = " ".join(lines[first : last + 1]) == quote
    substantial = is_whole_lines or len(quote) >= MIN_CHARACTERS
    return QuoteMatch(numbers[first], numbers[last], substantial)


def find_quote(quote: str, document: Document) -> QuoteMatch | None:
    """A quote from a rendered file may keep or leave out its page and cell markers."""
    if document.kind == "text":
        return find_in_text(quote, document.text)
    unmarked = MARKER.sub("", quote).strip()
    if not unmarked:
        return None
    match = find_in_text(quote, document.text)
    if match is None:
        match = find_in_text(unmarked, document.plain)
    if match is None:
        return None
    offset = _offset_of(unmarked, document.text, match.line)
    return match._replace(place=document.place(offset))


def find_in_file(quote: str, name: str, files: Workspace) -> QuoteMatch | None:
    """None too if there is no such file."""
    path = files.find(name)
    if not path:
        return None
    return find_quote(quote, files.document(path))


def _normal_lines(text: str) -> tuple[list[int], list[str]]:
    """The numbers of the lines that are not blank, and those lines in normal form."""
    numbers = []
    lines = []
    for number, raw_line in enumerate(text.split("\n"), 1):
        line = normal(raw_line)
        if line:
            numbers.append(number)
            lines.append(line)
    return numbers, lines


def _offset_of(quote: str, text: str, line_number: int) -> int:
    """Where in `text` the quote's first cell stands on that line; failing that, where the line starts."""
    lines = text.split("\n")
    index = line_number - 1
    line_start = sum(len(line) + 1 for line in lines[:index])
    first_cell = quote.split(_CELL_SEPARATOR)[0]
    column = lines[index].find(first_cell)
    return line_start + max(column, 0)
