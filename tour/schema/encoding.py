"""Bytes to text and back, however the file was saved."""

import codecs
import re
from collections import Counter
from dataclasses import dataclass

LINE_END = re.compile(r"\r\n|\r|\n")
_MARKS = [
    (codecs.BOM_UTF8, "utf-8"),
    (codecs.BOM_UTF32_LE, "utf-32-le"),
    (codecs.BOM_UTF32_BE, "utf-32-be"),
    (codecs.BOM_UTF16_LE, "utf-16-le"),
    (codecs.BOM_UTF16_BE, "utf-16-be"),
]
_CONTROLS = re.compile(r"[\x00-\x06\x0e-\x19\x1c-\x1f]")
_STRAY = re.compile("[\udc80-\udcff]")
_LATIN_PAGES = ["cp1252", "cp1250", "cp1254", "cp1257", "mac_roman", "cp850"]
_OTHER_PAGES = ["cp1251", "cp1253", "cp1255", "cp1256", "cp932", "gb18030", "cp949", "cp950", "koi8_r", "cp874"]
_ALPHABETS = [
    *["àâçéèêëîïôœùûüÿ", "äöüßé", "áéíñóúü", "áàâãçéêíóôõú", "àèéìòù", "åäöæøé"],
    *["ąćęłńóśźż", "áčďéěíňóřšťúůýž", "áéíóöőúüű", "çğıİöşüâ", "čćđšž", "ăâîşţ"],
    *["ąčęėįšųūž", "āčēģīķļņšūž"],
]
_SIGNS = "€£¥©®°±§·×÷«»‘’‚“”„–—…•™µ²³¼½¾ºª¿¡\xa0"


@dataclass(frozen=True)
class DecodedText:
    """A text file as it was saved: `raw` has its own line ends."""

    raw: str = ""
    encoding: str = "utf-8"
    mark: bytes = b""
    body: bytes = b""  # the bytes after the mark

    @property
    def text(self) -> str:
        return LINE_END.sub("\n", self.raw) if "\r" in self.raw else self.raw

    def with_line_ends(self, text: str) -> str:
        usual = Counter(LINE_END.findall(self.raw)).most_common(1)
        return LINE_END.sub(usual[0][0], text) if usual else text

    def rewritten(self, text: str) -> bytes:
        return self.mark + self.with_line_ends(text).encode(self.encoding)

    def edited(self, old: str, new: str) -> bytes:
        """Replace the first `old`, whatever line ends it has in the file."""
        found = re.search(f"(?:{LINE_END.pattern})".join(map(re.escape, LINE_END.split(old))), self.raw)
        return self.spliced(*found.span(), new) if found else self.mark + self.body

    def spliced(self, start: int, end: int, new: str, errors: str = "strict") -> bytes:
        """Replace a span of `raw`, leaving every other byte as it is. Raises ValueError if that cannot be done."""
        head, tail = (len(part.encode(self.encoding, "replace")) for part in (self.raw[:start], self.raw[end:]))
        if len(self.raw.encode(self.encoding, "replace")) != len(self.body):
            raise ValueError("it mixes two encodings")
        middle = self.with_line_ends(new).encode(self.encoding, errors)
        return self.mark + self.body[:head] + middle + self.body[len(self.body) - tail :]


def decode(data: bytes) -> DecodedText | None:
    """None for a binary file. A byte-order mark decides, then UTF-8; guessing comes last."""
    mark, encoding = next((known for known in _MARKS if data.startswith(known[0])), (b"", "utf-8"))
    body = data[len(mark) :]
    if not mark and data.count(0) * 50 > len(data):
        return _unmarked_utf16(data)
    try:
        return DecodedText(body.decode(encoding), encoding, mark, body)
    except UnicodeDecodeError:
        text = body.decode(encoding, "surrogateescape" if encoding == "utf-8" else "replace")
    strays = len(_STRAY.findall(text))
    if mark or len(re.findall("[^\x00-\x7f]", text)) > 2 * strays:  # UTF-8, with a few bytes pasted in from Windows
        text = _STRAY.sub(lambda stray: bytes([ord(stray[0]) - 0xDC00]).decode("cp1252", "replace"), text)
    else:
        text = body.decode(encoding := _guess(body), "replace")
    is_binary = (b"\0" in body and not mark) or len(_CONTROLS.findall(text[:8000])) * 50 > len(text[:8000])
    return None if is_binary else DecodedText(text, encoding, mark, body)


def _unmarked_utf16(data: bytes) -> DecodedText | None:
    for encoding, high_bytes in [("utf-16-le", data[1::2]), ("utf-16-be", data[::2])]:
        if len(data) % 2 == 0 and high_bytes.count(0) * 2 > len(high_bytes):
            text = data.decode(encoding, "replace")
            if not _CONTROLS.search(text):
                return DecodedText(text, encoding, b"", data)
    return None


def _guess(data: bytes) -> str:
    """Detectors mistake short Western texts, so Latin code pages are told apart by the letters they yield."""
    accented = b" ".join(re.findall(rb"[A-Za-z]?[\x80-\xff]+[A-Za-z]?", data[:1_000_000])[:2000])
    runs = sum(map(len, re.findall(rb"[\x80-\xff]{4,}", accented)))
    score, page = max(((_plausibility(accented, page), page) for page in _LATIN_PAGES), key=lambda pair: pair[0])
    if runs * 4 < len(accented) and score > 0.6:
        return page
    if len(accented) < 100 and re.fullmatch(rb"([\xc0-\xff\xa8][\xe0-\xff\xb8]* ?)+", accented):
        return "cp1251"  # too short for a detector, and shaped like Cyrillic words
    from charset_normalizer import from_bytes

    best = from_bytes(data[:1_000_000], cp_isolation=_OTHER_PAGES + _LATIN_PAGES).best()
    return best.encoding if best else "latin-1"


def _plausibility(accented: bytes, page: str) -> float:
    """The share of non-ASCII characters that fit one language, or are signs outside a word."""
    try:
        text = accented.decode(page)
    except UnicodeDecodeError:
        return 0
    text = re.sub(r"(?<=[a-z])[^\x00-\x7f]", lambda m: "\ufffd" if m[0].isupper() else m[0], text)
    text = re.sub(f"[’–—\xa0]|(?<![A-Za-z])[{_SIGNS}]|[{_SIGNS}](?![A-Za-z])", "\1", text)
    counts = Counter(c for c in text if c > "\x7f" or c == "\1")
    fitting = max(sum(counts[c] for c in {*letters, *letters.upper(), "\1"}) for letters in _ALPHABETS)
    # Western Windows is by far the commonest, so another page must beat it clearly.
    return fitting / max(counts.total(), 1) + (0.1 if page == "cp1252" else 0)
