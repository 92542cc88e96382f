"""The limits on a document, which keep a small file from unpacking into more than memory holds."""

import io
import zipfile
from collections.abc import Iterable

from tour.schema.encoding import LINE_END

MAX_UNPACKED_BYTES = 200_000_000
MAX_CHARACTERS = 20_000_000
MAX_PAGES = 5_000
MAX_SHEET_MEMORY_BYTES = 1_500_000_000  # for the workbooks that are read in a process of their own


class TooLarge(Exception):
    """The file passes a stated limit."""


def check_unpacked_size(archive: bytes) -> None:
    """Office files are zip archives, whose index gives the size of each member."""
    members = zipfile.ZipFile(io.BytesIO(archive)).infolist()
    if sum(member.file_size for member in members) > MAX_UNPACKED_BYTES:
        raise TooLarge(f"unpacks to more than the limit of {MAX_UNPACKED_BYTES // 10**6} MB")


def check_page_count(pages: int) -> None:
    if pages > MAX_PAGES:
        raise TooLarge(f"has more than the limit of {MAX_PAGES:,} pages")


class CharacterCount:
    """For a reader that builds its text in parts."""

    def __init__(self) -> None:
        self._characters = 0

    def add(self, characters: int) -> None:
        self._characters += characters
        if self._characters > MAX_CHARACTERS:
            raise TooLarge(f"holds more than the limit of {MAX_CHARACTERS:,} characters")


def join_within_limit(lines: Iterable[str]) -> str:
    """The lines as one text that can be stored. No line is read after the one that passes the limit."""
    kept = []
    size = CharacterCount()
    for line in lines:
        size.add(len(line))
        kept.append(line)
    text = LINE_END.sub("\n", "\n".join(kept)) + "\n"
    # A parser can give half of a surrogate pair, which UTF-8 cannot hold.
    return text.encode(errors="replace").decode()
