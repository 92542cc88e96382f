"""The one text of a file, which tools, prompts, checks and quotes all use."""

import gc
import io
import logging
import re
import warnings
import zipfile
from collections.abc import Iterator
from dataclasses import dataclass
from html.parser import HTMLParser
from pathlib import PurePosixPath
from typing import Literal

from tour.schema.encoding import LINE_END, decode
from tour.schema.text import one_line, some

WEB_FOLDER = "_web/"
MAX_UNPACKED_BYTES = 200_000_000
MAX_CHARACTERS = 20_000_000
MAX_PAGES = 5_000
MAX_LINKS = 200
RENDERED = (".pdf", ".docx", ".xlsx", ".xlsm")
MARKER = re.compile(r"^\[(page \d+|sheet .*)\]$|\[([A-Z]{1,3}\d+)\] ", re.MULTILINE)
_OLD_OFFICE = b"\xd0\xcf\x11\xe0"
_IMAGES = {b"\x89PNG\r\n": "image/png", b"\xff\xd8\xff": "image/jpeg", b"GIF87a": "image/gif", b"GIF89a": "image/gif"}


class TooLarge(Exception):
    """The file passes a stated limit."""


@dataclass(frozen=True)
class Document:
    kind: Literal["text", "rendered", "scan", "image", "binary"]
    text: str = ""
    warning: str = ""
    media_type: str = ""
    pages: int = 0

    @property
    def plain(self) -> str:
        """The text without the page and cell markers that rendering added, on the same lines."""
        return self.text if self.kind == "text" else MARKER.sub("", self.text)

    def place(self, offset: int) -> str:
        """The page or cell at this offset in the text."""
        part = cell = ""
        for marker in MARKER.finditer(self.text) if self.kind != "text" else ():
            if marker.start() > offset:
                break
            part, cell = marker[1] or part, marker[2] or ""
        return f"{part}, cell {cell}" if cell else part


def format_of(path: str) -> str:
    """The suffix that selects a renderer, or nothing. A page of HTML is code, unless it came from the web."""
    suffix = PurePosixPath(path).suffix.lower()
    return suffix if suffix in RENDERED or (suffix == ".html" and path.startswith(WEB_FOLDER)) else ""


def render(data: bytes, suffix: str) -> Document:
    if suffix in RENDERED:
        return _render_office(data, suffix)
    media_type = next((kind for magic, kind in _IMAGES.items() if data.startswith(magic)), "")
    if media_type == "image/png" and b"IEND" not in data:
        return Document("binary", warning="is broken and cannot be read (the image is cut short)")
    if media_type or (data[:4] == b"RIFF" and data[8:12] == b"WEBP"):
        return Document("image", media_type=media_type or "image/webp")
    if data.startswith(_OLD_OFFICE):
        return Document("binary", warning="is in an old Office format; save it as .docx or .xlsx")
    if (saved := decode(data)) is None:
        return Document("binary")
    return Document("text", _PageText().of(saved.text) if suffix == ".html" else saved.text)


def _render_office(data: bytes, suffix: str) -> Document:
    if data.startswith(_OLD_OFFICE):
        return Document("binary", warning="is encrypted, or in an old Office format; save it again without a password")
    logging.getLogger("pypdf").setLevel(logging.CRITICAL)
    try:
        with warnings.catch_warnings(action="ignore"):
            if suffix == ".pdf":
                return _pdf(data)
            if sum(part.file_size for part in zipfile.ZipFile(io.BytesIO(data)).infolist()) > MAX_UNPACKED_BYTES:
                raise TooLarge(f"unpacks to more than the limit of {MAX_UNPACKED_BYTES // 10**6} MB")
            return _word(data) if suffix == ".docx" else _workbook(data)
    except TooLarge:
        raise
    except Exception as error:  # a parser can fail in any way on a damaged file
        return Document("binary", warning=f"is broken and cannot be read ({one_line(str(error), 80)})")
    finally:
        gc.collect(1)  # parsers leave cycles, and the collector cannot see how much memory they hold


def _joined(lines: Iterator[str]) -> str:
    kept, size = [], 0
    for line in lines:
        kept.append(line)
        if (size := size + len(line)) > MAX_CHARACTERS:
            raise TooLarge(f"holds more than the limit of {MAX_CHARACTERS:,} characters")
    return LINE_END.sub("\n", "\n".join(kept)).encode(errors="replace").decode() + "\n"


def _workbook(data: bytes) -> Document:
    from tour.documents.sheets import sheet_lines

    uncomputed: list[str] = []
    text = _joined(sheet_lines(data, uncomputed))
    warning = f"has formulas without a stored value ({some(uncomputed, 5)}); open and save it in a spreadsheet"
    return Document("rendered", text, warning if uncomputed else "")


def _pdf(data: bytes) -> Document:
    from pypdf import PdfReader
    from pypdf.errors import DependencyError

    locked = Document("binary", warning="is encrypted; save a copy without a password")
    scanned: list[str] = []

    def lines() -> Iterator[str]:
        for number, page in enumerate(reader.pages, 1):
            text = page.extract_text().strip()
            if len(text) < 20 and (not text or page.images):  # a scanner may stamp a few words on its picture
                scanned.append(str(number))
            yield f"[page {number}]\n{text}"

    try:
        reader = PdfReader(io.BytesIO(data))
        if reader.is_encrypted and not reader.decrypt(""):
            return locked
        if (pages := len(reader.pages)) > MAX_PAGES:
            raise TooLarge(f"has more than the limit of {MAX_PAGES:,} pages")
        text = _joined(lines())
    except DependencyError:
        return locked
    if len(scanned) == pages or any(reader.pages[int(number) - 1].images for number in scanned):
        warning = f"is a scan (no text on page {some(scanned, 5)}): models see it, but code cannot check its quotes"
        return Document("scan", text, warning, "application/pdf", pages)
    return Document("rendered", text, pages=pages)


def _word(data: bytes) -> Document:
    from tour.documents.word import WordFile

    file = WordFile(data)
    text = _joined(file.lines())
    only_pictures = file.has_pictures and len(MARKER.sub("", text).strip()) < 20
    return Document(
        "rendered", text, "holds pictures and no text, as a scan does; save it as a PDF" if only_pictures else ""
    )


class _PageText(HTMLParser):
    _INLINE = frozenset({"a", "abbr", "b", "code", "em", "i", "mark", "small", "span", "strong", "sub", "sup", "u"})

    def of(self, html: str) -> str:
        self._parts: list[str] = []
        self._links: dict[str, None] = {}
        self.feed(html)
        self.close()
        self._parts += [f"\nlink: {address}" for address in list(self._links)[:MAX_LINKS]]
        return "".join(f"{text}\n" for line in "".join(self._parts).split("\n") if (text := line.strip(" |")))

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        if tag == "a" and (address := dict(attrs).get("href") or "#")[0] != "#":
            self._links[address] = None
        self._parts.append("" if tag in self._INLINE else " | " if tag in ("td", "th") else "\n")

    def handle_endtag(self, tag: str) -> None:
        self._parts.append("" if tag in self._INLINE or tag in ("td", "th") else "\n")

    def handle_data(self, data: str) -> None:
        if self.cdata_elem not in ("script", "style"):
            self._parts.append(re.sub(r"\s+", " ", data))
