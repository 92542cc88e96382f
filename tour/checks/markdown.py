"""Finds the headings, links and inline code of a Markdown text.

They come from a real parse, so that what only looks like one, inside a block of code, is left out.
"""

import posixpath
import re
from collections import Counter
from itertools import pairwise
from typing import TYPE_CHECKING, NamedTuple
from urllib.parse import unquote

if TYPE_CHECKING:
    from markdown_it.token import Token

_HTML_ANCHOR = re.compile(r"""\b(?:id|name)=["']([^"']+)""")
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


def links(text: str) -> list[Span]:
    """The targets of links and of images."""
    return _spans(text, "link_open", "image")


def code_spans(text: str) -> list[Span]:
    return _spans(text, "code_inline")


def anchors(text: str) -> set[str]:
    """The anchors of the headings, as GitHub names them, and those written in HTML."""
    names = set(_HTML_ANCHOR.findall(text))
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


def _spans(text: str, *token_types: str) -> list[Span]:
    spans = []
    line = 1
    for block in _blocks(text):
        if block.map:
            line = block.map[0] + 1
        for token in _inline_tokens(block):
            if token.type in ("softbreak", "hardbreak"):
                line += 1
            elif token.type in token_types:
                spans.append(Span(_target_or_content(token), line))
    return spans


def _target_or_content(token: "Token") -> str:
    for attribute in ("href", "src"):
        if attribute in token.attrs:
            return str(token.attrs[attribute])
    return token.content


def _blocks(text: str) -> list["Token"]:
    from markdown_it import MarkdownIt

    return MarkdownIt("commonmark").enable("table").parse(text)


def _inline_tokens(block: "Token") -> list["Token"]:
    return block.children or []
