"""Reads one page of a PDF, and tells whether its content is in its text or in a picture."""

import re
from contextlib import closing
from enum import Enum, auto
from typing import Any, NamedTuple

import pypdfium2.raw as pdfium_c

from tour.documents.pdf.annotations import annotation_lines
from tour.documents.pdf.numbers import text_with_numbers_apart

_FEW_CHARACTERS = 20  # so little text beside a picture does not count
_LONGEST_STAMP = 200  # characters
_MARGIN_SHARE = 0.1  # of each side; scanners and registries put their stamps there
_FILLED_SHARE = 0.5  # of a page; a scan covers at least this much
_NOTABLE_SHARE = 0.03  # a smaller picture is a logo or an ornament
_ILLEGIBLE_SHARE = 0.3
_DEEPEST_NESTING = 8
# PDFium joins the two lines of a hyphenated word, and puts one of these between them.
_HYPHEN_AT_LINE_END = re.compile("[\x02\ufffe]")
# What a font gives when it does not say which letters its shapes are.
_NO_LETTER = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffd\uffff]")
_PRIVATE_LETTER = re.compile("[\ue000-\uf8ff]")


class PageKind(Enum):
    TEXT = auto()
    NO_TEXT = auto()  # blank, or a drawing
    PICTURE = auto()  # it can be read only by looking at it
    WORDS_ON_PICTURE = auto()  # a cover, or a scan with a stamp in the middle


class PdfPage(NamedTuple):
    text: str
    kind: PageKind


def read_page(pdf: Any, index: int) -> PdfPage:
    with closing(pdf[index]) as page, closing(page.get_textpage()) as text_layer:
        printed = _cleaned(text_with_numbers_apart(text_layer))
        covered = _share_under_pictures(page)
        lines = [printed, *annotation_lines(pdf, page, text_layer)]
        if covered >= _NOTABLE_SHARE:
            lines.append("[picture]")
        elif not printed and pdfium_c.FPDFPage_CountObjects(page):
            lines.append("[drawing]")
        kind = _kind_of(printed, covered, page, text_layer)
    if kind is PageKind.NO_TEXT and any(line.startswith("[form field") for line in lines):
        kind = PageKind.TEXT
    return PdfPage("\n".join(filter(None, lines)), kind)


def _cleaned(text: str) -> str:
    text = _HYPHEN_AT_LINE_END.sub("-\n", text)
    return _NO_LETTER.sub("\ufffd", text).strip()


def _kind_of(text: str, covered: float, page: Any, text_layer: Any) -> PageKind:
    if _is_illegible(text) or (covered and len(text) < _FEW_CHARACTERS):
        return PageKind.PICTURE
    if not text:
        return PageKind.NO_TEXT
    if covered < _FILLED_SHARE:
        return PageKind.TEXT
    within_margins = _text_within_margins(page, text_layer)
    if not within_margins:
        return PageKind.PICTURE
    if len(within_margins) <= _LONGEST_STAMP and not _has_recognised_text(page):
        return PageKind.WORDS_ON_PICTURE
    return PageKind.TEXT


def _is_illegible(text: str) -> bool:
    illegible = text.count("\ufffd") + len(_PRIVATE_LETTER.findall(text))
    return illegible > len(text) * _ILLEGIBLE_SHARE


def _text_within_margins(page: Any, text_layer: Any) -> str:
    left, bottom, right, top = page.get_bbox()
    across = (right - left) * _MARGIN_SHARE
    down = (top - bottom) * _MARGIN_SHARE
    return str(text_layer.get_text_bounded(left + across, bottom + down, right - across, top - down)).strip()


def _has_recognised_text(page: Any) -> bool:
    """OCR lays invisible text over the picture that it has read."""
    for text in page.get_objects([pdfium_c.FPDF_PAGEOBJ_TEXT], _DEEPEST_NESTING):
        if pdfium_c.FPDFTextObj_GetTextRenderMode(text) == pdfium_c.FPDF_TEXTRENDERMODE_INVISIBLE:
            return True
    return False


def _share_under_pictures(page: Any) -> float:
    """The areas are added up, since a scanner may store a page as strips."""
    if not _may_hold_pictures(page):
        return 0
    area = 0.0
    for picture in page.get_objects([pdfium_c.FPDF_PAGEOBJ_IMAGE], _DEEPEST_NESTING):
        left, bottom, right, top = _bounds_on_page(picture)
        area += (right - left) * (top - bottom)
    width, height = page.get_size()
    return float(area / max(width * height, 1))


def _may_hold_pictures(page: Any) -> bool:
    """A page has thousands of objects, and this makes no Python object for any of them."""
    handle = page.raw
    for index in range(pdfium_c.FPDFPage_CountObjects(handle)):
        kind = pdfium_c.FPDFPageObj_GetType(pdfium_c.FPDFPage_GetObject(handle, index))
        if kind in (pdfium_c.FPDF_PAGEOBJ_IMAGE, pdfium_c.FPDF_PAGEOBJ_FORM):
            return True
    return False


def _bounds_on_page(picture: Any) -> Any:
    bounds = picture.get_bounds()
    container = picture.container
    while container is not None:
        bounds = container.get_matrix().on_rect(*bounds)
        container = container.container
    return bounds
