"""Chooses how to read a file. Each file has one text, which tools, prompts, checks and quotes all use.

Stored runs hold quotes from that text and offsets into it, so a run stores the text that a parser gave.
"""

import gc
import re
import warnings
from dataclasses import replace
from functools import lru_cache
from posixpath import splitext

from tour.documents import signatures
from tour.documents.document import Document
from tour.documents.images import render_image
from tour.documents.limits import TooLarge, check_unpacked_size
from tour.schema.encoding import decode
from tour.schema.text import one_line

WEB_FOLDER = "_web/"
WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
SLIDES = (".pptx", ".pptm", ".ppsx")
RENDERED = (".pdf", ".docx", ".odt", *SLIDES, *WORKBOOKS)
RICH_TEXT = (".rtf", ".doc")  # many programs export it under the name .doc, so that Word opens it
MARKUP = (".eml", ".ipynb", *RICH_TEXT)
# A piece of a split file keeps the file's name, but holds our own text of it, which starts with a marker.
_PIECE_START = re.compile(rb"\[((page|slide|cell|message) \d+|sheet .*)\]\n")
_ENCRYPTED_OR_OLD = "is encrypted, or in an old Office format; save it again without a password"
_OLD_FORMAT = "is in an old Office format; save it as .docx, .xlsx, .pptx or .eml"


def format_of(path: str) -> str:
    """The suffix that selects a renderer, or nothing. A page of HTML is code, unless it came from the web."""
    suffix = _suffix_of(path)
    is_web_page = suffix == ".html" and path.startswith(WEB_FOLDER)
    if suffix in RENDERED or is_web_page:
        return suffix
    return ""


def markup_of(path: str) -> str:
    """The same for a text file that has a renderer too, and that can be read either way."""
    suffix = _suffix_of(path)
    return suffix if suffix in MARKUP else ""


@lru_cache(maxsize=4096)  # each look at a file asks for it several times
def _suffix_of(path: str) -> str:
    _, suffix = splitext(path)
    return suffix.lower()


def is_text_export(data: bytes, suffix: str) -> bool:
    """Many programs export text under the name .xls, so that a spreadsheet opens it."""
    return suffix == ".xls" and not data.startswith((signatures.OLD_OFFICE, signatures.ZIP))


def render(data: bytes, suffix: str, encoding: str = "") -> Document:
    """Read a file, given the suffix from `format_of` or `markup_of`.

    A damaged file gives a warning; a huge one raises TooLarge.
    """
    if suffix in RENDERED or suffix in MARKUP:
        return _parse_or_warn(data, suffix, encoding)
    document = _render_by_content(data, encoding)
    if suffix == ".html" and document.kind == "text":
        from tour.documents.html import render_html

        return replace(render_html(document.text), notes=document.notes)
    return document


def why_unreadable(data: bytes, error: Exception) -> str:
    """For a file on which its parser failed. It reads on from the name of the file."""
    if data.startswith(signatures.OLD_OFFICE):
        return _ENCRYPTED_OR_OLD
    return f"is broken and cannot be read ({one_line(str(error), 80)})"


def _render_by_content(data: bytes, encoding: str) -> Document:
    image = render_image(data)
    if image is not None:
        return image
    if data.startswith(signatures.OLD_OFFICE):
        return Document("binary", warning=_OLD_FORMAT)
    decoded = decode(data, encoding)
    if decoded is None:
        return Document("binary")
    notes = decoded.notes
    if decoded.is_guess:
        notes = tuple(f"{note}; if that is wrong, give the task an `encoding`" for note in notes)
    return Document("text", decoded.text, notes=notes)


def _parse_or_warn(data: bytes, suffix: str, encoding: str) -> Document:
    try:
        with warnings.catch_warnings(action="ignore"):
            return _parse(data, suffix, encoding)
    except TooLarge:
        raise
    except Exception as error:  # a parser can fail in any way on a damaged file
        return Document("binary", warning=why_unreadable(data, error))
    finally:
        gc.collect(1)  # parsers leave cycles, and the collector cannot see how much memory they hold


def _parse(data: bytes, suffix: str, encoding: str) -> Document:
    """Each parser is slow to import, so it is imported only for a file of its format."""
    if _PIECE_START.match(data):
        return Document("rendered", data.decode(), is_word_markdown=suffix == ".docx")
    if is_text_export(data, suffix):
        return _render_by_content(data, encoding)
    if suffix in MARKUP:
        return _parse_markup(data, suffix, encoding) or _render_by_content(data, encoding)
    if suffix in WORKBOOKS:
        from tour.documents.sheets.text import render_workbook

        return render_workbook(data)
    if suffix == ".pdf":
        from tour.documents.pdf import render_pdf

        return render_pdf(data)

    check_unpacked_size(data)
    if suffix in SLIDES:
        from tour.documents.slides import render_slides

        return render_slides(data)
    if suffix == ".odt":
        from tour.documents.open_document import render_open_document

        return render_open_document(data)

    from tour.documents.word.reader import render_word

    return render_word(data)


def _parse_markup(data: bytes, suffix: str, encoding: str) -> Document | None:
    """None if the file is not what its name says."""
    if suffix == ".eml":
        from tour.documents.mail import render_mail

        return render_mail(data, encoding)
    if suffix in RICH_TEXT:
        from tour.documents.rich_text import render_rich_text

        return render_rich_text(data)

    from tour.documents.notebook import render_notebook

    return render_notebook(data)
