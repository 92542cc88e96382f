"""Turns a case about a cell into a table of one item, on which the verifier of tables can rule."""

from dataclasses import replace

from tour.files.workspace import Workspace
from tour.schema.attempt import Work
from tour.schema.cases import Case
from tour.schema.job import Job
from tour.schema.members import Piece
from tour.schema.rows import RowSet, SourceRow, Value
from tour.tables.cells import Cell, store, summary_of
from tour.tables.items import Item, items_of

_CELLS_FILE = "cells.json"


def as_table(case: Case, job: Job, inputs: Workspace) -> tuple[Job, Item, Work]:
    """Raises QuoteNotFound, as a run would stop that cell before the verifier."""
    assert case.cell
    record = inputs.library.record
    piece = Piece(case.file, glob=case.file)
    if case.cell.row:
        row = SourceRow(1, "row 1", tuple(map(Value, case.cell.row.values())))
        piece = replace(piece, rows=record.save(RowSet, RowSet(tuple(case.cell.row), (row,))))
    (item,) = items_of(piece, inputs)

    passages = tuple(map(item.locate, case.cell.quotes))
    cells = {column: Cell(value, standing="settled") for column, value in case.cell.settled.items()}
    cells[case.cell.column] = Cell(case.deliverable, passages, demand=case.cell.demand)
    table = {item.name: cells}
    work = Work(changes={_CELLS_FILE: store(table, record)}, table=summary_of(table))
    return replace(job, piece=piece), item, work
