"""Puts the pages of a PDF together. A scan is told apart, because code cannot check a quote from a picture."""

from collections.abc import Iterator
from typing import Any

import pypdfium2
import pypdfium2.raw as pdfium_c

from tour.documents.document import Document
from tour.documents.limits import check_page_count, join_within_limit
from tour.documents.pdf.pages import PageKind, read_page
from tour.documents.pdfium import opened_pdf
from tour.schema.text import some

_LOCKED = (pdfium_c.FPDF_ERR_PASSWORD, pdfium_c.FPDF_ERR_SECURITY)
_MOST_NAMED = 5


def render_pdf(data: bytes) -> Document:
    try:
        with opened_pdf(data) as pdf:
            return _document(pdf)
    except pypdfium2.PdfiumError as error:
        if error.err_code in _LOCKED:
            return Document("binary", warning="is encrypted; save a copy without a password")
        raise


def _document(pdf: Any) -> Document:
    check_page_count(len(pdf))
    notes = tuple(_unread_parts(pdf))
    pdf.init_forms()
    kinds: list[PageKind] = []
    text = join_within_limit(_page_texts(pdf, kinds))
    scanned = [str(number) for number in _scanned_pages(kinds)]
    if not scanned:
        return Document("rendered", text, pages=len(pdf), notes=notes)
    scan = f"is a scan (no text on page {some(scanned, _MOST_NAMED)}): models see it, but code cannot check its quotes"
    return Document("scan", text, scan, media_type="application/pdf", pages=len(pdf), notes=notes)


def _page_texts(pdf: Any, kinds: list[PageKind]) -> Iterator[str]:
    """Each page under its marker. Its kind is added to `kinds`."""
    for index in range(len(pdf)):
        page = read_page(pdf, index)
        kinds.append(page.kind)
        yield f"[page {index + 1}]\n{page.text}"


def _scanned_pages(kinds: list[PageKind]) -> list[int]:
    """A blank page or a cover among pages of text does not make a scan, but a page that is only a picture does."""
    scanned = {PageKind.PICTURE}
    if kinds.count(PageKind.TEXT) <= kinds.count(PageKind.WORDS_ON_PICTURE):
        scanned.add(PageKind.WORDS_ON_PICTURE)
    if PageKind.TEXT not in kinds:
        scanned.add(PageKind.NO_TEXT)
    return [number for number, kind in enumerate(kinds, start=1) if kind in scanned]


def _unread_parts(pdf: Any) -> Iterator[str]:
    names = [pdf.get_attachment(index).get_name() for index in range(pdf.count_attachments())]
    if names:
        yield f"has attachments that are not read ({some(names, _MOST_NAMED)}); save them as files of their own"
    if pdf.get_formtype() == pdfium_c.FORMTYPE_XFA_FULL:
        yield "is an XFA form, whose fields are not read; print it to a new PDF"
