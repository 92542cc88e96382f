"""The picture of one page of a PDF, with a passage marked on it."""

import io
from contextlib import closing
from typing import Any

import pypdfium2
from PIL import Image, ImageChops, ImageDraw

from tour.checks.quotes import find_in_text
from tour.documents.pdfium import opened_pdf
from tour.schema.errors import InputError

_LONGER_SIDE = 1_700  # pixels
_MARKER = "#ffe566"
_MARGIN = 4  # pixels around a marked line
_NEAR = 220  # pixels
_FEWEST_WORDS = 4


def page_picture(pdf: bytes, number: int, quote: str, *, only_near: bool = False) -> bytes:
    """A PNG. Pages count from 1. With `only_near`, it is the strip of the page around the passage, if that is found."""
    try:
        with opened_pdf(pdf) as document:
            if not 1 <= number <= len(document):
                raise InputError(f"this PDF has no page {number}")
            with closing(document[number - 1]) as page:
                picture, marks = _drawn(page, quote)
    except pypdfium2.PdfiumError as error:
        raise InputError(f"this PDF cannot be drawn: {error}") from None
    picture = ImageChops.multiply(picture, marks)
    marked_area = ImageChops.invert(marks).getbbox()
    if only_near and marked_area:
        _, top, _, bottom = marked_area
        picture = picture.crop((0, max(top - _NEAR, 0), picture.width, min(bottom + _NEAR, picture.height)))
    png = io.BytesIO()
    picture.save(png, "PNG", compress_level=1)
    return png.getvalue()


def _drawn(page: Any, quote: str) -> tuple[Image.Image, Image.Image]:
    """The page, and a white sheet of the same size with the marks."""
    with closing(page.render(scale=_LONGER_SIDE / max(page.get_size()))) as bitmap:
        picture = bitmap.to_pil().convert("RGB")
        to_pixels = bitmap.get_posconv(page).to_bitmap
        marks = Image.new("RGB", picture.size, "white")
        for left, bottom, right, top in _lines_of(quote, page.get_textpage()):
            xs, ys = zip(to_pixels(left, bottom), to_pixels(right, top), strict=True)  # the page may be turned
            box = (min(xs) - _MARGIN, min(ys) - _MARGIN, max(xs) + _MARGIN, max(ys) + _MARGIN)
            ImageDraw.Draw(marks).rectangle(box, fill=_MARKER)
    return picture, marks


def _lines_of(quote: str, text_page: Any) -> list[tuple[float, float, float, float]]:
    """Of a quote that runs over the end of the page, as much of its start as is there."""
    text = text_page.get_text_range()
    words = quote.split()
    while words:
        match = find_in_text(" ".join(words), text)
        if match:
            lines = text_page.count_rects(match.start, match.end - match.start)
            return [text_page.get_rect(index) for index in range(lines)]
        if len(words) <= _FEWEST_WORDS:
            break
        words = words[: len(words) * 3 // 4]
    return []
