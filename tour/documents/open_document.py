"""An OpenDocument text (.odt) as text: its pages, then its headers and footers.

It walks the XML itself, since the libraries for this format lose clause numbers and comments, or join a struck-out
amount to its neighbour.
"""

import io
import re
import zipfile
from collections.abc import Iterator
from itertools import repeat
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from tour.documents import marks
from tour.documents.document import Document
from tour.documents.limits import CharacterCount, join_within_limit
from tour.documents.open_document_styles import ListNumbers, OutlineCounter, StyleLook, Styles, attribute, tag_of
from tour.documents.word.markup import MERGED_ABOVE, MERGED_LEFT

_PAGE_BREAK = "\f"
_WHITE_SPACE = re.compile(r"[ \t\r\n]+")
_CHARACTERS = {"s": " ", "tab": "\t", "line-break": "\n"}
# Deleted text, the templates of an index, and the number that a list item had when it was last shown.
_UNSEEN_TAGS = {"tracked-changes", "table-of-content-source", "number", "ruby-text", "binary-data"}
_PICTURE_TAGS = {"image", "object", "object-ole"}
_CELL_TAGS = {"table-cell", "covered-table-cell"}
_DEEPEST_HEADING = 6
_ENCRYPTED = Document("binary", warning="is encrypted; save a copy without a password")


def render_open_document(data: bytes) -> Document:
    archive = zipfile.ZipFile(io.BytesIO(data))
    names = archive.namelist()
    if "META-INF/manifest.xml" in names and b"encryption-data" in archive.read("META-INF/manifest.xml"):
        return _ENCRYPTED
    content = ElementTree.fromstring(archive.read("content.xml"))
    styles = ElementTree.fromstring(archive.read("styles.xml")) if "styles.xml" in names else Element("none")
    file = _TextFile(content, styles)
    text = join_within_limit(file.lines())
    notes = (marks.PICTURES_NOTE,) if file.has_pictures else ()
    return Document("rendered", text, notes=notes)


