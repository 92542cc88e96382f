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
_LATIN_PAGES = ["cp1252", "cp1250", "cp1254", "mac_roman", "cp850"]
_OTHER_PAGES = ["cp1251", "cp1253", "cp1255", "cp1256", "cp932", "gb18030", "cp949", "cp950", "koi8_r", "cp874"]
_ALPHABETS = [
    *["àâæçéèêëîïôœùûüÿ", "äöüßé", "áéíñóúü", "áàâãçéêíóôõú", "àèéìòù", "åäöæøé"],
    *["ąćęłńóśźż", "áčďéěíňóřšťúůýž", "áéíóöőúüű", "çğıİöşüâ"],
]
_SIGNS = "€£¥©®°±§·×÷«»‘’‚“”„–—…•™µ²³¼½¾ºª¿¡\xa0"


@dataclass(frozen=True)
class Saved:
    """A text file as it was saved: `raw` has its own line ends."""

    raw: str = ""
    encoding: str = "utf-8"
    mark: bytes = b""

    @property
    def text(self) -> str:
        return LINE_END.sub("\n", self.raw) if "\r" in self.raw else self.raw

    def with_line_ends(self, text: str) -> str:
        usual = Counter(LINE_END.findall(self.raw)).most_common(1)
        return LINE_END.sub(usual[0][0], text) if usual else text

    def rewritten(self, text: str) -> bytes:
        return self.mark + self.with_line_ends(text).encode(self.encoding)

    def edited(self, old: str, new: str) -> bytes:
        """Replace the first `old`, leaving every other byte as it is, mixed line ends included."""
        pattern = f"(?:{LINE_END.pattern})".join(map(re.escape, LINE_END.split(old)))
        return self.mark + re.sub(pattern, lambda _: self.with_line_ends(new), self.raw, count=1).encode(self.encoding)


def decode(data: bytes) -> Saved | None:
    """None for a binary file. A byte-order mark decides, then UTF-8; guessing comes last."""
    for mark, encoding in _MARKS:
        if data.startswith(mark):
            return Saved(data[len(mark) :].decode(encoding, "replace"), encoding, mark)
    if b"\0" in data:
        return _unmarked_utf16(data)
    try:
        return Saved(data.decode())
    except UnicodeDecodeError:
        encoding = _guess(data)
        text = data.decode(encoding, "replace")
        return None if len(_CONTROLS.findall(text[:8000])) * 50 > len(text[:8000]) else Saved(text, encoding)


def _unmarked_utf16(data: bytes) -> Saved | None:
    for encoding, high_bytes in [("utf-16-le", data[1::2]), ("utf-16-be", data[::2])]:
        if len(data) % 2 == 0 and high_bytes.count(0) * 2 > len(high_bytes):
            text = data.decode(encoding, "replace")
            if not _CONTROLS.search(text):
                return Saved(text, encoding)
    return None


def _guess(data: bytes) -> str:
    """Detectors mistake short Western texts, so Latin code pages are told apart by the letters they yield."""
    accented = b" ".join(re.findall(rb"[A-Za-z]?[\x80-\xff]+[A-Za-z]?", data[:1_000_000])[:2000])
    runs = sum(map(len, re.findall(rb"[\x80-\xff]{4,}", accented)))
    score, page = max(((_plausibility(accented, page), page) for page in _LATIN_PAGES), key=lambda pair: pair[0])
    if runs * 4 < len(accented) and score > 0.6:
        return page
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
    return fitting / max(counts.total(), 1) + (0.2 if page == "cp1252" else 0)
