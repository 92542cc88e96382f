"""Finds a quote in a file, and says where it is and whether it is long enough to be evidence.

The quote may differ from the file in white space, Unicode form, typography and layout, but never in what it says.
An exact match always wins, since stored runs are audited by the line at which their quotes are found.
"""

from typing import NamedTuple

from tour.documents.document import Document
from tour.documents.passages.exact import TextSpan
from tour.documents.passages.search import SearchableText, searchable
from tour.files.workspace import Workspace

MIN_CHARACTERS = 12


class QuoteMatch(NamedTuple):
    line: int
    last_line: int
    substantial: bool  # long enough to mean something, or a whole line
    place: str = ""  # the page or cell, in a rendered file
    start: int = 0  # the passage is `text[start:end]`, in the text as it was given
    end: int = 0


def find_in_text(quote: str, text: str) -> QuoteMatch | None:
    """A line that is the whole quote is preferred to an earlier one that only holds it."""
    return _find(quote, searchable(text))


def find_quote(quote: str, document: Document) -> QuoteMatch | None:
    """A quote from a rendered file may keep or leave out its page and cell markers."""
    return _find(quote, _searchable(document))


def find_in_file(quote: str, name: str, files: Workspace) -> QuoteMatch | None:
    """None too if there is no such file."""
    path = files.find(name)
    if not path:
        return None
    return find_quote(quote, files.document(path))


def has_pages(document: Document) -> bool:
    return _searchable(document).places.has_pages


def pages_with_quote(quote: str, document: Document) -> list[int]:
    """The pages of every occurrence, in order. One that runs over the end of a page is on both."""
    text = _searchable(document)
    pages: set[int] = set()
    for passage in text.passages(quote):
        pages |= text.places.pages_of(passage.start, passage.end)
    return sorted(pages)


def _searchable(document: Document) -> SearchableText:
    return searchable(document.text, has_markers=document.kind != "text", is_word_markdown=document.is_word_markdown)


def _find(quote: str, text: SearchableText) -> QuoteMatch | None:
    passage = next(text.exact_passages(quote), None)
    if passage is None:
        passage = _best_tolerant_passage(quote, text)
    if passage is None:
        return None
    return QuoteMatch(
        line=text.line_at(passage.start),
        last_line=text.line_at(passage.end - 1),
        substantial=_is_substantial(passage),
        place=text.places.name_at(passage.start),
        start=passage.start,
        end=passage.end,
    )


def _best_tolerant_passage(quote: str, text: SearchableText) -> TextSpan | None:
    """The first that is substantial; failing that, the first."""
    first = None
    for passage in text.tolerant_passages(quote):
        if _is_substantial(passage):
            return passage
        if first is None:
            first = passage
    return first


def _is_substantial(passage: TextSpan) -> bool:
    if passage.fills_lines:
        return passage.length > 0
    return passage.length >= MIN_CHARACTERS
