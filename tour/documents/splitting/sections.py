"""Cuts a document into sections of at most so many words.

Every line is in exactly one section, so the sections of a text file, joined in order, give back its text. A section
of a PDF or a Word file starts with the marker of its page, so that a quote from it has the place that it has in the
whole.
"""

import html
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import PurePosixPath

from tour.documents.document import MARKER, Document
from tour.documents.rendering import RICH_TEXT, SLIDES, WORKBOOKS, format_of
from tour.documents.splitting.blocks import TextBlock
from tour.documents.splitting.errors import CannotSplit
from tour.documents.splitting.markdown_blocks import MARKDOWN_SUFFIXES, markdown_blocks
from tour.documents.splitting.packing import pack
from tour.documents.splitting.text_blocks import one_line_blocks, pdf_blocks, plain_blocks
from tour.documents.splitting.word_blocks import word_blocks

_LEAVE_OUT = "leave it out of `for_each`, or drop `split` so that a lot takes the whole file"


@dataclass(frozen=True)
class DocumentSection:
    data: bytes  # in UTF-8
    first_line: int  # line n of the section is line first_line + n - 1 of the document's text


def split_sections(path: str, document: Document, max_words: int) -> list[DocumentSection]:
    """Only a single block, with the headings above it, makes a section longer than `max_words`. Raises CannotSplit."""
    suffix = PurePosixPath(path).suffix.lower()
    _check_has_text(path, suffix, document)
    lines = document.text.split("\n")
    markers = _marker_lines(lines) if document.kind == "rendered" else set()
    plain_lines = ["" if index in markers else line for index, line in enumerate(lines)]
    blocks = [_from_its_marker(block, markers) for block in _blocks(plain_lines, suffix, markers)]
    spans = pack(plain_lines, blocks, max_words)
    if format_of(path) == ".html":
        lines = [_as_html(line) for line in lines]
    return list(_sections(lines, spans, markers))


def _sections(lines: list[str], spans: list[range], markers: set[int]) -> Iterator[DocumentSection]:
    marker = ""
    for span in spans:
        text = "\n".join(lines[span.start : span.stop])
        if span.stop < len(lines):
            text += "\n"
        if marker and span.start not in markers:
            yield DocumentSection(f"{marker}\n{text}".encode(), first_line=span.start)
        else:
            yield DocumentSection(text.encode(), first_line=span.start + 1)
        own_markers = markers.intersection(span)
        if own_markers:
            marker = lines[max(own_markers)]


def _as_html(line: str) -> str:
    """A section of a web page is read as HTML again, so its text must come through that."""
    return html.escape(line, quote=False) + "<br>"


def _check_has_text(path: str, suffix: str, document: Document) -> None:
    if suffix in WORKBOOKS:
        raise CannotSplit(f"{path}: a workbook has no sections", "use `split: rows`")
    if document.kind == "image":
        raise CannotSplit(f"{path}: it is an image, which has no text to split", _LEAVE_OUT)
    if document.kind == "scan":
        raise CannotSplit(f"{path}: it {document.warning}", f"give it a text layer with OCR, or {_LEAVE_OUT}")
    if document.kind != "binary" and document.plain.strip():
        return
    if document.warning:
        raise CannotSplit(f"{path}: it {document.warning}", "mend it, or leave it out of `for_each`")
    if document.kind == "binary":
        raise CannotSplit(f"{path}: it is not text", "save it as text, PDF or .docx, or leave it out of `for_each`")
    raise CannotSplit(f"{path}: it is empty", "fill it, or leave it out of `for_each`")


def _marker_lines(lines: list[str]) -> set[int]:
    markers = set()
    for index, line in enumerate(lines):
        if line.endswith("]") and MARKER.fullmatch(line):
            markers.add(index)
    return markers


def _blocks(lines: list[str], suffix: str, markers: set[int]) -> list[TextBlock]:
    if suffix in MARKDOWN_SUFFIXES or suffix == ".ipynb":
        return markdown_blocks(lines)
    if suffix == ".pdf":
        return pdf_blocks(lines)
    if suffix == ".docx":
        return word_blocks(lines, markers)
    if suffix in (".odt", *RICH_TEXT, *SLIDES):
        return one_line_blocks(lines)
    return plain_blocks(lines)


def _from_its_marker(block: TextBlock, markers: set[int]) -> TextBlock:
    """The first block of a page starts at the page's marker."""
    if block.start - 1 in markers:
        return TextBlock(block.start - 1, block.rank)
    return block
