"""Works out how a CSV was written, and reads its rows with the line on which each starts.

The standard library's sniffer is not used: it takes letters for delimiters, and fails on titles and single columns.
"""

import csv
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import islice
from typing import NamedTuple

from tour.documents.splitting.layout import RawRow, count_titles

_DELIMITERS = ("\t", ";", "|", ",")  # in a tie the first wins, since it is the least likely to be part of a value
_DELIMITER_LINE = re.compile(r'"?sep=([^"\w\n])"?[,;\s]*', re.IGNORECASE)  # Excel's way to name the delimiter
_SAMPLE_ROWS = 50


class BadQuoting(Exception):
    """The row that starts on this line has a quotation mark that is not closed where a field ends."""

    def __init__(self, line: int) -> None:
        super().__init__(line)
        self.line = line


@dataclass(frozen=True)
class CsvDialect:
    delimiter: str
    is_declared: bool = False  # the first line names the delimiter, and is no row
    is_spaced: bool = False  # a space follows each delimiter
    has_quoting: bool = True


class _Fit(NamedTuple):
    """How well a dialect makes a table. The greater is the better, and the first field counts most."""

    is_regular: bool  # there is no title, and every row is as wide as the header
    matching_rows: int
    is_unspaced: bool
    columns: int


def read_rows(lines: list[str], dialect: CsvDialect) -> Iterator[RawRow]:
    """The rows that are not blank. Raises BadQuoting."""
    skipped = 1 if dialect.is_declared else 0
    reader = csv.reader(
        islice(lines, skipped, None),
        delimiter=dialect.delimiter,
        skipinitialspace=dialect.is_spaced,
        quoting=csv.QUOTE_MINIMAL if dialect.has_quoting else csv.QUOTE_NONE,
        strict=True,
    )
    line = skipped + 1
    follows_blank = False
    try:
        for fields in reader:
            is_blank = not "".join(fields).strip()
            if not is_blank:
                yield RawRow(line, fields, follows_blank)
            follows_blank = is_blank
            line = skipped + reader.line_num + 1
    except csv.Error:
        raise BadQuoting(line) from None


def find_dialect(lines: list[str], usual_delimiter: str) -> CsvDialect:
    """The dialect that best makes a table of the first rows. A single column has the usual delimiter."""
    declaration = _DELIMITER_LINE.fullmatch(lines[0])
    if declaration:
        return _refined(lines, CsvDialect(declaration[1], is_declared=True))

    fits = {}
    for delimiter in _DELIMITERS:
        dialect = _refined(lines, CsvDialect(delimiter))
        fit = _fit(_sample(lines, dialect), dialect)
        if fit is not None:
            fits[dialect] = fit
    if not fits:
        return _refined(lines, CsvDialect(usual_delimiter))
    return max(fits, key=lambda dialect: fits[dialect])


def _refined(lines: list[str], dialect: CsvDialect) -> CsvDialect:
    """The dialect, with its use of spaces and quotation marks."""
    rows = _sample(lines, dialect)
    if not rows:
        return dialect
    header = rows[count_titles(rows)]
    later_names = [name for name in header.fields[1:] if name]
    if later_names and all(name.startswith(" ") for name in later_names):
        dialect = replace(dialect, is_spaced=True)
    if dialect.delimiter == "\t" and _quotes_are_text(lines, dialect):
        dialect = replace(dialect, has_quoting=False)
    return dialect


def _quotes_are_text(lines: list[str], dialect: CsvDialect) -> bool:
    """Databases write tab-separated files with no quoting, so a value may well start with a quoted phrase."""
    if not any("\t" in line for line in lines):
        return False
    try:
        for _ in read_rows(lines, dialect):
            pass
    except BadQuoting as error:
        return lines[error.line - 1].count('"') % 2 == 0 and _have_equal_tabs(lines[error.line - 1 :])
    return False


def _have_equal_tabs(lines: list[str]) -> bool:
    counts = {line.count("\t") for line in lines if line.strip()}
    return len(counts) == 1


def _sample(lines: list[str], dialect: CsvDialect) -> list[RawRow]:
    """The first rows, as far as they can be read."""
    rows = []
    try:
        for row in islice(read_rows(lines, dialect), _SAMPLE_ROWS):
            rows.append(row)
    except BadQuoting:
        return rows
    return rows


def _fit(rows: list[RawRow], dialect: CsvDialect) -> _Fit | None:
    """None if the delimiter does not part these rows at all."""
    if not rows:
        return None
    header, *data = rows[count_titles(rows) :]
    width = len(header.fields)
    if width > 1:
        matching = [row for row in data if len(row.fields) == width]
        is_regular = bool(matching) and len(matching) == len(rows) - 1
        return _Fit(is_regular, len(matching), not dialect.is_spaced, width)

    # One field above rows that all have several may be a title or a header. That must be refused, not guessed.
    widths = {len(row.fields) for row in data}
    if len(data) > 1 and len(widths) == 1 and widths != {1}:
        return _Fit(is_regular=False, matching_rows=0, is_unspaced=False, columns=1)
    return None
