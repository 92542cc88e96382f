"""Finds a quote in a file, white space and Unicode form aside."""

import unicodedata
from bisect import bisect_right
from itertools import accumulate
from typing import NamedTuple

from tour.documents.rendering import MARKER, Document
from tour.files.workspace import Workspace

MIN_CHARACTERS = 12


class Found(NamedTuple):
    line: int
    last_line: int
    substantial: bool  # long enough to mean something, or a whole line
    place: str = ""


def normal(text: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", text).split())


def find_in_text(quote: str, text: str) -> Found | None:
    if not (wanted := normal(quote)):
        return None
    lines = [(number, flat) for number, line in enumerate(text.split("\n"), 1) if (flat := normal(line))]
    if whole := next((number for number, line in lines if line == wanted), 0):
        return Found(whole, whole, True)
    if (at := " ".join(line for _, line in lines).find(wanted)) < 0:
        return None
    ends = list(accumulate(len(line) + 1 for _, line in lines))
    first, last = (bisect_right(ends, offset) for offset in (at, at + len(wanted) - 1))
    whole_lines = " ".join(line for _, line in lines[first : last + 1]) == wanted
    return Found(lines[first][0], lines[last][0], whole_lines or len(wanted) >= MIN_CHARACTERS)


def find_quote(quote: str, document: Document) -> Found | None:
    """A quote from a rendered file may keep or leave out its page and cell markers."""
    if document.kind == "text":
        return find_in_text(quote, document.text)
    bare = MARKER.sub("", quote)
    if not (found := find_in_text(quote, document.text) or find_in_text(bare, document.plain)) or not bare.strip():
        return None
    lines = document.text.split("\n")
    column = max(lines[found.line - 1].find(bare.strip().split(" | ")[0]), 0)
    return found._replace(place=document.place(sum(len(line) + 1 for line in lines[: found.line - 1]) + column))


def find_in_file(quote: str, name: str, files: Workspace) -> Found | None:
    """None too if there is no such file."""
    return find_quote(quote, files.document(path)) if (path := files.find(name)) else None
