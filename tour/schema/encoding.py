"""Bytes to text and back, however the file was saved.

An edit keeps the file's encoding, byte-order mark and line ends, and changes no byte outside the edited span.
"""

import codecs
import re
from collections import Counter
from dataclasses import dataclass

from tour.schema.legacy_encodings import guess_encoding

LINE_END = re.compile(r"\r\n|\r|\n")

# The little-endian mark of UTF-32 starts with that of UTF-16, so it must be tried first.
_BYTE_ORDER_MARKS = {
    codecs.BOM_UTF8: "utf-8",
    codecs.BOM_UTF32_LE: "utf-32-le",
    codecs.BOM_UTF32_BE: "utf-32-be",
    codecs.BOM_UTF16_LE: "utf-16-le",
    codecs.BOM_UTF16_BE: "utf-16-be",
}
_CONTROL_CHARACTER = re.compile(r"[\x00-\x06\x0e-\x19\x1c-\x1f]")
_NON_ASCII = re.compile(r"[^\x00-\x7f]")
_STRAY_BYTE = re.compile("[\udc80-\udcff]")  # what "surrogateescape" makes of a byte that is not UTF-8

# Text has at most one zero byte or control character in this many.
_CHARACTERS_PER_CONTROL = 50
_SAMPLE_CHARACTERS = 8000


@dataclass(frozen=True)
class DecodedText:
    """The text of a file, with all that is needed to save it the same way."""

    raw: str = ""  # with the file's own line ends
    encoding: str = "utf-8"
    mark: bytes = b""  # the byte-order mark, if there is one
    body: bytes = b""  # the bytes after the mark

    @property
    def text(self) -> str:
        """The text, with a line feed for every line end."""
        if "\r" not in self.raw:
            return self.raw
        return LINE_END.sub("\n", self.raw)

    def with_line_ends(self, text: str) -> str:
        """`text` with the line end that is commonest in this file."""
        counts = Counter(LINE_END.findall(self.raw))
        if not counts:
            return text
        [(commonest, _)] = counts.most_common(1)
        return LINE_END.sub(commonest, text)

    def rewritten(self, text: str) -> bytes:
        """The bytes of a file that holds `text`, saved as this one was."""
        return self.mark + self.with_line_ends(text).encode(self.encoding)

    def edited(self, old: str, new: str) -> bytes:
        """Replace the first `old`, whatever line ends it has in the file."""
        any_line_end = f"(?:{LINE_END.pattern})"
        lines = [re.escape(line) for line in LINE_END.split(old)]
        match = re.search(any_line_end.join(lines), self.raw)
        if match is None:
            return self.mark + self.body
        return self.spliced(match.start(), match.end(), new)

    def spliced(self, start: int, end: int, new: str, errors: str = "strict") -> bytes:
        """Replace a span of `raw`, leaving every other byte as it is. Raises ValueError if that cannot be done."""
        if self._size_in_bytes(self.raw) != len(self.body):
            raise ValueError("it mixes two encodings")
        start_byte = self._size_in_bytes(self.raw[:start])
        end_byte = len(self.body) - self._size_in_bytes(self.raw[end:])
        replacement = self.with_line_ends(new).encode(self.encoding, errors)
        return self.mark + self.body[:start_byte] + replacement + self.body[end_byte:]

    def _size_in_bytes(self, text: str) -> int:
        return len(text.encode(self.encoding, "replace"))


def decode(data: bytes) -> DecodedText | None:
    """None for a binary file. A byte-order mark decides, then UTF-8; guessing comes last."""
    for mark, encoding in _BYTE_ORDER_MARKS.items():
        if data.startswith(mark):
            return _decode_marked(data.removeprefix(mark), encoding, mark)
    if data.count(0) * _CHARACTERS_PER_CONTROL > len(data):
        return _decode_unmarked_utf16(data)
    try:
        return DecodedText(data.decode("utf-8"), "utf-8", body=data)
    except UnicodeDecodeError:
        return _decode_legacy(data)


def _decode_marked(body: bytes, encoding: str, mark: bytes) -> DecodedText | None:
    try:
        return DecodedText(body.decode(encoding), encoding, mark, body)
    except UnicodeDecodeError:
        errors = "surrogateescape" if encoding == "utf-8" else "replace"
    text = _mend_stray_bytes(body.decode(encoding, errors))
    if _looks_binary(text):
        return None
    return DecodedText(text, encoding, mark, body)


def _decode_unmarked_utf16(data: bytes) -> DecodedText | None:
    """In UTF-16, Latin text has a zero for most of its high bytes."""
    if len(data) % 2 != 0:
        return None
    for encoding, high_bytes in [("utf-16-le", data[1::2]), ("utf-16-be", data[::2])]:
        if high_bytes.count(0) <= len(high_bytes) / 2:
            continue
        text = data.decode(encoding, "replace")
        if not _CONTROL_CHARACTER.search(text):
            return DecodedText(text, encoding, body=data)
    return None


def _decode_legacy(data: bytes) -> DecodedText | None:
    """Decode what has no mark and is not valid UTF-8."""
    if b"\0" in data:
        return None
    as_utf8 = data.decode("utf-8", "surrogateescape")
    if _is_mostly_utf8(as_utf8):
        encoding = "utf-8"
        text = _mend_stray_bytes(as_utf8)
    else:
        encoding = guess_encoding(data)
        text = data.decode(encoding, "replace")
    if _looks_binary(text):
        return None
    return DecodedText(text, encoding, body=data)


def _is_mostly_utf8(text: str) -> bool:
    stray = len(_STRAY_BYTE.findall(text))
    valid = len(_NON_ASCII.findall(text)) - stray
    return valid > stray


def _mend_stray_bytes(text: str) -> str:
    """A few invalid bytes in UTF-8 were most likely pasted in from Windows."""

    def as_windows(stray: re.Match[str]) -> str:
        byte = stray[0].encode("utf-8", "surrogateescape")
        return byte.decode("cp1252", "replace")

    return _STRAY_BYTE.sub(as_windows, text)


def _looks_binary(text: str) -> bool:
    sample = text[:_SAMPLE_CHARACTERS]
    controls = len(_CONTROL_CHARACTER.findall(sample))
    return controls * _CHARACTERS_PER_CONTROL > len(sample)
