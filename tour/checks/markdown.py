"""Finds the headings, links and inline code of a Markdown text, and of the HTML in it.

They come from a real parse, so that what only looks like one, inside a block of code, is left out.
"""

import posixpath
import re
from collections import Counter
from collections.abc import Iterator
from html.parser import HTMLParser
from itertools import pairwise
from typing import TYPE_CHECKING, NamedTuple
from urllib.parse import unquote

if TYPE_CHECKING:
    from markdown_it.token import Token

HTML_SUFFIXES = (".html", ".htm")

_HTML_TOKENS = ("html_block", "html_inline")
_SOURCE_OF_SET = re.compile(r"([^\s,]\S*?)(?:\s+[\d.]+[wx]\s*(?:,|$)|,\s|\s*$)")  # a.png 1x, b.png 2x
_CHARACTER_RANGE = re.compile(r"a-z|A-Z|0-9")
_TOP = "top"  # a browser takes it for the start of any page
_FOOTNOTE_MARK = re.compile(r"\[\^[\w-]+\]")
_PUNCTUATION = re.compile(r"[^\w\- ]")
_SCHEME_OR_HOST = re.compile(r"[A-Za-z][\w+.-]*:|//")


class MarkdownHeading(NamedTuple):
    title: str
    line: int


class Span(NamedTuple):
    """A link's target or a piece of inline code, on the line where it stands."""

    text: str
    line: int


class LinkTarget(NamedTuple):
    path: str
    anchor: str


def headings(text: str) -> list[MarkdownHeading]:
    result = []
    for opening, content in pairwise(_blocks(text)):
        if opening.type == "heading_open" and opening.map:
            title = "".join(token.content for token in _inline_tokens(content))
            result.append(MarkdownHeading(title, line=opening.map[0] + 1))
    return result


class _Tags(HTMLParser):
    """The addresses and anchors in a piece of HTML. Its lines count from 1."""

    def __init__(self, html: str) -> None:
        super().__init__()
        self.links: list[Span] = []
        self.anchors: set[str] = set()
        # The parser of some Python versions gives up at a "<![" that opens no section that it knows.
        self.feed(html.replace("<![", "<!-["))

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        values = {name: value.strip() for name, value in attrs if value}
        if "id" in values:
            self.anchors.add(values["id"])
        if tag == "a" and "name" in values:
            self.anchors.add(values["name"])
        if tag == "base" or values.get("rel") in ("preconnect", "dns-prefetch"):  # these name no page
            return
        addresses = [values[name] for name in ("href", "src", "poster") if name in values]
        addresses += _SOURCE_OF_SET.findall(values.get("srcset", ""))
        line, _ = self.getpos()
        self.links += [Span(address, line) for address in addresses]


def links(text: str, path: str = "") -> list[Span]:
    """The targets of links and of images, in Markdown or in HTML."""
    if _is_html(path):
        return _Tags(text).links
    spans = []
    for token, line in _tokens(text):
        if token.type in ("link_open", "image"):
            spans.append(Span(str(token.attrs.get("href", token.attrs.get("src"))), line))
        elif token.type in _HTML_TOKENS:
            spans += [Span(link.text, line + link.line - 1) for link in _Tags(token.content).links]
    return spans


def missing_footnotes(text: str, path: str = "") -> list[str]:
    """The marks, such as [^1], that no note defines. The parser leaves those as text, and any in another case."""
    if _is_html(path):
        return []
    marks = []
    defined = set()
    for token, _ in _tokens(text):
        if token.type == "text":
            marks += _FOOTNOTE_MARK.findall(token.content)
        elif token.type == "footnote_reference_open":
            defined.add(f"[^{token.meta['label']}]".casefold())
    marks = [mark for mark in marks if mark.casefold() not in defined]
    # An escaped mark is text too, and a class of characters like [^a-z] is seldom meant as a note.
    return [mark for mark in marks if f"\\{mark[:-1]}" not in text and not _CHARACTER_RANGE.search(mark)]


def code_spans(text: str) -> list[Span]:
    return [Span(token.content, line) for token, line in _tokens(text) if token.type == "code_inline"]


def anchors(text: str, path: str = "") -> set[str]:
    """The anchors of the headings, as GitHub names them, those written in HTML, and the top."""
    if _is_html(path):
        return {_TOP} | _Tags(text).anchors
    names = {_TOP}
    for token, _ in _tokens(text):
        if token.type in _HTML_TOKENS:
            names |= _Tags(token.content).anchors
    uses: Counter[str] = Counter()
    for heading in headings(text):
        name = _anchor_of(heading.title)
        if uses[name]:
            names.add(f"{name}-{uses[name]}")
        else:
            names.add(name)
        uses[name] += 1
    return names


def local_target(link: str, path: str) -> LinkTarget | None:
    """Where a link in the file at `path` leads. None if it has a scheme or a host."""
    if _SCHEME_OR_HOST.match(link):
        return None
    address, _, anchor = link.partition("#")
    address, _, _query = address.partition("?")
    return LinkTarget(_resolve(unquote(address), path), unquote(anchor))


def _resolve(address: str, path: str) -> str:
    if not address:
        return path
    if address.startswith("/"):
        return posixpath.normpath(address.lstrip("/"))
    folder = posixpath.dirname(path)
    return posixpath.normpath(posixpath.join(folder, address))


def _anchor_of(title: str) -> str:
    words = _PUNCTUATION.sub("", title.strip().lower())
    return words.replace(" ", "-")


def _is_html(path: str) -> bool:
    return path.lower().endswith(HTML_SUFFIXES)


def _tokens(text: str) -> Iterator[tuple["Token", int]]:
    """Each block and each token within one, with the line on which it starts."""
    line = 1
    for block in _blocks(text):
        if block.map:
            line = block.map[0] + 1
        yield block, line
        for token in _inline_tokens(block):
            yield token, line
            if token.type in ("softbreak", "hardbreak"):
                line += 1
            elif token.type == "html_inline":
                line += token.content.count("\n")


def _blocks(text: str) -> list["Token"]:
    from markdown_it import MarkdownIt
    from mdit_py_plugins.footnote import footnote_plugin

    parser = MarkdownIt("commonmark").enable("table").use(footnote_plugin, inline=False, move_to_end=False)
    return parser.parse(text)


def _inline_tokens(block: "Token") -> list["Token"]:
    return block.children or []
