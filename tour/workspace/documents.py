"""The one text of a file, which tools, prompts, checks and quotes all use."""

import io
import logging
import re
import warnings
import zipfile
from collections.abc import Iterator
from dataclasses import dataclass
from html.parser import HTMLParser
from pathlib import PurePosixPath
from typing import Any, Literal

from tour.spec.encoding import LINE_END, decode
from tour.spec.text import one_line, some

WEB_FOLDER = "_web/"
MAX_UNPACKED_BYTES = 200_000_000
MAX_CHARACTERS = 20_000_000
MAX_PAGES = 5_000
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
            return Document("rendered", _joined(_word_lines(data))) if suffix == ".docx" else _workbook(data)
    except TooLarge:
        raise
    except Exception as error:  # a parser can fail in any way on a damaged file
        return Document("binary", warning=f"is broken and cannot be read ({one_line(str(error), 80)})")


def _joined(lines: Iterator[str]) -> str:
    kept, size = [], 0
    for line in lines:
        kept.append(line)
        if (size := size + len(line)) > MAX_CHARACTERS:
            raise TooLarge(f"holds more than the limit of {MAX_CHARACTERS:,} characters")
    return LINE_END.sub("\n", "\n".join(kept)).encode(errors="replace").decode() + "\n"


def _workbook(data: bytes) -> Document:
    from tour.workspace.sheets import sheet_lines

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


def _word_lines(data: bytes) -> Iterator[str]:
    import docx
    from docx.oxml.parser import parse_xml

    document = docx.Document(io.BytesIO(data))
    yield "[page 1]"
    # Word records where it last broke the pages; a file that it never laid out has only its forced breaks.
    laid_out = bool(document.element.body.xpath(".//w:lastRenderedPageBreak"))
    first, *rest = "\n".join(_word_blocks(document.element.body, laid_out)).split("\f")
    yield first
    yield from (f"[page {number}]\n{page.strip()}" for number, page in enumerate(rest, 2))
    for relation in document.part.rels.values():
        if (kind := relation.reltype.rpartition("/")[2]) in ("header", "footer", "footnotes", "endnotes"):
            blocks = _word_blocks(parse_xml(relation.target_part.blob), laid_out)
            yield from (f"({kind}) {line}" for line in blocks if line.strip())


def _word_blocks(parent: Any, laid_out: bool) -> Iterator[str]:
    """Walks the XML, since python-docx skips tracked insertions, content controls and text boxes."""
    for element in parent:
        match _tag(element):
            case "p":
                yield _word_text(element, laid_out)
            case "tr":
                cells = [cell for cell in element if _tag(cell) in ("tc", "sdt")]
                yield " | ".join(" ".join(_word_blocks(cell, laid_out)) for cell in cells)
            case _:
                yield from _word_blocks(element, laid_out)


def _word_text(element: Any, laid_out: bool) -> str:
    match _tag(element):
        case "t":
            return element.text or ""
        case "pPr" | "del" | "moveFrom" | "Fallback":
            return ""
        case "br" if "page" in element.attrib.values():
            return "" if laid_out else "\f"
        case "txbxContent":
            return " ".join(["", *_word_blocks(element, laid_out), ""])
        case tag:
            own = {"tab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-", "lastRenderedPageBreak": "\f"}
            return own.get(tag) or "".join(_word_text(child, laid_out) for child in element)


def _tag(element: Any) -> str:
    return str(element.tag).rpartition("}")[2]


class _PageText(HTMLParser):
    _INLINE = frozenset({"a", "abbr", "b", "code", "em", "i", "mark", "small", "span", "strong", "sub", "sup", "u"})

    def of(self, html: str) -> str:
        self._parts: list[str] = []
        self.feed(html)
        self.close()
        return "".join(f"{text}\n" for line in "".join(self._parts).split("\n") if (text := line.strip(" |")))

    def handle_starttag(self, tag: str, attrs: object) -> None:
        self._parts.append("" if tag in self._INLINE else " | " if tag in ("td", "th") else "\n")

    def handle_endtag(self, tag: str) -> None:
        self._parts.append("" if tag in self._INLINE or tag in ("td", "th") else "\n")

    def handle_data(self, data: str) -> None:
        if self.cdata_elem not in ("script", "style"):
            self._parts.append(re.sub(r"\s+", " ", data))
