"""An image or a scan in a form that the provider accepts: not too large, not encrypted and not broken."""

import io
from typing import NamedTuple

from PIL import Image, ImageOps

from tour.documents.document import Document
from tour.documents.pdfium import opened_pdf

MAX_SIDE = 2_000  # pixels; the limit in a request with over 20 pictures
MAX_IMAGE_BYTES = 3_700_000
MAX_SCAN_BYTES = 13_000_000  # in base64, this still fits the smallest request of any provider
PAGE_SIDES = (1_600, 1_200, 900)  # pixels; a scan is drawn again at the first of these at which it fits
JPEG_QUALITY = 80
PAGE_QUALITY = 55


class Picture(NamedTuple):
    media_type: str
    data: bytes


def sendable(document: Document, data: bytes) -> Picture | None:
    """None if no such form can be made."""
    try:
        return _image(document, data) if document.kind == "image" else _scan(document, data)
    except (OSError, ValueError, RuntimeError, SyntaxError, Image.DecompressionBombError):  # Pillow's and PDFium's
        return None


def _image(document: Document, data: bytes) -> Picture:
    with Image.open(io.BytesIO(data)) as image:
        image.load()
        if max(image.size) <= MAX_SIDE and len(data) <= MAX_IMAGE_BYTES:
            return Picture(document.media_type, data)
        smaller = ImageOps.exif_transpose(image).convert("RGBA")
    smaller.thumbnail((MAX_SIDE, MAX_SIDE))
    on_white = Image.alpha_composite(Image.new("RGBA", smaller.size, "white"), smaller)
    file = io.BytesIO()
    on_white.convert("RGB").save(file, "JPEG", quality=JPEG_QUALITY)
    return Picture("image/jpeg", file.getvalue())


def _scan(document: Document, data: bytes) -> Picture | None:
    """The provider refuses an encrypted file even if it opens without a password."""
    if len(data) <= MAX_SCAN_BYTES and b"/Encrypt" not in data:
        return Picture(document.media_type, data)
    for side in PAGE_SIDES:
        drawn = _drawn_again(data, side)
        if len(drawn) <= MAX_SCAN_BYTES:
            return Picture(document.media_type, drawn)
    return None


def _drawn_again(data: bytes, side: int) -> bytes:
    """Page by page, so that only one is ever held as pixels."""
    import pypdfium2

    file = io.BytesIO()
    with opened_pdf(data) as original, pypdfium2.PdfDocument.new() as copy:
        for page in original:
            jpeg = io.BytesIO()
            page.render(scale=side / max(page.get_size())).to_pil().convert("RGB").save(
                jpeg, "JPEG", quality=PAGE_QUALITY
            )
            image = pypdfium2.PdfImage.new(copy)
            image.load_jpeg(jpeg, inline=True)
            image.set_matrix(pypdfium2.PdfMatrix().scale(*page.get_size()))
            new_page = copy.new_page(*page.get_size())
            new_page.insert_obj(image)
            new_page.gen_content()
        copy.save(file)
    return file.getvalue()
