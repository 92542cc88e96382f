"""Warns of a delivered CSV with cells that a spreadsheet would run as formulas. The file itself is left as it is."""

import csv
import io
import re
from collections.abc import Iterator
from pathlib import PurePosixPath

from tour.documents.splitting.csv_dialect import find_dialect
from tour.documents.writing.values import runs_as_formula
from tour.engine.state import State
from tour.files.workspace import Library
from tour.schema.text import count, one_line, some

_USUAL_DELIMITERS = {".csv": ",", ".tsv": "\t", ".tab": "\t"}
_MAY_START_A_FORMULA = re.compile(r"[=+\-@＝＋－＠]")
_MOST_FILES = 5
_MOST_CELL_CHARACTERS = 40


def formula_caveats(state: State, library: Library) -> Iterator[str]:
    findings = []
    for path, entry in state.deliverables.items():
        delimiter = _USUAL_DELIMITERS.get(PurePosixPath(path).suffix.lower())
        if entry is None or delimiter is None:
            continue
        formulas = list(formulas_in(library.document(path, entry.hash).text, delimiter))
        if formulas:
            line, cell = formulas[0]
            first = f"the first on line {line}: {one_line(cell, _MOST_CELL_CHARACTERS)}"
            findings.append(f"{path} ({count(len(formulas), 'cell')}, {first})")
    if findings:
        yield (
            f"A spreadsheet would run cells of {some(findings, _MOST_FILES)} as formulas. "
            "Unless you meant that, import the columns as text."
        )


def formulas_in(text: str, usual_delimiter: str) -> Iterator[tuple[int, str]]:
    """Each such cell, with the line on which its row starts. Like a spreadsheet, this forgives bad quoting."""
    lines = io.StringIO(text).readlines()
    if not lines:
        return
    csv.field_size_limit(max(len(text), csv.field_size_limit()))  # the limit is global, so it is never lowered
    rows = csv.reader(lines, delimiter=find_dialect(lines, usual_delimiter).delimiter)
    line = 1
    for cells in rows:
        for cell in cells:
            if _MAY_START_A_FORMULA.search(cell) and runs_as_formula(cell):
                yield line, cell
        line = rows.line_num + 1
