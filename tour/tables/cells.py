"""The cells of one lot of a table, and how each stands. They are the lot's one file, so the state need not hold them.

A cell that the verifier passed is settled: nothing here asks for it again or changes it.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Literal

from tour.journal.record import Record, adapter
from tour.schema.attempt import Dispute, Entry, Outcome, TableWork, Work

Standing = Literal[
    "unruled",  # code accepted it, and the verifier has yet to rule
    "screened",  # the screen passed it, which settles nothing
    "settled",  # the verifier passed it
    "decided",  # the user set it, or accepted it as it was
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
    rung: int = 1  # the number of the attempt at which it was last asked for
    was_rejected: bool = False  # the verifier disputed this value or an earlier one, so no screen may pass it
    demand: str = ""  # what the user said when they rejected an earlier value
    is_close: bool = False  # the verifier could have ruled either way on this value

    @property
    def awaits_verifier(self) -> bool:
        return self.standing in ("unruled", "screened")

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
    close_passes = []
    has_unchecked_quotes = False
    for item, column, cell in each_cell(cells):
        if cell.is_disputed:
            disputes.append(_dispute_about(item, column, cell))
        elif cell.is_close:
            close_passes.append((item, column))
        if not all(passage.is_checked for passage in cell.passages):
            has_unchecked_quotes = True

    fresh = []
    redone = []
    screened = []
    for item, row in cells.items():
        waiting = [cell for cell in row.values() if cell.awaits_verifier]
        if any(cell.was_rejected for cell in waiting):
            redone.append(item)
        elif any(cell.standing == "unruled" for cell in waiting):
            fresh.append(item)
        elif waiting:
            screened.append(item)
    return TableWork(
        disputes=tuple(disputes),
        fresh=tuple(fresh),
        redone=tuple(redone),
        screened=tuple(screened),
        close_passes=tuple(close_passes),
        decided=len([cell for _, _, cell in each_cell(cells) if cell.standing == "decided"]),
        has_unchecked_quotes=has_unchecked_quotes,
    )


def _dispute_about(item: str, column: str, cell: Cell) -> Dispute:
    is_tolerated = cell.standing == "tolerated"
    return Dispute(item, column, cell.reason, cell.fix, (), is_tolerated, cell.rung, cell.is_close)


def cells_of(work: Work, record: Record) -> Cells:
    """As the worker left them."""
    (entry,) = work.changes.values()
    assert entry
    return record.load(Cells, entry.hash)


def cells_after(outcome: Outcome, record: Record) -> Cells:
    """As they stand after the verdict. Without a valid ruling on its item, a cell is not settled."""
    cells = cells_of(outcome.work, record)
    disputes = {(dispute.item, dispute.column): dispute for dispute in outcome.disputes}
    screened = set(outcome.screened)
    close = {name for name, dispute in disputes.items() if dispute.is_close}.union(outcome.close_passes)
    for item, column, cell in each_cell(cells):
        if not cell.awaits_verifier:
            continue
        if item in outcome.ruled:
            ruled = _ruled_on(cell, disputes.get((item, column)), outcome.ruled[item])
            cells[item][column] = replace(ruled, is_close=(item, column) in close)
        else:
            cells[item][column] = replace(cell, standing="screened" if item in screened else "unruled")
    return cells


def _ruled_on(cell: Cell, dispute: Dispute | None, verifier: str) -> Cell:
    if dispute is None:
        return replace(cell, standing="settled", verifier=verifier)
    return replace(
        cell, standing="disputed", reason=dispute.reason, fix=dispute.fix, verifier=verifier, was_rejected=True
    )
