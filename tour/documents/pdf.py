"""A PDF as text, page by page. A scan is told apart, because code cannot check a quote from a picture."""

import io
import logging
from collections.abc import Iterator

from pypdf import PageObject, PdfReader
from pypdf.errors import DependencyError

from tour.documents.document import Document
from tour.documents.limits import check_page_count, join_within_limit
from tour.schema.text import some

# A scanner may stamp a few words on its picture. So little text beside a picture does not count.
_MIN_PAGE_CHARACTERS = 20
_ENCRYPTED = Document("binary", warning="is encrypted; save a copy without a password")


def render_pdf(data: bytes) -> Document:
    logging.getLogger("pypdf").setLevel(logging.CRITICAL)  # it logs each flaw that it works round
    textless_pages: list[int] = []
    try:
        reader = PdfReader(io.BytesIO(data))
        if reader.is_encrypted and not reader.decrypt(""):
            return _ENCRYPTED
        page_count = len(reader.pages)
        check_page_count(page_count)
        text = join_within_limit(_page_texts(reader, textless_pages))
    except DependencyError:  # the cipher needs a package that is not installed
        return _ENCRYPTED

    if not _is_scan(reader, textless_pages):
        return Document("rendered", text, pages=page_count)
    numbers = [str(number) for number in textless_pages]
    warning = f"is a scan (no text on page {some(numbers, 5)}): models see it, but code cannot check its quotes"
    return Document("scan", text, warning, media_type="application/pdf", pages=page_count)


def _page_texts(reader: PdfReader, textless_pages: list[int]) -> Iterator[str]:
    """Each page under its marker. The numbers of those without text are added to `textless_pages`."""
    for number, page in enumerate(reader.pages, start=1):
        text = page.extract_text().strip()
        if _is_textless(page, text):
            textless_pages.append(number)
        yield f"[page {number}]\n{text}"


def _is_textless(page: PageObject, text: str) -> bool:
    if not text:
        return True
    return len(text) < _MIN_PAGE_CHARACTERS and bool(page.images)


def _is_scan(reader: PdfReader, textless_pages: list[int]) -> bool:
    """A blank page among pages of text does not make a scan, but a page that is only a picture does."""
    if len(textless_pages) == len(reader.pages):
        return True
    return any(reader.pages[number - 1].images for number in textless_pages)
