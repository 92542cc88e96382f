"""Bytes to text and back, however the file was saved.

An edit keeps the file's encoding, byte-order mark and line ends, and changes no byte outside the edited span.
"""

import codecs
import re
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass, replace

from tour.schema.text import digest

LINE_END = re.compile(r"\r\n|\r|\n")

# The little-endian mark of UTF-32 starts with that of UTF-16, so it must be tried first.
_BYTE_ORDER_MARKS = {
    codecs.BOM_UTF8: "utf-8",
    codecs.BOM_UTF32_LE: "utf-32-le",
    codecs.BOM_UTF32_BE: "utf-32-be",
    codecs.BOM_UTF16_LE: "utf-16-le",
    codecs.BOM_UTF16_BE: "utf-16-be",
}
_REPLACEMENT_CHARACTER = "\ufffd"
_MOST_REMEMBERED = 200_000
_detected: dict[str, str | None] = {}  # by the hash of the bytes


@dataclass(frozen=True)
class DecodedText:
    """The text of a file, with all that is needed to save it the same way."""

    raw: str = ""  # with the file's own line ends
    encoding: str = "utf-8"
    mark: bytes = b""  # the byte-order mark, if there is one
    body: bytes = b""  # the bytes after the mark
    is_guess: bool = False  # the file is not Unicode, and nobody named its encoding

    @property
    def notes(self) -> tuple[str, ...]:
        """Why the text may not be what its author wrote. Each reads on from the name of the file."""
        if self.is_guess:
            return (f"is not Unicode, and was read as {self.encoding}",)
        if _REPLACEMENT_CHARACTER in self.raw and self.raw.encode(self.encoding, "replace") != self.body:
            return (f"has bytes that are not valid {self.encoding}, which are shown as {_REPLACEMENT_CHARACTER}",)
        return ()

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


def decode(data: bytes, encoding: str = "") -> DecodedText | None:
    """None for a binary file. `encoding` is the user's word on what is not Unicode, which is otherwise guessed."""
    detected = _detect_once(data)
    if detected is None:
        return None
    if detected.startswith("utf"):
        return _decode_as(data, detected)
    if data.isascii() and not detected.startswith("iso2022"):
        return _decode_as(data, "utf-8")  # so that a letter which an edit adds is saved as Unicode
    if encoding:
        return _decode_as(data, encoding)
    return replace(_decode_as(data, detected), is_guess=True)


def _detect_once(data: bytes) -> str | None:
    """Detection takes a millisecond or more, and each search of a large project reads all its files again."""
    key = digest(data)
    with suppress(KeyError):
        return _detected[key]
    if len(_detected) >= _MOST_REMEMBERED:
        _detected.clear()
    detected = _detect(data)
    _detected[key] = detected
    return detected


def _detect(data: bytes) -> str | None:
    import chardet

    detection = chardet.detect(
        data.replace(b"\x1b[", b" ["),  # a log's colour codes do not make it binary
        max_bytes=len(data) + 1,
        prefer_superset=True,
        # With those of DOS and the old Macs among the candidates, short Windows files are misread.
        encoding_era=chardet.EncodingEra.MODERN_WEB | chardet.EncodingEra.LEGACY_ISO,
        compat_names=False,
    )
    return detection["encoding"]


def _decode_as(data: bytes, encoding: str) -> DecodedText:
    """The byte-order mark is kept apart, so that an edit can save the file in the same order."""
    for mark, marked_encoding in _BYTE_ORDER_MARKS.items():
        if encoding.startswith("utf") and data.startswith(mark):
            body = data.removeprefix(mark)
            return DecodedText(body.decode(marked_encoding, "replace"), marked_encoding, mark, body)
    return DecodedText(data.decode(encoding, "replace"), encoding, body=data)
