"""The part of an audit that is about families: the cells of a table, and the file that code joined."""

from collections.abc import Iterator

from tour.documents.writing.errors import CannotWrite
from tour.engine.assembly import Assembly, TableRow
from tour.engine.lots import LotState
from tour.schema.text import digest, one_line
from tour.tables.cells import Passage
from tour.tables.items import Item, QuoteNotFound

MOST_QUOTE_CHARACTERS = 60


def checked_passages(row: TableRow) -> list[tuple[str, Passage]]:
    """Each with its column. Code could never look for a quote from an image or a scan."""
    passages = []
    for column, cell in row.cells.items():
        passages += [(column, passage) for passage in cell.passages if passage.is_checked]
    return passages


def cell_faults(row: TableRow, lot: LotState) -> Iterator[str]:
    for column, passage in checked_passages(row):
        if not _is_at_its_place(passage, row.item):
            quote = one_line(passage.quote, MOST_QUOTE_CHARACTERS)
            yield f"{row.item.name}, {column}: “{quote}” is not at {row.item.place_of(passage)}"
    for column in lot.lot.columns:
        cell = row.cells.get(column)
        is_settled = cell is not None and cell.standing == "settled"
        is_decided = cell is not None and cell.standing == "decided" and lot.status == "accepted"
        is_tolerated = cell is not None and cell.is_disputed and lot.status == "accepted"
        is_screened = cell is not None and cell.standing == "screened" and lot.status in ("screened", "accepted")
        if not (is_settled or is_decided or is_tolerated or is_screened):
            yield f"{row.item.name}, {column}: the cell did not pass, yet lot {lot.id} is {lot.status}"


def _is_at_its_place(passage: Passage, item: Item) -> bool:
    try:
        found = item.locate(passage.quote)
    except QuoteNotFound:
        return False
    return found == passage


def joining_fault(family: LotState, assembly: Assembly) -> str | None:
    """None if the file that the family delivered is what its lots' replies give."""
    try:
        content = assembly.build()
    except CannotWrite as cause:
        return f"{assembly.path} cannot be built again: {cause}"
    delivered = family.accepted.get(assembly.path)
    if delivered is None or delivered.hash != digest(content):
        return f"{assembly.path} is not what the lots of the family {family.id} give"
    return None
