"""Cuts a file into stretches of text: prose, and the cells of tables, each with the scale heading that it stands under.

No figure runs from one cell into the next. A stretch is small, so that a file of any size takes little more memory.
"""

import json
import re
from collections.abc import Iterable, Iterator
from itertools import groupby, islice
from typing import NamedTuple

from tour.checks import csv_text
from tour.checks.figures.columns import read_columns
from tour.checks.figures.headings import ends_an_amount, headings_in, headings_of_note, labels_its_own_line
from tour.checks.figures.numerals import DecimalMark, decimal_mark_of
from tour.checks.figures.spelling import Setting
from tour.checks.figures.tables import cells_by_heading
from tour.checks.figures.tokenizer import normalised
from tour.documents.document import MARKER
from tour.documents.word.markup import MERGED_LEFT

APART = " ; "
_SAMPLE_CHARACTERS = 300_000  # how much of a file is read to learn its language and its decimal mark
_SAMPLE_ROWS = 2_000
_STRETCH_CHARACTERS = 200_000

_ENGLISH_WORD = re.compile(r"\b(?:the|and|of|with|were|is|for|to)\b", re.IGNORECASE)
_FRENCH_OR_GERMAN_WORD = re.compile(r"\b(?:le|la|les|des|et|est|de|der|die|das|und|ist)\b", re.IGNORECASE)
_JSON_STRING_OR_COMMA = re.compile(r'"(?:[^"\\\n]|\\.)*+"|,')
_SHEET = re.compile(r"\[sheet .*\]$")
_SHEET_CELL = re.compile(r"\[([A-Z]{1,3})\d+(?::([A-Z]{1,3})\d+)?\] ")  # or a merged range
_TABLE_RULE = re.compile(r"(?<!\\)\|")
_LINK_LINE_OR_MARK = re.compile(r"^link: .*|(?<=\])\((?![\d.,]+\))[^)\]\s]*+\)|\[\^\w+\]")


class Stretch(NamedTuple):
    texts: list[str]  # each stands alone
    setting: Setting
    is_alternative: bool = False  # another way to read some lines, which only a source is allowed


def is_csv(path: str) -> bool:
    return path.lower().endswith((".csv", ".tsv"))


def stretches_of(path: str, text: str, *, has_markers: bool = False) -> Iterator[Stretch]:
    if is_csv(path):
        sample_rows = islice(csv_text.rows(text[:_SAMPLE_CHARACTERS]), _SAMPLE_ROWS)
        sample = "\n".join(APART.join(row) for row in sample_rows)
        setting = _setting_of(sample)
        if setting.mark is DecimalMark.LIKELY_POINT:  # a table of data has no sections
            setting = setting._replace(mark=DecimalMark.POINT)
        return _table_stretches(csv_text.rows(text), setting)
    if path.lower().endswith((".json", ".jsonl")):
        text = _JSON_STRING_OR_COMMA.sub(_json_value_apart, text)
    return _text_stretches(text, has_markers=has_markers)


def _setting_of(sample: str) -> Setting:
    sample = normalised(sample)
    is_english = len(_ENGLISH_WORD.findall(sample)) > len(_FRENCH_OR_GERMAN_WORD.findall(sample))
    return Setting(decimal_mark_of(sample), is_english, headings_of_note(sample))


def _json_value_apart(match: re.Match[str]) -> str:
    """A line for each value, and strings without their escapes."""
    if match[0] == ",":
        return f"{APART}\n"
    if "\\" not in match[0]:
        return match[0]
    try:
        return f'"{json.loads(match[0])}"'
    except ValueError:
        return match[0]


def _text_stretches(text: str, *, has_markers: bool) -> Iterator[Stretch]:
    sample = text[:_SAMPLE_CHARACTERS]
    reader = _TextReader(_setting_of(MARKER.sub("", sample) if has_markers else sample), has_markers)
    lines = (_LINK_LINE_OR_MARK.sub(" ", line.rstrip("\n")) for line in csv_text.lines(text))
    for are_rows, group in groupby(lines, key=reader.is_row):
        if are_rows:
            yield from _table_stretches(map(reader.cells, group), reader.setting)
        else:
            yield from reader.prose(group)


class _TextReader:
    """A heading in prose holds until the next one, or to the end of its sheet."""

    def __init__(self, setting: Setting, has_markers: bool) -> None:
        self.setting = setting
        self._has_markers = has_markers

    def is_row(self, line: str) -> bool:
        return "|" in line or self._is_sheet_row(line)

    def cells(self, line: str) -> list[str]:
        if not self._is_sheet_row(line):
            unmarked = line.replace(MERGED_LEFT, "")  # so that a heading covers all of its columns
            return _TABLE_RULE.split(unmarked.strip().removeprefix("|"))
        # A sheet's empty cells are not shown, so only its markers tell the columns.
        before, *parts = _SHEET_CELL.split(line)
        cells = [before]
        for first, last, value in zip(parts[::3], parts[1::3], parts[2::3], strict=True):
            cells += [""] * (_column_number(first) - len(cells))
            cells.append(value.removesuffix(" | "))
            cells += [""] * (_column_number(last or first) + 1 - len(cells))
        return cells

    def prose(self, lines: Iterable[str]) -> Iterator[Stretch]:
        pending: list[str] = []
        characters = 0
        for line in lines:
            starts_sheet = self._has_markers and _SHEET.match(line) is not None
            headings = headings_in(normalised(line))
            if pending and ends_an_amount(line, pending[-1]):
                headings = ()
            if headings or starts_sheet or characters > _STRETCH_CHARACTERS:
                yield from self._prose_stretches(pending, self.setting)
                pending = []
                characters = 0
            if headings and labels_its_own_line(normalised(line)):
                yield from self._prose_stretches([line], self.setting._replace(headings=headings))
                continue
            if headings or starts_sheet:
                self.setting = self.setting._replace(headings=headings)
            pending.append(line)
            characters += len(line) + 1
        yield from self._prose_stretches(pending, self.setting)

    def _prose_stretches(self, lines: list[str], setting: Setting) -> Iterator[Stretch]:
        text = "\n".join(lines)
        if self._has_markers:
            text = MARKER.sub("", text)
        reading = read_columns(normalised(text), is_english=setting.is_english)
        yield Stretch(["\n".join(reading.lines)], setting)
        if reading.alternatives:
            yield Stretch(reading.alternatives, setting, is_alternative=True)
        if reading.parted:  # so that a row can still be quoted as it stands
            yield Stretch(reading.parted, setting._replace(spaces_join=False), is_alternative=True)

    def _is_sheet_row(self, line: str) -> bool:
        return self._has_markers and _SHEET_CELL.search(line) is not None


def _table_stretches(rows: Iterable[list[str]], setting: Setting) -> Iterator[Stretch]:
    for batch in cells_by_heading(rows, setting.headings):
        for headings, cells in batch.items():
            yield Stretch(cells, setting._replace(headings=headings, is_table=True))


def _column_number(letters: str) -> int:
    number = 0
    for letter in letters:
        number = number * 26 + ord(letter) - ord("A") + 1
    return number
