"""A Word document as text: its pages, then its headers, footers and notes.

It walks the XML itself, since python-docx skips tracked insertions, content controls and text boxes.
"""

import io
from collections.abc import Iterator

import docx
from docx.oxml.parser import parse_xml

from tour.documents.document import MARKER, Document
from tour.documents.limits import join_within_limit
from tour.documents.word_lists import ListLabels
from tour.documents.word_xml import Element, setting, tag_of

_MIN_CHARACTERS = 20  # with less text than this, a file that has pictures is taken for a scan
_PAGE_BREAK = "\f"
_CHARACTERS = {"tab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-", "lastRenderedPageBreak": _PAGE_BREAK}
# A paragraph's settings, text that a tracked change took away, and the copy of a drawing kept for old versions.
_UNSEEN_TAGS = {"pPr", "del", "moveFrom", "Fallback"}
_CELL_TAGS = {"tc", "sdt"}  # a cell, or a content control around one
_MARGIN_PARTS = ("header", "footer", "footnotes", "endnotes")
_SUPERSCRIPTS = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")


def render_word(data: bytes) -> Document:
    file = _WordFile(data)
    text = join_within_limit(file.lines())
    if file.has_pictures and len(MARKER.sub("", text).strip()) < _MIN_CHARACTERS:
        return Document("rendered", text, "holds pictures and no text, as a scan does; save it as a PDF")
    return Document("rendered", text)


class _WordFile:
    def __init__(self, data: bytes) -> None:
        document = docx.Document(io.BytesIO(data))
        self._body = document.element.body
        self._relations = list(document.part.rels.values())
        # Word records where it last broke the pages; a file that it never laid out has only its forced breaks.
        self._was_laid_out = bool(self._body.xpath(".//w:lastRenderedPageBreak"))
        self._labels = ListLabels(self._numbering(), document.styles.element)
        self.has_pictures = any(_kind_of(relation.reltype) == "image" for relation in self._relations)

    def lines(self) -> Iterator[str]:
        body = "\n".join(self._blocks(self._body))
        for number, page in enumerate(body.split(_PAGE_BREAK), start=1):
            yield f"[page {number}]\n{page.strip()}"
        for kind, part in self._parts(*_MARGIN_PARTS):
            for line in self._blocks(part):
                if line.strip():
                    yield f"({kind}) {line}"

    def _parts(self, *kinds: str) -> Iterator[tuple[str, Element]]:
        """The kind and the XML of each part of the archive that is of one of these kinds."""
        for relation in self._relations:
            kind = _kind_of(relation.reltype)
            if kind in kinds:
                yield kind, parse_xml(relation.target_part.blob)

    def _numbering(self) -> Element | None:
        for _, part in self._parts("numbering"):
            return part
        return None

    def _blocks(self, parent: Element) -> Iterator[str]:
        """The text of each paragraph and each table row, however deep it lies."""
        for element in parent:
            match tag_of(element):
                case "p":
                    yield self._labels.take_label(element) + self._text(element)
                case "tr":
                    yield self._row_text(element)
                case _:
                    yield from self._blocks(element)

    def _row_text(self, row: Element) -> str:
        cells = [child for child in row if tag_of(child) in _CELL_TAGS]
        return " | ".join(" ".join(self._blocks(cell)) for cell in cells)

    def _text(self, element: Element) -> str:
        """The text of a paragraph, or of anything inside one."""
        tag = tag_of(element)
        if tag == "t":
            return element.text or ""
        if tag in _UNSEEN_TAGS:
            return ""
        if tag == "br" and "page" in element.attrib.values():
            return "" if self._was_laid_out else _PAGE_BREAK
        if tag in _CHARACTERS:
            return _CHARACTERS[tag]
        if tag == "txbxContent":  # a text box, which spaces set apart from the words around it
            return " ".join(["", *self._blocks(element), ""])
        text = "".join(map(self._text, element))
        if tag == "r":
            return _styled(text, element)
        return text


def _kind_of(relation_type: str) -> str:
    """The type of a relation is a URL, which ends in a word such as "header"."""
    return relation_type.rpartition("/")[2]


def _styled(text: str, run: Element) -> str:
    """The text of a run, with those of its styles that change what it means."""
    is_hidden = setting(run, "rPr/vanish") not in (None, "0", "false")
    if is_hidden:
        return f"(hidden: {text})"
    # A note mark beside an amount must not become one of its digits.
    if setting(run, "rPr/vertAlign") == "superscript":
        return text.translate(_SUPERSCRIPTS)
    return text
