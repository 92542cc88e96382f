"""Accepts cells of a table: those that the user names, those that they edited, or else all that are open."""

from tour.decide.edited_table import changes_in
from tour.decide.edits import OwnFile, own_files, refuse_over_edits, stored_edits
from tour.decide.requests import AcceptRequest
from tour.decide.run_at_hand import RunAtHand, signed
from tour.decide.table import Table
from tour.engine.lots import LotState
from tour.schema.decisions import CellDecision, Decided, Decision
from tour.schema.errors import InputError

_HOW_TO_SET = "set a cell with --cell ITEM COLUMN VALUE"


async def accept_cells(request: AcceptRequest, named: LotState, run: RunAtHand) -> Decided | None:
    if request.cells and request.file:
        raise InputError("--cell and --file do not go together")
    table = Table(named, run.state, run.library)
    own: list[OwnFile] = []
    if request.cells:
        refuse_over_edits([table.family], run)
        cells = [table.setting(*cell) for cell in request.cells]
    else:
        own = own_files(table.family, request.file, run)
        cells = _edited_cells(own[0], table, run) if own else _open_cells(table)
    if all(map(table.is_decided_already, cells)) and not own:
        return None

    run.warnings += await table.failed_checks(cells)
    decision = signed(Decision(kind="accept", lot=named.id, text=request.why, cells=tuple(cells)))
    return Decided(decision=decision, accepted=table.works_with(cells), taken=stored_edits(own, run.record))


def _edited_cells(edited: OwnFile, table: Table, run: RunAtHand) -> list[CellDecision]:
    if table.named is not table.family:
        raise InputError(f"{edited.name} is the whole table", f'name its family, "{table.family.id}"')
    edit = changes_in(edited, table)
    if not edit.cells:
        raise InputError("; ".join([f"{edited.name} changes no cell", *edit.notes]), f"move it away, or {_HOW_TO_SET}")
    run.warnings += edit.notes
    return [table.setting(*cell) for cell in edit.cells]


def _open_cells(table: Table) -> list[CellDecision]:
    """There are none left if the same decision has been made before."""
    cells = table.open_cells_as_they_are()
    if not cells and table.named.status not in ("accepted", "pending"):
        raise InputError(f'"{table.named.id}" has no open cell, and no edit of yours', _HOW_TO_SET)
    return cells
