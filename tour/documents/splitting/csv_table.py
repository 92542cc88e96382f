"""A CSV as a table. Every value stays text, and a piece is a CSV in UTF-8 with the file's own delimiter."""

import csv
import io
import re

from tour.documents.splitting.csv_dialect import BadQuoting, find_dialect, read_rows
from tour.documents.splitting.errors import CannotSplit
from tour.documents.splitting.layout import RawRow, count_titles, find_layout
from tour.documents.splitting.table import empty_file, not_a_table
from tour.schema.rows import SourceRow, Value
from tour.schema.text import count

_USUAL_DELIMITERS = {".csv": ",", ".tsv": "\t", ".tab": "\t", ".psv": "|"}
_UNTYPED_SUFFIXES = (".txt", ".dat", "")  # such a file is a table only if it has several columns
CSV_SUFFIXES = (*_USUAL_DELIMITERS, *_UNTYPED_SUFFIXES)

_END_OF_FILE_MARK = "\x1a"  # old Windows programs write it
_SENTENCE_END = re.compile(r"\w{3}[.!]\s*$")
_MIN_SENTENCE_WORDS = 5


class CsvTable:
    def __init__(self, path: str, text: str, suffix: str) -> None:
        self._path = path
        csv.field_size_limit(max(len(text), csv.field_size_limit()))  # the limit is global, so it is never lowered
        lines = io.StringIO(text.removesuffix(_END_OF_FILE_MARK)).readlines()
        if not lines:
            raise empty_file(path)
        self._dialect = find_dialect(lines, _USUAL_DELIMITERS.get(suffix, ","))
        rows = self._read(lines)
        if self._is_prose(rows[count_titles(rows)], suffix):
            raise not_a_table(path)
        self._layout = find_layout(rows, self._locate, self._check_width)
        self.header = tuple(self._layout.names.values())
        self.notes = tuple(self._layout.notes)

    def __len__(self) -> int:
        return len(self._layout.rows)

    def row(self, index: int) -> SourceRow:
        line = self._layout.rows[index].number
        values = tuple(Value(text) for text in self._texts(index))
        return SourceRow(index + 1, f"line {line}", values)

    def as_file(self, indexes: range) -> bytes:
        file = io.StringIO()
        writer = csv.writer(file, delimiter=self._dialect.delimiter, lineterminator="\n")
        writer.writerow(self.header)
        writer.writerows(self._texts(index) for index in indexes)
        return file.getvalue().encode()

    def _texts(self, index: int) -> list[str]:
        fields = self._layout.rows[index].fields
        return [fields[column] for column in self._layout.names]

    def _locate(self, line: int) -> str:
        return f"{self._path}:{line}"

    def _read(self, lines: list[str]) -> list[RawRow]:
        try:
            rows = list(read_rows(lines, self._dialect))
        except BadQuoting as error:
            raise CannotSplit(
                f"{self._locate(error.line)}: a quote opens in this row and is not closed at the end of its field",
                'close the quote; inside a quoted field, write a quotation mark twice ("")',
            ) from None
        if not rows:
            raise empty_file(self._path)
        return rows

    def _is_prose(self, header: RawRow, suffix: str) -> bool:
        """Prose can be read as one column, or as columns that a comma and a space part."""
        is_parted = len(header.fields) > 1
        if is_parted and not self._dialect.is_spaced:
            return False
        if suffix in _UNTYPED_SUFFIXES:
            return not is_parted or self._dialect.delimiter in ",;"
        line = " ".join(header.fields)
        return len(line.split()) >= _MIN_SENTENCE_WORDS and bool(_SENTENCE_END.search(line))

    def _check_width(self, header: RawRow, row: RawRow) -> None:
        """Empty fields at the end of the header or of a row do not count against it."""
        if len(row.fields) == len(header.fields):
            return
        missing = header.fields[len(row.fields) :]
        surplus = row.fields[len(header.fields) :]
        if "".join(missing).strip():
            hint = "give the row a field for each column, even an empty one; put a value with a line break in quotes"
        elif "".join(surplus).strip():
            hint = (
                f"put a value that holds {self._dialect.delimiter!r} in double quotes; "
                f"if line {header.number} is a title and not the header, remove it"
            )
        else:
            return
        raise CannotSplit(
            f"{self._locate(row.number)}: this row has {count(len(row.fields), 'field')}, "
            f"but the header has {len(header.fields)}",
            hint,
        )
