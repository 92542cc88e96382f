"""How much there is to read in the materials. Each file is measured once, however many lots read it."""

import math
from contextlib import suppress
from dataclasses import dataclass
from pathlib import PurePosixPath

from tour.documents.rendering import WORKBOOKS
from tour.documents.splitting.errors import CannotSplit
from tour.documents.splitting.rows import split_rows
from tour.files.workspace import Workspace
from tour.plan.costs import assumptions
from tour.plan.overview import ROWS_AT_A_TIME, TABLE_SUFFIXES


@dataclass(frozen=True, slots=True)
class Size:
    """In tokens. Pictures are apart, since no excerpt can be cut from them."""

    text: float = 0
    pictures: float = 0

    @property
    def tokens(self) -> float:
        return self.text + self.pictures

    def __add__(self, other: "Size") -> "Size":
        return Size(self.text + other.text, self.pictures + other.pictures)


NO_SIZE = Size()


@dataclass(frozen=True, eq=False)
class Selection:
    """The files that some patterns stand for, with as much of each as is read."""

    files: dict[str, Size]
    size: Size


def tokens_in(text: str) -> float:
    return len(text.encode(errors="replace")) / assumptions.CHARACTERS_PER_TOKEN


class Sizer:
    def __init__(self, files: Workspace) -> None:
        self._files = files
        self._sizes: dict[str, Size] = {}
        self._items: dict[str, int] = {}
        self._selections: dict[tuple[tuple[str, ...], float], Selection] = {}

    def select(self, patterns: tuple[str, ...], most_tokens: float = math.inf) -> Selection:
        """It stops at `most_tokens`, and opens no file beyond that."""
        if (patterns, most_tokens) not in self._selections:
            self._selections[patterns, most_tokens] = self._select(patterns, most_tokens)
        return self._selections[patterns, most_tokens]

    def _select(self, patterns: tuple[str, ...], most_tokens: float) -> Selection:
        files = {}
        total = Size()
        for path in self._files.select(*patterns):
            tokens_left = most_tokens - total.tokens
            if tokens_left < 1:
                break
            size = self.of_file(path)
            if size.tokens > tokens_left:
                size = Size(text=tokens_left)
            files[path] = size
            total += size
        return Selection(files, total)

    def of_file(self, path: str) -> Size:
        if path not in self._sizes:
            document = self._files.document(path)
            if document.media_type:
                self._sizes[path] = Size(pictures=max(document.pages, 1) * assumptions.PICTURE)
            else:
                self._sizes[path] = Size(text=tokens_in(document.text))
        return self._sizes[path]

    def items_in(self, path: str) -> int:
        """The rows of a table. Any other file is one item."""
        if path not in self._items:
            self._items[path] = 1
            suffix = PurePosixPath(path).suffix.lower()
            if suffix in WORKBOOKS and self._files.document(path).kind == "rendered":
                self._items[path] = _rows_of_first_sheet(self._files.document(path).text)
            elif suffix in TABLE_SUFFIXES:
                with suppress(CannotSplit):
                    pieces = split_rows(path, self._files.read(path), ROWS_AT_A_TIME, self._files.library.encoding)
                    self._items[path] = sum(len(piece.rows) for piece in pieces)
        return self._items[path]


def _rows_of_first_sheet(text: str) -> int:
    """Its text has a line for each row, and is near enough: to parse the workbook again would double the wait."""
    first_sheet, _, _ = text.partition("\n[sheet ")
    _marker, *rows = first_sheet.splitlines() or [""]
    return max(len(rows) - 1, 1)  # one is the header
