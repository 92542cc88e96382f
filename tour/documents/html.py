"""A web page as text: a line for each block or table row, then the addresses that the page links to."""

import re
from collections import Counter
from html.parser import HTMLParser

from tour.documents import marks
from tour.documents.document import Document

MAX_LINKS = 200
_STRIKE_TAGS = {"s", "strike", "del"}
_EMPHASIS_TAGS = {"b", "em", "font", "i", "ins", "mark", "small", "strong", "u"}
_INLINE_TAGS = {"a", "abbr", "code", "span", "sub", "sup", *_EMPHASIS_TAGS, *_STRIKE_TAGS}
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
        self._open_tags: Counter[str] = Counter()

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self._open_tags[tag] += 1
        if tag == "a":
            address = dict(attrs).get("href")
            if address and not address.startswith("#"):
                self.links[address] = None
        if tag in _CELL_TAGS:
            self.fragments.append(" | ")
        elif tag not in _INLINE_TAGS:
            self.fragments.append("\n")

    def handle_endtag(self, tag: str) -> None:
        self._open_tags[tag] = max(self._open_tags[tag] - 1, 0)
        if tag not in _INLINE_TAGS and tag not in _CELL_TAGS:
            self.fragments.append("\n")

    def handle_data(self, data: str) -> None:
        if self.cdata_elem in _UNSEEN_TAGS:
            return
        text = data if self._open_tags["pre"] else re.sub(r"\s+", " ", data)
        if self._open_tags["sup"]:
            text = marks.raised(text)
        if any(self._open_tags[tag] for tag in _STRIKE_TAGS):
            text = marks.struck_out(text)
        self.fragments.append(text)
