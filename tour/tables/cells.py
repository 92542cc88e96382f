"""The cells of one lot of a table, and how each stands. They are the lot's one file, so the state need not hold them.

A cell that the verifier passed is settled: nothing here asks for it again or changes it.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Literal

from tour.journal.record import Record, adapter
from tour.schema.attempt import Dispute, Entry, Outcome, TableWork, Work

Standing = Literal[
    "unruled",  # code accepted it, and the verifier has yet to rule
    "settled",  # the verifier passed it
    "disputed",  # by code or by the verifier, so it is to be asked for again
    "tolerated",  # it stayed disputed in an earlier run, whose table was accepted with it
]


@dataclass(frozen=True, slots=True)
class Passage:
    """A quote, and where code found it in the item."""

    quote: str
    line: int = 0
    place: str = ""  # the page or cell, in a rendered file
    is_checked: bool = True


@dataclass(frozen=True, slots=True)
class Cell:
    value: str  # empty means "not stated"
    passages: tuple[Passage, ...] = ()
    standing: Standing = "unruled"
    tier: str = ""  # of the worker that filled it
    verifier: str = ""  # the model and effort that ruled on it
    reason: str = ""  # why it is disputed
    fix: str = ""

    @property
    def is_disputed(self) -> bool:
        return self.standing in ("disputed", "tolerated")


Cells = dict[str, dict[str, Cell]]  # by item, then by column


def each_cell(cells: Cells) -> Iterator[tuple[str, str, Cell]]:
    for item, row in cells.items():
        for column, cell in row.items():
            yield item, column, cell


def store(cells: Cells, record: Record) -> Entry:
    return record.put_file(adapter(Cells).dump_json(cells, exclude_defaults=True))


def summary_of(cells: Cells) -> TableWork:
    """What the life cycle must know of them."""
    disputes = []
    unruled = 0
    has_unchecked_quotes = False
    for item, column, cell in each_cell(cells):
        if cell.is_disputed:
            disputes.append(Dispute(item, column, cell.reason, cell.fix, is_tolerated=cell.standing == "tolerated"))
        elif cell.standing == "unruled":
            unruled += 1
        if not all(passage.is_checked for passage in cell.passages):
            has_unchecked_quotes = True
    return TableWork(disputes=tuple(disputes), unruled=unruled, has_unchecked_quotes=has_unchecked_quotes)


def cells_of(work: Work, record: Record) -> Cells:
    """As the worker left them."""
    (entry,) = work.changes.values()
    assert entry
    return record.load(Cells, entry.hash)


def cells_after(outcome: Outcome, record: Record) -> Cells:
    """As they stand after the verdict. Without a valid one, nothing is settled."""
    cells = cells_of(outcome.work, record)
    if outcome.status != "unverified":
        _apply_verdict(cells, outcome.disputes, outcome.verifier)
    return cells


def _apply_verdict(cells: Cells, disputes: Iterable[Dispute], verifier: str) -> None:
    by_cell = {(dispute.item, dispute.column): dispute for dispute in disputes}
    for item, column, cell in each_cell(cells):
        if cell.standing != "unruled":
            continue
        dispute = by_cell.get((item, column))
        if dispute:
            ruled = replace(cell, standing="disputed", reason=dispute.reason, fix=dispute.fix, verifier=verifier)
        else:
            ruled = replace(cell, standing="settled", verifier=verifier)
        cells[item][column] = ruled
