"""What the reader of each format gives: a table that is checked in full, and that can write some of its rows."""

from collections.abc import Iterable
from typing import Protocol

from tour.documents.splitting.errors import CannotSplit
from tour.schema.encoding import decode
from tour.schema.rows import SourceRow
from tour.schema.text import unfence, unique

_INDEX_NAME = "index"


class SourceTable(Protocol):
    """Rows are counted from 0 here. They are built on demand, since a large table's would fill much memory."""

    header: tuple[str, ...]
    notes: tuple[str, ...]  # what has content and is left out, and what was assumed

    def __len__(self) -> int: ...

    def row(self, index: int) -> SourceRow: ...

    def as_file(self, indexes: range) -> bytes: ...


def not_a_table(path: str) -> CannotSplit:
    return CannotSplit(
        f"{path}: it is not a table",
        "`split: rows` takes a workbook, or a .csv, .tsv, .json or .jsonl file; for a document, use `split: sections`",
    )


def empty_file(path: str) -> CannotSplit:
    return CannotSplit(f"{path}: it is empty", "fill it, or leave it out of `for_each`")


def table_text(path: str, data: bytes, encoding: str) -> str:
    """The text of a file that should hold a table."""
    decoded = decode(data, encoding)
    if decoded is None:
        raise CannotSplit(f"{path}: it is not text", "save it as CSV, as JSON, or as a workbook named .xlsx")
    text = _without_fence(decoded.text)
    if not text.strip():
        raise empty_file(path)
    return text


def _without_fence(text: str) -> str:
    """A table that was copied from a chat may still be in a code block. Its lines keep their numbers."""
    _, content = unfence(text)
    if content == text:
        return text
    lines_above = text.count("\n", 0, text.index("`")) + 1
    return "\n" * lines_above + content + "\n"


def index_name(other_names: Iterable[str]) -> str:
    """A name for the column that pandas and R leave unnamed."""
    return unique(_INDEX_NAME, set(other_names))
