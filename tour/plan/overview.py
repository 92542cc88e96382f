"""The materials as the planner is shown them: sizes in pages, rows and words, and no top folder left out."""

import re
from collections import Counter
from contextlib import suppress
from pathlib import PurePosixPath

from tour.documents.rendering import WORKBOOKS
from tour.documents.splitting.csv_table import CSV_SUFFIXES
from tour.documents.splitting.errors import CannotSplit
from tour.documents.splitting.json_table import JSON_SUFFIXES
from tour.documents.splitting.rows import split_rows
from tour.files.workspace import Workspace
from tour.schema.text import count, one_line, some, word_count

MAX_NAMES = 60
MAX_SUFFIXES = 5
MAX_HEADINGS = 20
SHORT_FILE_BYTES = 3_000
MAX_SHORT_FILES_BYTES = 8_000  # all together
MAX_SHORT_FILES_OF_A_KIND = 3
_BYTES_AROUND_A_FILE = 100  # its fence and name
ROWS_AT_A_TIME = 10_000
_PAGE_MARKER = re.compile(r"^\[page \d+\]$", re.MULTILINE)
TABLE_SUFFIXES = {*CSV_SUFFIXES, *JSON_SUFFIXES, *WORKBOOKS} - {"", ".txt", ".dat"}


def overview(files: Workspace) -> str:
    by_folder: dict[str, list[str]] = {}
    for path in sorted(files.all()):
        folder, slash, _ = path.partition("/")
        by_folder.setdefault(folder + slash if slash else "", []).append(path)
    names_each = _share_of_names([len(paths) for paths in by_folder.values()])
    lines = []
    for folder, paths in sorted(by_folder.items()):
        indent = ""
        if folder:
            lines.append(f"- {folder} ({_contents(paths)})")
            indent = "  "
        lines += [f"{indent}- {path} ({_size(path, files)})" for path in paths[:names_each]]
        if names_each and len(paths) > names_each:
            lines.append(f"{indent}- and {len(paths) - names_each:,} more: use list_files")
    return "\n".join(lines)


def short_files(files: Workspace) -> list[str]:
    """Those that cost less to show than the turn in which the planner would open them.

    A file that stands alone, such as a list of categories, comes before the examples from a folder of many.
    """
    by_kind: dict[tuple[str, str], list[str]] = {}
    for path in sorted(files.all()):
        name = PurePosixPath(path)
        if 0 < files.size_of(path) <= SHORT_FILE_BYTES:
            by_kind.setdefault((str(name.parent), name.suffix), []).append(path)
    chosen = []
    bytes_left = MAX_SHORT_FILES_BYTES
    for paths in sorted(by_kind.values(), key=len):
        for path in paths[:MAX_SHORT_FILES_OF_A_KIND]:
            size = files.size_of(path) + _BYTES_AROUND_A_FILE
            if size <= bytes_left and files.document(path).kind == "text":
                chosen.append(path)
                bytes_left -= size
    return chosen


def _share_of_names(folder_sizes: list[int]) -> int:
    """The most that each folder may list, so that a large one does not crowd out the others."""
    names_each = MAX_NAMES
    while names_each > 1 and sum(min(size, names_each) for size in folder_sizes) > MAX_NAMES:
        names_each -= 1
    return names_each


def _contents(paths: list[str]) -> str:
    suffixes = Counter(PurePosixPath(path).suffix.lower() or "without a suffix" for path in paths)
    kinds = [f"{number:,} {suffix}" for suffix, number in suffixes.most_common()]
    return f"{count(len(paths), 'file')}: {some(kinds, MAX_SUFFIXES)}"


def _size(path: str, files: Workspace) -> str:
    if PurePosixPath(path).suffix.lower() in TABLE_SUFFIXES:
        with suppress(CannotSplit):  # then it is described as any other text
            return _size_as_table(path, files)
    document = files.document(path)
    if document.kind in ("binary", "image"):
        return f"{document.kind}, {count(files.size_of(path), 'byte')}"
    sizes = []
    if document.kind == "scan":
        sizes.append("a scan")
    pages = len(_PAGE_MARKER.findall(document.text))
    if pages and document.kind != "text":
        sizes.append(count(pages, "page"))
    sizes.append(count(word_count(document.plain), "word"))
    return ", ".join(sizes)


def _size_as_table(path: str, files: Workspace) -> str:
    rows = 0
    header: tuple[str, ...] = ()
    for piece in split_rows(path, files.read(path), ROWS_AT_A_TIME, files.library.encoding):
        rows += len(piece.rows)
        header = piece.header
    return f"{count(rows, 'row')}; columns: {some([one_line(name, 40) for name in header], MAX_HEADINGS)}"
