"""How a row's cells are put before whoever examines them: the verifier, the screen and the scout."""

import json

from tour.documents.document import Document
from tour.tables.cells import Cell
from tour.tables.items import DocumentItem, Item
from tour.verify.excerpts import SourceText

WORDS_AT_EACH_END = 5


def source_of(item: Item) -> SourceText:
    if isinstance(item, DocumentItem):
        return SourceText(item.name, item.files.document(item.piece.file), item.piece.first_line)
    return SourceText(item.name, Document("text", item.text))


def cell_notes(item: Item, row: dict[str, Cell], *, shortens_quotes: bool = False) -> str:
    """Where excerpts hold each quote whole, its two ends are enough to point at it."""
    lines = ["Rule on:"]
    for column, cell in row.items():
        if cell.awaits_verifier:
            lines.append(f"- {column} = {_value(cell)}")
            lines += _passages(item, cell, shortens_quotes)
            if cell.demand:
                lines.append(
                    f"  The user rejected an earlier value, and this one must meet their word: {_quoted(cell.demand)}"
                )
    settled = [f"{column} = {_value(cell)}" for column, cell in row.items() if cell.standing in ("settled", "decided")]
    if settled:
        lines.append(f"Already settled, and not to be ruled on: {'; '.join(settled)}")
    return "\n".join(lines)


def _value(cell: Cell) -> str:
    return _quoted(cell.value) if cell.value else "(not stated)"


def _passages(item: Item, cell: Cell, shortens_quotes: bool) -> list[str]:
    if not cell.passages:
        return ["  (no passage)"]
    lines = []
    for passage in cell.passages:
        quote = _ends_of(passage.quote) if shortens_quotes else passage.quote
        lines.append(f"  {item.place_of(passage)}: {_quoted(quote)}")
    return lines


def _ends_of(quote: str) -> str:
    words = quote.split()
    if len(words) <= 3 * WORDS_AT_EACH_END:
        return quote
    return " ".join([*words[:WORDS_AT_EACH_END], "[…]", *words[-WORDS_AT_EACH_END:]])


def _quoted(text: str) -> str:
    """On one line, so that nothing which the worker wrote can pass for a line of ours."""
    return json.dumps(text, ensure_ascii=False)
