"""Chooses how to read a file. Each file has one text, which tools, prompts, checks and quotes all use.

Stored runs hold quotes from that text and offsets into it, so the same bytes must always give the same text.
"""

import gc
import re
import warnings
from dataclasses import replace
from pathlib import PurePosixPath

from tour.documents.document import Document
from tour.documents.html import render_html
from tour.documents.images import render_image
from tour.documents.limits import TooLarge, check_unpacked_size
from tour.schema.encoding import decode
from tour.schema.text import one_line

WEB_FOLDER = "_web/"
WORKBOOKS = (".xlsx", ".xlsm")
RENDERED = (".pdf", ".docx", *WORKBOOKS)
MARKUP = (".eml", ".ipynb", ".rtf")
# Both .doc and .xls start with these bytes, and so does a newer Office file that has a password.
_OLD_OFFICE_SIGNATURE = b"\xd0\xcf\x11\xe0"
# A piece of a split file keeps the file's name, but holds our own text of it, which starts with a marker.
_PIECE_START = re.compile(rb"\[(page \d+|sheet .*)\]\n")


def format_of(path: str) -> str:
    """The suffix that selects a renderer, or nothing. A page of HTML is code, unless it came from the web."""
    suffix = PurePosixPath(path).suffix.lower()
    is_web_page = suffix == ".html" and path.startswith(WEB_FOLDER)
    if suffix in RENDERED or is_web_page:
        return suffix
    return ""


def markup_of(path: str) -> str:
    """The same for a text file that has a renderer too, and that can be read either way."""
    suffix = PurePosixPath(path).suffix.lower()
    return suffix if suffix in MARKUP else ""


def render(data: bytes, suffix: str, encoding: str = "") -> Document:
    """Read a file, given the suffix from `format_of`. A damaged file gives a warning; a huge one raises TooLarge."""
    if suffix in RENDERED:
        return _parse_or_warn(data, suffix)
    image = render_image(data)
    if image is not None:
        return image
    if data.startswith(_OLD_OFFICE_SIGNATURE):
        return Document("binary", warning="is in an old Office format; save it as .docx or .xlsx")
    decoded = decode(data, encoding)
    if decoded is None:
        return Document("binary")
    notes = decoded.notes
    if decoded.is_guess:
        notes = tuple(f"{note}; if that is wrong, give the task an `encoding`" for note in notes)
    if suffix == ".html":
        return replace(render_html(decoded.text), notes=notes)
    return Document("text", decoded.text, notes=notes)


def _parse_or_warn(data: bytes, suffix: str) -> Document:
    if data.startswith(_OLD_OFFICE_SIGNATURE):
        return Document("binary", warning="is encrypted, or in an old Office format; save it again without a password")
    try:
        with warnings.catch_warnings(action="ignore"):
            return _parse(data, suffix)
    except TooLarge:
        raise
    except Exception as error:  # a parser can fail in any way on a damaged file
        return Document("binary", warning=f"is broken and cannot be read ({one_line(str(error), 80)})")
    finally:
        gc.collect(1)  # parsers leave cycles, and the collector cannot see how much memory they hold


def _parse(data: bytes, suffix: str) -> Document:
    """Each parser is slow to import, so it is imported only for a file of its format."""
    if _PIECE_START.match(data):
        return Document("rendered", data.decode())
    if suffix == ".pdf":
        from tour.documents.pdf import render_pdf

        return render_pdf(data)

    check_unpacked_size(data)
    if suffix == ".docx":
        from tour.documents.word import render_word

        return render_word(data)

    from tour.documents.sheets import render_workbook

    return render_workbook(data)
