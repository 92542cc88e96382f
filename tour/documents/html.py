"""A web page as text: a line for each block or table row, then the addresses that the page links to."""

import re
from html.parser import HTMLParser

from tour.documents.document import Document

MAX_LINKS = 200
_INLINE_TAGS = {"a", "abbr", "b", "code", "em", "i", "mark", "small", "span", "strong", "sub", "sup", "u"}
_CELL_TAGS = {"td", "th"}
_UNSEEN_TAGS = {"script", "style"}


def render_html(html: str) -> Document:
    parser = _PageParser()
    parser.feed(html)
    parser.close()
    text = "".join(parser.fragments)
    for address in list(parser.links)[:MAX_LINKS]:
        text += f"\nlink: {address}"
    lines = [line.strip(" |") for line in text.split("\n")]
    return Document("text", "".join(f"{line}\n" for line in lines if line))


class _PageParser(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.fragments: list[str] = []
        self.links: dict[str, None] = {}  # a set that keeps its order

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        if tag == "a":
            address = dict(attrs).get("href")
            if address and not address.startswith("#"):
                self.links[address] = None
        if tag in _CELL_TAGS:
            self.fragments.append(" | ")
        elif tag not in _INLINE_TAGS:
            self.fragments.append("\n")

    def handle_endtag(self, tag: str) -> None:
        if tag not in _INLINE_TAGS and tag not in _CELL_TAGS:
            self.fragments.append("\n")

    def handle_data(self, data: str) -> None:
        if self.cdata_elem not in _UNSEEN_TAGS:
            self.fragments.append(re.sub(r"\s+", " ", data))
