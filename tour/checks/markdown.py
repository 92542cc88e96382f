"""The headings and links of a Markdown text."""

import posixpath
import re
from itertools import pairwise
from typing import TYPE_CHECKING, NamedTuple
from urllib.parse import unquote

if TYPE_CHECKING:
    from markdown_it.token import Token


class Heading(NamedTuple):
    title: str
    line: int


class Span(NamedTuple):
    """A link's target or a piece of inline code, on the line where it stands."""

    text: str
    line: int


def _tokens(text: str) -> list["Token"]:
    from markdown_it import MarkdownIt

    return MarkdownIt("commonmark").enable("table").parse(text)


def headings(text: str) -> list[Heading]:
    tokens = _tokens(text)
    return [
        Heading("".join(part.content for part in inline.children or []), token.map[0] + 1)
        for token, inline in pairwise(tokens)
        if token.type == "heading_open" and token.map
    ]


def _spans(text: str, *kinds: str) -> list[Span]:
    spans, line = [], 1
    for token in _tokens(text):
        line = token.map[0] + 1 if token.map else line
        for part in token.children or []:
            line += part.type in ("softbreak", "hardbreak")
            if part.type in kinds:
                spans.append(Span(str(part.attrs.get("href", part.attrs.get("src", part.content))), line))
    return spans


def links(text: str) -> list[Span]:
    return _spans(text, "link_open", "image")


def code_spans(text: str) -> list[Span]:
    return _spans(text, "code_inline")


def anchors(text: str) -> set[str]:
    """As GitHub names them, and those written in HTML."""
    found = set(re.findall(r"""\b(?:id|name)=["']([^"']+)""", text))
    repeats: dict[str, int] = {}
    for heading in headings(text):
        name = re.sub(r"[^\w\- ]", "", heading.title.strip().lower()).replace(" ", "-")
        repeats[name] = repeats.get(name, -1) + 1
        found.add(f"{name}-{repeats[name]}" if repeats[name] else name)
    return found


def local_target(link: str, path: str) -> tuple[str, str] | None:
    """The file and anchor that a link in the file at `path` points to; None if it has a scheme or a host."""
    if re.match(r"[A-Za-z][\w+.-]*:|//", link):
        return None
    address, _, anchor = link.partition("#")
    if not (address := unquote(address.partition("?")[0])):
        return path, unquote(anchor)
    joined = address.lstrip("/") if address.startswith("/") else posixpath.join(posixpath.dirname(path), address)
    return posixpath.normpath(joined), unquote(anchor)
