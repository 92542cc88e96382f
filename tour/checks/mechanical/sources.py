"""The checks of a file against its sources: `figures_from`, `cites` and `quotes`.

The sources are the lot's inputs, so a worker cannot make its claims true by changing them.
"""

import posixpath
import re
from collections.abc import Iterator

from tour.checks import formats, symbols
from tour.checks.figures import FigureComparison, Sources
from tour.checks.mechanical.data import parse_or_fail
from tour.checks.quotes import find_in_file
from tour.checks.subject import CannotRun, Fails, Subject
from tour.documents.document import Document
from tour.files.workspace import Workspace
from tour.schema.text import count, one_line, some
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
    paths = subject.sources.select(*patterns)
    if not paths:
        raise CannotRun(f"no input of the lot matches {', '.join(patterns)}")
    documents = {path: subject.sources.document(path) for path in paths}
    text = formats.cells_apart(subject.path, subject.text)
    text = _without_file_names(text, paths)
    comparison = await in_thread(lambda: _compare_figures(text, documents))

    source_names = some(paths, MAX_FILES_SHOWN)
    if not comparison.missing:
        return f"{count(comparison.total, 'figure')}, all in {source_names}"

    unreadable = [path for path in paths if _is_unreadable(documents[path])]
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
    for name in {*paths, *base_names}:
        if "." in name:
            text = text.replace(name, " ")
    return text


def _compare_figures(text: str, documents: dict[str, Document]) -> FigureComparison:
    source_texts = (formats.cells_apart(path, document.plain) for path, document in documents.items())
    return Sources(source_texts).missing_from(text)


def _is_unreadable(document: Document) -> bool:
    """A picture or a scan has a media type: a model can look at it, and code cannot."""
    return bool(document.media_type) or document.kind == "binary"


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


async def quotes(subject: Subject, _enabled: bool) -> str:
    """Each {"file", "quote"} object in a JSON file must be found in that input."""
    data = parse_or_fail(subject.text, "json")
    files_and_quotes = list(_quotes_in(data))
    faults = []
    for file, quote in files_and_quotes:
        match = find_in_file(quote, file, subject.sources)
        excerpt = one_line(quote, MAX_QUOTE_CHARACTERS)
        if match is None:
            faults.append(f'"{excerpt}" is not in {file}')
        elif not match.substantial:
            faults.append(f'"{excerpt}" is too short a quote from {file}')
    if faults:
        raise Fails(some(faults))
    return f"{count(len(files_and_quotes), 'quote')}, all found"


def _quotes_in(data: object) -> Iterator[tuple[str, str]]:
    """The file and the quote of each object that has a quote, at any depth."""
    if isinstance(data, dict):
        if "quote" in data:
            yield str(data.get("file")), str(data["quote"])
        for value in data.values():
            yield from _quotes_in(value)
    elif isinstance(data, list):
        for value in data:
            yield from _quotes_in(value)
