"""The checks of a file against its sources: `figures_from`, `cites` and `quotes`.

The sources are the lot's inputs, so a worker cannot make its claims true by changing them.
"""

import json
import posixpath
import re
from collections.abc import Iterator
from typing import NamedTuple

from tour.checks import pages, symbols
from tour.checks.mechanical.data import parse_or_fail
from tour.checks.quotes import find_quote, has_pages, pages_with_quote
from tour.checks.subject import CannotRun, Fails, NothingToCheck, Subject
from tour.documents.document import Document
from tour.files.workspace import Workspace
from tour.schema.text import count, distinct, one_line, some
from tour.threads import in_thread

MAX_FILES_SHOWN = 3
MAX_FIGURES_SHOWN = 100
MAX_ITEM_CHARACTERS = 50
MAX_QUOTE_CHARACTERS = 60

_CITATION = re.compile(
    r"""
    `
    (?P<path> [^`\n]+? \.\w+ )
    ::
    (?P<symbol> [^`\s(]+ )
    (?: \( [^`]* \) )?      # a function's arguments, which are not checked
    `
    """,
    re.VERBOSE,
)
_LIST_ITEM = re.compile(
    r"""
    ^ (?: [-*+] | \d+[.)] ) [ ] .*  # a line with a bullet or a number
    (?: \n [ \t]+ \S .* )*          # and the indented lines under it
    """,
    re.VERBOSE | re.MULTILINE,
)


async def figures_from(subject: Subject, patterns: list[str]) -> str:
    """Each figure of the file must be in one of the inputs that the patterns select."""
    # The table of spellings is slow to compile.
    from tour.checks.figures.comparison import compare
    from tour.checks.figures.sources import indexed

    paths = subject.sources.select(*patterns)
    if not paths:
        raise CannotRun(f"no input of the lot matches {', '.join(patterns)}")
    sources = {path: await indexed(path, subject.sources) for path in paths}
    indexes = [source.figures for source in sources.values()]
    comparison = await in_thread(lambda: compare(_without_file_names(subject.text, paths), indexes, subject.path))

    source_names = some(paths, MAX_FILES_SHOWN)
    if not comparison.missing:
        return f"{count(comparison.total, 'figure')}, all in {source_names}"

    unreadable = [path for path in paths if sources[path].is_unreadable]
    caveat = f"code cannot read {some(unreadable, MAX_FILES_SHOWN)}"
    if len(unreadable) == len(paths):
        raise CannotRun(f"{caveat}; use a judged criterion for a scan")
    message = f"not in {source_names}: {_figure_list(comparison.missing)}"
    if unreadable:
        message += f" ({caveat})"
    raise Fails(message)


def _without_file_names(text: str, paths: list[str]) -> str:
    """The digits in a source's name are no figure."""
    base_names = [posixpath.basename(path) for path in paths]
    # The longest goes first: once "a.md" is gone, "2024/a.md" can no longer be found.
    for name in sorted(paths + base_names, key=len, reverse=True):
        if "." in name:
            text = text.replace(name, " ")
    return text


def _figure_list(figures: list[str]) -> str:
    shown = "; ".join(figures[:MAX_FIGURES_SHOWN])
    if len(figures) > MAX_FIGURES_SHOWN:
        return f"{shown}; and more"
    return shown


async def cites(subject: Subject, _enabled: bool) -> str:
    """Each `path::symbol` must be defined there, and each item of a list must cite one."""
    citations = list(dict.fromkeys(_CITATION.findall(subject.text)))
    faults = []
    for path, symbol in citations:
        if not _is_defined(symbol, path, subject.sources):
            faults.append(f"{path}::{symbol} does not exist")
    for item in _LIST_ITEM.findall(subject.text):
        if not _CITATION.search(item):
            faults.append(f'"{one_line(item, MAX_ITEM_CHARACTERS)}" cites nothing')
    if faults:
        raise Fails(some(faults))
    if not citations:
        raise Fails("it cites nothing as `path::symbol`")
    return f"{count(len(citations), 'citation')}, all found"


def _is_defined(symbol: str, path: str, sources: Workspace) -> bool:
    """In a file that cannot be parsed, a mention is enough."""
    if not sources.entry(path):
        return False
    text = sources.document(path).text
    names = symbols.defined_in(path, text)
    if names is None:
        return symbol in text
    return symbol.replace("::", ".") in names


class _StatedQuote(NamedTuple):
    file: str
    quote: str
    page: object  # as the JSON has it


async def quotes(subject: Subject, _enabled: bool) -> str:
    """Each {"file", "quote"} object in a JSON file must be found in that input, and on its "page" if it has one."""
    data = parse_or_fail(subject.text, "json")
    stated_quotes = list(_quotes_in(data))
    if not stated_quotes:
        raise NothingToCheck('it holds no {"file", "quote"} object')
    faults = []
    files_without_pages = []
    for stated in stated_quotes:
        document = _source_document(stated.file, subject.sources)
        fault = _quote_fault(stated, document)
        if fault:
            faults.append(f'"{one_line(stated.quote, MAX_QUOTE_CHARACTERS)}" {fault}')
        elif pages.is_stated(stated.page) and not has_pages(document):
            files_without_pages.append(stated.file)
    if faults:
        raise Fails(some(faults))

    summary = f"{count(len(stated_quotes), 'quote')}, all found"
    if files_without_pages:
        names = some(distinct(files_without_pages), MAX_FILES_SHOWN)
        return f"{summary}; {count(len(files_without_pages), 'stated page')} not checked (no pages in {names})"
    return summary


def _source_document(name: str, sources: Workspace) -> Document:
    """A file that is not there has no text."""
    path = sources.find(name)
    if not path:
        return Document("text")
    return sources.document(path)


def _quote_fault(stated: _StatedQuote, document: Document) -> str | None:
    """A file without pages may still print page numbers in its text, so a page stated for one is no fault."""
    match = find_quote(stated.quote, document)
    if match is None:
        return f"is not in {stated.file}"
    if not match.substantial:
        return f"is too short a quote from {stated.file}"
    if pages.is_stated(stated.page) and has_pages(document):
        return _page_fault(stated, document)
    return None


def _page_fault(stated: _StatedQuote, document: Document) -> str | None:
    true_pages = pages_with_quote(stated.quote, document)
    if not true_pages:
        return f"is only a page marker of {stated.file}"
    noun = "page" if len(true_pages) == 1 else "pages"
    numbers = some([str(page) for page in true_pages])
    whereabouts = f"is on {noun} {numbers} of {stated.file}"
    shown = one_line(json.dumps(stated.page, ensure_ascii=False), MAX_ITEM_CHARACTERS)

    stated_ranges = pages.page_ranges(stated.page)
    if stated_ranges is None:
        return f'{whereabouts}, and its "page", {shown}, is not a number or a range such as "7-8"'
    for stated_range in stated_ranges:
        if any(page in stated_range for page in true_pages):
            return None
    return f'{whereabouts}, but its "page" is {shown}'


def _quotes_in(data: object) -> Iterator[_StatedQuote]:
    """Each object that has a quote, at any depth."""
    if isinstance(data, dict):
        if "quote" in data:
            yield _StatedQuote(str(data.get("file")), str(data["quote"]), data.get("page"))
        for value in data.values():
            yield from _quotes_in(value)
    elif isinstance(data, list):
        for value in data:
            yield from _quotes_in(value)
