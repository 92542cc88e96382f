"""Writes a Markdown table as one of Word's, with its merged cells and a header row that repeats on each page."""

from dataclasses import dataclass
from itertools import takewhile

from markdown_it.rules_block.table import escapedSplit
from markdown_it.token import Token

from tour.documents.word.elements import Element
from tour.documents.word.markup import MERGED_ABOVE, MERGED_LEFT, without_marks
from tour.documents.writing.errors import CannotWrite
from tour.documents.writing.word.nodes import add, add_paragraph
from tour.documents.writing.word.text import TextWriter

_MOST_COLUMNS = 63  # Word's limit
_WIDEST_COLUMN = 40  # characters; a longer text wraps
_PADDING = 3  # characters
_WHOLE_WIDTH = 5000  # fiftieths of a per cent


@dataclass
class _TableCell:
    text: str
    column: int
    span: int = 1
    merge: str = ""  # "restart" at the top of a vertical merge, and "continue" below


def write_table(tokens: list[Token], lines: list[str], parent: Element, writer: TextWriter, width: int) -> None:
    """`tokens` are those of the table, and `lines` those of the whole reply."""
    texts = _cell_texts(tokens, lines)
    if len(texts[0]) > _MOST_COLUMNS:
        raise CannotWrite(f"a table has {len(texts[0])} columns, and Word allows {_MOST_COLUMNS}")
    has_header = any(texts[0]) or len(texts) == 1
    rows = _merged(texts if has_header else texts[1:])
    widths = _column_widths(rows, len(texts[0]), width)
    alignments = [str(token.attrs.get("style", "")).partition(":")[2] for token in tokens if token.type == "th_open"]
    alignments += [""] * len(widths)

    table = _new_table(parent, writer.styles.table, widths, has_header)
    for index, cells in enumerate(rows):
        row = add(table, "tr")
        is_header = index == 0 and has_header and not any(cell.merge for cell in cells)
        if is_header:
            add(add(row, "trPr"), "tblHeader")
        for cell in cells:
            paragraph = add_paragraph(_new_cell(row, cell, widths), writer.styles["table text"])
            writer.write(cell.text, paragraph, alignment=alignments[cell.column])


def _cell_texts(tokens: list[Token], lines: list[str]) -> list[list[str]]:
    """The parser leaves out the cells of a row that is longer than the header. Here they widen the table."""
    rows: list[list[str]] = []
    line = ""
    for token in tokens:
        if token.type == "tr_open" and token.map:
            rows.append([])
            line = lines[token.map[0]]
        elif token.type == "inline":
            rows[-1].append(token.content)
        elif token.type == "tr_close" and len(rows) > 1:
            typed = [cell.strip() for cell in escapedSplit(line.lstrip("> \t").removeprefix("|"))]
            rows[-1] += filter(None, typed[len(rows[-1]) :])
    width = max(map(len, rows))
    return [row + [""] * (width - len(row)) for row in rows]


def _merged(texts: list[list[str]]) -> list[list[_TableCell]]:
    rows: list[list[_TableCell]] = []
    for row in texts:
        above = {cell.column: cell for cell in rows[-1]} if rows else {}
        cells = []
        column = 0
        while column < len(row):
            cells.append(_cell_at(row, column, above.get(column)))
            column += cells[-1].span
        rows.append(cells)
    return rows


def _cell_at(row: list[str], column: int, above: _TableCell | None) -> _TableCell:
    """A mark that fits no neighbour stays as text."""
    if above and row[column] == MERGED_ABOVE:
        covered = row[column : column + above.span]
        if all(text in (MERGED_ABOVE, MERGED_LEFT) for text in covered):
            above.merge = above.merge or "restart"
            return _TableCell("", column, above.span, "continue")
    to_the_right = list(takewhile(lambda text: text == MERGED_LEFT, row[column + 1 :]))
    return _TableCell(row[column], column, 1 + len(to_the_right))


def _column_widths(rows: list[list[_TableCell]], columns: int, total: int) -> list[int]:
    characters = [_PADDING + 1] * columns
    for row in rows:
        for cell in row:
            if cell.span == 1:
                needed = min(len(without_marks(cell.text)), _WIDEST_COLUMN) + _PADDING
                characters[cell.column] = max(characters[cell.column], needed)
    return [total * share // sum(characters) for share in characters]


def _new_table(parent: Element, style: str, widths: list[int], has_header: bool) -> Element:
    table = add(parent, "tbl")
    settings = add(table, "tblPr")
    add(settings, "tblStyle", val=style)
    add(settings, "tblW", w=_WHOLE_WIDTH, type="pct")
    add(settings, "tblLook", val="0420" if has_header else "0400", firstRow=int(has_header), noVBand=1)
    grid = add(table, "tblGrid")
    for width in widths:
        add(grid, "gridCol", w=width)
    return table


def _new_cell(row: Element, cell: _TableCell, widths: list[int]) -> Element:
    element = add(row, "tc")
    settings = add(element, "tcPr")
    add(settings, "tcW", w=sum(widths[cell.column : cell.column + cell.span]), type="dxa")
    if cell.span > 1:
        add(settings, "gridSpan", val=cell.span)
    if cell.merge:
        add(settings, "vMerge", val=cell.merge)
    return element
