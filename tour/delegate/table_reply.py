"""A table's rows as the worker sends them, and what code requires of each cell before the verifier sees it."""

from collections import defaultdict
from typing import Annotated, Any

from pydantic import BeforeValidator, ConfigDict

from tour.schema.families import Column
from tour.schema.fields import Data
from tour.schema.text import distinct
from tour.tables.cells import Cell
from tour.tables.items import Item, QuoteNotFound, RowItem
from tour.tables.names import Names
from tour.tables.values import DoesNotFit, typed


def _empty_if_null(value: Any) -> Any:
    return "" if value is None else value


class CellReply(Data):
    model_config = ConfigDict(coerce_numbers_to_str=True)

    column: str
    value: Annotated[str, BeforeValidator(_empty_if_null)]
    quotes: list[str] = []


class RowReply(Data):
    item: str
    cells: list[CellReply] = []


class RowsReply(Data):
    rows: list[RowReply]

    def by_cell(self, items: Names, columns: Names) -> dict[tuple[str | None, str | None], list[CellReply]]:
        answers = defaultdict(list)
        for row in self.rows:
            for cell in row.cells:
                answers[items.meant_by(row.item), columns.meant_by(cell.column)].append(cell)
        return answers


def checked_cell(answers: list[CellReply], item: Item, column: Column, tier: str) -> Cell:
    """The cell as it is kept: for the verifier to rule on, or disputed by code with all its faults."""
    if not answers:
        return Cell("", standing="disputed", tier=tier, reason="the cell is missing from the reply")
    answer = answers[0]
    faults = []
    if any(other.value != answer.value for other in answers):
        faults.append("the reply gives it twice, with different values")

    value = answer.value.strip()
    try:
        value = typed(value, column).text
    except DoesNotFit as misfit:
        faults.append(str(misfit))

    quotes = distinct(quote for quote in answer.quotes if quote.strip())
    passages = []
    for quote in quotes:
        try:
            passages.append(item.locate(quote))
        except QuoteNotFound as missing:
            faults.append(str(missing))
    if value and not quotes and _needs_a_quote(item, column):
        faults.append("a value needs a quote from this item; leave it empty if the item does not state it")

    if faults:
        return Cell(value, tuple(passages), standing="disputed", tier=tier, reason="; ".join(faults))
    return Cell(value, tuple(passages), tier=tier)


def _needs_a_quote(item: Item, column: Column) -> bool:
    """A row is its own evidence, and a choice such as "no" may rest on what a document does not say."""
    return not isinstance(item, RowItem) and not column.one_of