class _TextFile:
    def __init__(self, content: Element, styles: Element) -> None:
        self.has_pictures = False
        self._content = content
        self._page_styles = styles.findall(".//{*}master-page")
        self._styles = Styles(styles, content)
        self._numbers = ListNumbers(self._styles)
        self._size = CharacterCount()
        self._spans: list[dict[int, int]] = [{}]  # for each open table, the width of the latest cell in each column

    def lines(self) -> Iterator[str]:
        lines = [line for body in self._content.iterfind("{*}body") for line in self._blocks(body)]
        pages = "\n".join(lines).removeprefix(_PAGE_BREAK).split(_PAGE_BREAK)
        for number, page in enumerate(pages, 1):
            yield f"[page {number}]\n{page.strip()}"
        yield from dict.fromkeys(self._margin_lines())

    def _margin_lines(self) -> Iterator[str]:
        for page_style in self._page_styles:
            for margin in page_style:
                kind = tag_of(margin).partition("-")[0]  # as in "header-left"
                text = self._on_one_line(margin)
                if kind in ("header", "footer") and text and attribute(margin, "display") != "false":
                    yield f"({kind}) {text}"

    def _blocks(self, parent: Element) -> Iterator[str]:
        """The text of each paragraph and each table row, however deep it lies."""
        for element in parent:
            yield from self._block(element)

    def _block(self, element: Element) -> Iterator[str]:
        tag = tag_of(element)
        if tag in ("p", "h"):
            yield self._paragraph(element, self._numbers.heading_label(element))
        elif tag == "list":
            yield from self._list(element, self._numbers.start(element), depth=0)
        elif tag == "table":
            self._spans.append({})
            yield from self._blocks(element)
            self._spans.pop()
        elif tag == "table-row":
            yield self._row(element)
        elif tag in ("frame", "soft-page-break"):
            yield self._inline(element)
        elif tag == "section" and attribute(element, "display") == "none":
            yield f"(hidden: {self._on_one_line(element)})"
        elif tag not in _UNSEEN_TAGS:
            yield from self._blocks(element)

    def _list(self, element: Element, counter: OutlineCounter, depth: int) -> Iterator[str]:
        for item in element:
            label = counter.take_label(item, depth)
            for child in item:
                if tag_of(child) == "list":
                    yield from self._list(child, counter, depth + 1)
                elif tag_of(child) in ("p", "h"):
                    yield self._paragraph(child, label, indent="  " * depth)
                    label = ""
                else:
                    yield from self._block(child)

    def _paragraph(self, element: Element, label: str, indent: str = "") -> str:
        self._size.add(len(label))  # a long prefix could be repeated without end
        text = marks.with_strikes_joined(self._styled(element)).strip(" ")
        start = indent + label
        if tag_of(element) == "h":
            level = min(int(attribute(element, "outline-level") or 1), _DEEPEST_HEADING)
            start = f"{'#' * level} {label}"
        if text.startswith(_PAGE_BREAK) or self._styles.look_of(element).starts_page:
            start = _PAGE_BREAK + start
        return start + text.removeprefix(_PAGE_BREAK)

    def _row(self, row: Element) -> str:
        spans = self._spans[-1]
        texts = []
        end_of_span = 0
        for column, (cell, text) in enumerate(self._cells(row)):
            if tag_of(cell) == "table-cell":
                spans[column] = int(attribute(cell, "number-columns-spanned") or 1)
                end_of_span = column + spans[column]
                texts.append(text)
                continue
            mark = MERGED_LEFT
            if column >= end_of_span and column in spans:
                mark = MERGED_ABOVE
                end_of_span = column + spans[column]
            self._size.add(len(mark))
            texts.append(f"{mark} {text}".strip())
        return f"| {' | '.join(texts)} |"

    def _cells(self, row: Element) -> Iterator[tuple[Element, str]]:
        """One for each column, with its text."""
        for cell in row:
            if tag_of(cell) not in _CELL_TAGS:
                continue
            text = self._on_one_line(cell)
            times = int(attribute(cell, "number-columns-repeated") or 1)
            self._size.add((len(text) + 1) * (times - 1))
            yield from repeat((cell, text), times)

    def _on_one_line(self, parent: Element) -> str:
        return marks.on_one_line("\n".join(self._blocks(parent)))

    def _styled(self, element: Element, inherited: StyleLook | None = None) -> str:
        """The text within a paragraph or a span, with those of its looks that change what it means."""
        look = self._styles.look_of(element, inherited)
        parts = [look.applied_to(_WHITE_SPACE.sub(" ", element.text or ""))]
        for child in element:
            parts.append(self._inline(child, look))
            parts.append(look.applied_to(_WHITE_SPACE.sub(" ", child.tail or "")))
        return "".join(parts)

    def _inline(self, element: Element, look: StyleLook | None = None) -> str:
        tag = tag_of(element)
        if tag in _CHARACTERS:
            return _CHARACTERS[tag]
        if tag in _UNSEEN_TAGS:
            return ""
        match tag:
            case "soft-page-break":  # where the program that saved the file last broke the page
                return _PAGE_BREAK
            case "a":
                return marks.linked(self._styled(element, look), attribute(element, "href"))
            case "note":
                return f" (note: {self._on_one_line(element)})"
            case "annotation":
                return f" (comment: {self._on_one_line(element)})"
        if ":drawing:" in element.tag:
            return f" {self._drawing(element)} "
        return self._styled(element, look)

    def _drawing(self, element: Element) -> str:
        if any(tag_of(child) in _PICTURE_TAGS for child in element):
            self.has_pictures = True
            return marks.picture(element.findtext("{*}title") or element.findtext("{*}desc") or "")
        text = self._on_one_line(element)
        return f"(text box: {text})" if text else ""
