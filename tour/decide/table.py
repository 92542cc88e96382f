"""The user's decisions about the cells of a table."""

from dataclasses import dataclass, field, replace
from functools import cached_property

from tour.decide.naming import find_name
from tour.engine.assembly import Assembly, TableRow
from tour.engine.decided_cells import lasting_key
from tour.engine.lots import LotState
from tour.engine.state import State
from tour.files.workspace import Library, Workspace
from tour.schema.attempt import Work
from tour.schema.decisions import CellDecision
from tour.schema.errors import InputError
from tour.schema.families import Column
from tour.tables.cells import Cell, Cells, cells_after, cells_of, store, summary_of
from tour.tables.row_checks import RowCheckCannotRun, row_faults
from tour.tables.values import DoesNotFit, typed


@dataclass
class Table:
    """`named` is the family, or one of its lots."""

    named: LotState
    state: State
    library: Library
    _versions: dict[str, list[Cells]] = field(default_factory=dict)  # by lot, read when first needed

    @property
    def family(self) -> LotState:
        return self.state.graph.families.get(self.named.owner, self.named)

    @cached_property
    def assembly(self) -> Assembly:
        return Assembly(self.family, self.state, self.library)

    @cached_property
    def rows(self) -> dict[str, TableRow]:
        """Those of `named`, by item."""
        lots = self.state.graph.lots_of([self.named.id])
        return {row.item.name: row for lot in lots for row in self.assembly.rows_of(lot)}

    def about(self, item: str, column: str) -> CellDecision:
        """The decision to send that cell back. Either name may be any unique part of it."""
        row = self.rows.get(item) or self.rows[find_name(item, self.rows, "item")]
        column = find_name(column, self.named.lot.columns, "column")
        cell = row.cells.get(column)
        if cell is None:
            raise InputError(f"{row.item.name} has not been filled in yet", "resume the run first")
        return CellDecision(
            item=row.item.name,
            item_key=lasting_key(row.item),
            column=column,
            old=cell.value,
            verifier=cell.verifier if cell.standing != "decided" else "",
            had_passed=cell.standing == "settled",
        )

    def setting(self, item: str, column: str, value: str) -> CellDecision:
        cell = self.about(item, column)
        try:
            return cell.model_copy(update={"new": typed(value, self.named.lot.columns[cell.column]).text})
        except DoesNotFit as misfit:
            raise InputError(f"{cell.item}, {cell.column}: {misfit}") from None

    def has_held(self, item: str, column: str, value: str) -> bool:
        """Whether any attempt or decision gave the cell this value."""
        lot = self.state.graph[self.rows[item].lot]
        if lot.id not in self._versions:
            works = [attempt.draft.work for attempt in lot.attempts if attempt.draft]
            self._versions[lot.id] = [cells_of(work, self.library.record) for work in works if work.table]
        earlier = [cells.get(item, {}).get(column) for cells in self._versions[lot.id]]
        question = self.named.lot.columns[column]
        return any(cell and _meaning(cell.value, question) == _meaning(value, question) for cell in earlier)

    def is_decided_already(self, decision: CellDecision) -> bool:
        cell = self.rows[decision.item].cells[decision.column]
        return cell.standing == "decided" and cell.value == decision.new

    def open_cells_as_they_are(self) -> list[CellDecision]:
        decisions = []
        for item, row in self.rows.items():
            for column, cell in row.cells.items():
                if cell.is_disputed or cell.standing == "unruled":
                    decisions.append(self.about(item, column).model_copy(update={"new": cell.value}))
        return decisions

    def works_with(self, decisions: list[CellDecision]) -> dict[str, Work]:
        """The cells of each lot that the decisions touch, with the user's among them."""
        by_lot: dict[str, list[CellDecision]] = {}
        for decision in decisions:
            by_lot.setdefault(self.rows[decision.item].lot, []).append(decision)
        return {id: self._work_with(own, self.state.graph[id]) for id, own in by_lot.items()}

    def _work_with(self, decisions: list[CellDecision], lot: LotState) -> Work:
        last = lot.last_version
        assert last and lot.lot.output
        record = self.library.record
        cells = cells_after(last, record)
        for decision in decisions:
            cells[decision.item][decision.column] = _as_decided(cells[decision.item][decision.column], decision)
        return Work(
            changes={lot.lot.output: store(cells, record)},
            fetched=last.work.fetched,
            looked_at=tuple(sorted({*last.work.looked_at, *lot.looked_at})),
            table=summary_of(cells),
        )

    async def failed_checks(self, decisions: list[CellDecision]) -> list[str]:
        """They are reported, and do not block."""
        rows: dict[str, dict[str, Cell]] = {}
        for decision in decisions:
            row = rows.setdefault(decision.item, dict(self.rows[decision.item].cells))
            row[decision.column] = _as_decided(row[decision.column], decision)
        notes = []
        for item, row in rows.items():
            lot = self.state.graph[self.rows[item].lot]
            assert lot.piece
            inherited = self.state.basis_of(lot).inputs.inherited
            inputs = Workspace(self.library, self.state.started.snapshot, inherited, lot.piece.overlay)
            try:
                notes += [f"{item}, as you decided it: {fault}" async for fault in row_faults(row, lot.lot, inputs)]
            except RowCheckCannotRun as cause:
                notes.append(f"{item}, as you decided it: {cause}")
        return notes


def _meaning(text: str, column: Column) -> object:
    try:
        value = typed(text, column)
    except DoesNotFit:
        return text.split()
    return value.text.split() if value.number is None else value.number


def _as_decided(cell: Cell, decision: CellDecision) -> Cell:
    """The quotes were given for the old value, so they stay only with that."""
    assert decision.new is not None
    passages = cell.passages if decision.new == cell.value else ()
    return replace(cell, value=decision.new, passages=passages, standing="decided", reason="", fix="", is_close=False)
