"""Reads the rows of a CSV, one at a time, and tells a CSV from other text that a lenient reader would take for one."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator

from tour.schema.text import word_count

MAX_CELL_CHARACTERS = 10_000_000
SAMPLE_CHARACTERS = 50_000  # how much of a table is read to find its delimiter

_DELIMITERS = "\t;,|"  # the first wins a tie
_DECLARED_DELIMITER = re.compile(r'"?sep=(?P<delimiter>.)"?\n')  # a first line that Excel understands
_BLOCK_CHARACTERS = 100_000

_MARKDOWN_RULE = re.compile(r"(?=.*\|)(?=.*--|\|)[ \t|:]*-[ \t|:-]*")
_MARKDOWN_BLOCK = re.compile(r"(?:```|~~~|#{1,6} (?!of )|[-*•] \S|1[.)] \S)")
_SENTENCE_END = re.compile(r"[.!:…。！：][)*_”’]*$")
_PARAGRAPH_BREAK = re.compile(r".*\n\n")  # after the first line, where a table has none
_MIN_SENTENCE_WORDS = 3
_MAX_NAME_WORDS = 12  # in the name of the only column

csv.field_size_limit(MAX_CELL_CHARACTERS)


def lines(text: str) -> Iterator[str]:
    """With their ends. A block at a time, since a StringIO of the whole text would take four times its size."""
    start = 0
    while start < len(text):
        end = text.find("\n", start + _BLOCK_CHARACTERS) + 1 or len(text)
        yield from io.StringIO(text[start:end])
        start = end


def rows(text: str, *, strict: bool = False) -> Iterator[list[str]]:
    """Those that are not empty. If `strict`, a stray quotation mark raises csv.Error."""
    text = text.replace("\0", "").replace("\r\n", "\n").replace("\r", "\n")
    remaining_lines = lines(text)
    declaration = _DECLARED_DELIMITER.match(text)
    if declaration:
        delimiter = declaration["delimiter"]
        next(remaining_lines)
    else:
        delimiter = _likeliest_delimiter(text[:SAMPLE_CHARACTERS])
    return filter(None, csv.reader(remaining_lines, delimiter=delimiter, strict=strict))


def parse(text: str) -> list[list[str]]:
    """Raises ValueError or csv.Error, with the cause."""
    table = list(rows(text, strict=True))
    if not table:
        raise ValueError("it has no rows")
    first_lines = text.lstrip().split("\n", 2)[:2]
    if _MARKDOWN_RULE.fullmatch(first_lines[-1]) or _is_framed(first_lines):
        raise ValueError("it is a Markdown table")
    if _starts_with_prose(table, first_lines[0].strip()) or _is_running_text(table, text):
        raise ValueError("it is prose or Markdown, and not rows of fields")
    width = len(table[0])
    for number, row in enumerate(table, 1):
        if len(row) != width:
            raise ValueError(f"row {number} has {len(row)} fields, and the first has {width}")
    return table


def _is_framed(first_lines: list[str]) -> bool:
    return all(line.startswith("| ") and line.rstrip().endswith(" |") for line in first_lines if line)


def _starts_with_prose(table: list[list[str]], first_line: str) -> bool:
    """Only the first line can tell, since the values under a column's name may well be sentences."""
    if first_line.startswith('"') and first_line.endswith('"'):
        return False
    words = word_count(first_line)
    is_sentence = _is_sentence(first_line)
    first_row = table[0]
    if len(first_row) == 1:
        is_lone_remark = len(table) == 1 and (words > _MIN_SENTENCE_WORDS or first_line.endswith(("?", "？")))
        return is_sentence or is_lone_remark or words > _MAX_NAME_WORDS or bool(_MARKDOWN_BLOCK.match(first_line))
    # In prose, a space follows each comma. It may in a table too, but then the header is no sentence.
    is_spaced = all(field.startswith(" ") for field in first_row[1:])
    is_short_sentence = words > 1 and first_line.endswith("!")
    return is_spaced and (is_sentence or is_short_sentence or bool(_MARKDOWN_BLOCK.match(first_line)))


def _is_running_text(table: list[list[str]], text: str) -> bool:
    """One column whose sentences are set apart as paragraphs, or are wrapped from one line to the next."""
    if len(table[0]) > 1 or text.startswith('"'):
        return False
    if _PARAGRAPH_BREAK.match(text.strip()) and any(_is_sentence(row[0]) for row in table):
        return True
    is_wrapped = len(table) > 1 and len(table[0][0].split()) > _MIN_SENTENCE_WORDS and table[1][0][:1].islower()
    return is_wrapped and not table[0][0].endswith("?") and _is_sentence(table[-1][0])


def _is_sentence(line: str) -> bool:
    return word_count(line) >= _MIN_SENTENCE_WORDS and _SENTENCE_END.search(line) is not None


def _likeliest_delimiter(sample: str) -> str:
    """The one that most rows agree on, so that a title above the header does not mislead."""
    agreement = {delimiter: _rows_of_equal_width(sample, delimiter) for delimiter in _DELIMITERS}
    best = max(agreement, key=agreement.__getitem__)
    if agreement[best] == 0:
        return ","
    return best


def _rows_of_equal_width(sample: str, delimiter: str) -> int:
    """The most rows that this delimiter cuts into the same number of cells, two or more."""
    sample_rows = csv.reader(lines(sample), delimiter=delimiter)
    rows_by_width = Counter(len(row) for row in sample_rows if len(row) > 1)
    return max(rows_by_width.values(), default=0)
