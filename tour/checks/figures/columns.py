"""Tells neighbouring columns from groups of digits, where only a space stands between them, as in the text of a PDF.

"North 120 135 150" is three numbers under "Region 2024 2025 2026", and "12 450 €" in a French sentence is one.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import combinations, groupby

_MAX_GAPS_TRIED = 10
_APART = " ; "

_DOUBTFUL_GAP = re.compile(r"(?:(?<=(?<![\w.,])\d)|(?<=(?<![\w.,])\d\d)|(?<=(?<![\w.,])\d{3})) (?=\d{3}(?!\d))")
_MAY_HAVE_GAP = re.compile(r"\d[ \t]+\d{3}")
_WIDE_GAP = re.compile(r"\d(?: [ \t]|\t)[ \t]*\d{3}")
_NUMBER_CELL = re.compile(r"[-(€$£]*\d[\d.,\u2009]*[)%€]*|[-–—]")
_SIGN_CELL = re.compile(r"[€$£%]")
_COMMA_THOUSANDS = re.compile(r"\d,\d{3}[,.]\d|[$£]\d{1,3},\d{3}|\d,000\b")


@dataclass
class ColumnReading:
    lines: list[str] = field(default_factory=list)  # with a mark between the numbers that are surely apart
    parted: list[str] = field(default_factory=list)  # the rows whose columns are known, with one space between
    alternatives: list[str] = field(default_factory=list)  # other ways to read the lines that stay in doubt


def read_columns(text: str, *, is_english: bool) -> ColumnReading:
    if not _MAY_HAVE_GAP.search(text):
        return ColumnReading([text])
    groups_with_commas = _COMMA_THOUSANDS.search(text) is not None
    reading = ColumnReading()
    reading.parted += [" ".join(line.split()) for line in text.split("\n") if _WIDE_GAP.search(line)]
    for are_rows, group in groupby(text.split("\n"), key=lambda line: _cell_count(line) > 1):
        lines = list(group)
        if are_rows:
            is_table = is_english or _is_header(reading.lines[-1:], lines)
            _read_rows(lines, reading, is_table=is_table, groups_with_commas=groups_with_commas)
            continue
        reading.lines += lines
        if groups_with_commas:
            reading.alternatives += [_all_apart(line) for line in lines if _DOUBTFUL_GAP.search(line)]
    return reading


def _read_rows(rows: list[str], reading: ColumnReading, *, is_table: bool, groups_with_commas: bool) -> None:
    """The rows that leave no doubt, such as a row of years, show how many columns there are."""
    widths = {_cell_count(row) for row in rows if not _gaps(row)}
    for row in rows:
        gaps = _gaps(row)
        ways = list(_ways_to_part(row, gaps, widths))
        if groups_with_commas and len(rows) > 1:
            ways = [_all_apart(row)]
        if ways and row not in ways:
            reading.lines.append(ways[0])
            reading.parted.append(row)
        else:
            reading.lines.append(row)
        if len(ways) > 1:
            reading.alternatives += ways
        elif gaps and not ways and (is_table or groups_with_commas or widths):
            reading.alternatives.append(_all_apart(row))


def _ways_to_part(row: str, gaps: list[int], widths: set[int]) -> Iterator[str]:
    """Each reading of the row that has as many numbers as the table has columns."""
    fewest_numbers = _cell_count(row) - len(gaps)
    possible_cuts = [gap for gap in gaps if row[gap + 1] != "0"]  # no number starts like the 050 of 12 050
    for width in sorted(widths):
        cuts_needed = width - fewest_numbers
        is_single_way = cuts_needed in (0, len(possible_cuts))
        if cuts_needed >= 0 and (is_single_way or len(possible_cuts) <= _MAX_GAPS_TRIED):
            for cuts in combinations(possible_cuts, cuts_needed):
                yield _cut(row, cuts)


def _is_header(lines_above: list[str], rows: list[str]) -> bool:
    """Whether the line above has a capitalised word for the name of a row and for each of its numbers."""
    words = "".join(lines_above).split()
    if any(word[0].islower() for word in words):
        return False
    return all(len(words) == _cell_count(row) + 1 for row in rows)


def _cell_count(line: str) -> int:
    """How many runs of digits end the line."""
    count = 0
    for word in reversed(line.split(" ")):
        if _NUMBER_CELL.fullmatch(word.strip()):
            count += 1
        elif word and not _SIGN_CELL.fullmatch(word):
            break
    return count


def _gaps(line: str) -> list[int]:
    return [gap.start() for gap in _DOUBTFUL_GAP.finditer(line)]


def _all_apart(line: str) -> str:
    return _cut(line, tuple(gap for gap in _gaps(line) if line[gap + 1] != "0"))


def _cut(line: str, gaps: tuple[int, ...]) -> str:
    starts = [0, *[gap + 1 for gap in gaps]]
    ends = [*gaps, len(line)]
    return _APART.join(line[start:end] for start, end in zip(starts, ends, strict=True))
