"""Carries cells over from the run that --reuse names, so that a new column or item pays only for its own cells.

An item is known by its content, not by its number, so a row that has moved keeps its cells.
"""

from dataclasses import dataclass, replace
from functools import cache, lru_cache

from tour.engine import basis
from tour.engine.decided_cells import lasting_key
from tour.engine.decision_history import DecidedCells, decided_cells_of
from tour.engine.lots import LotState
from tour.engine.reuse import EarlierRun
from tour.engine.state import State
from tour.files.workspace import Library, Workspace
from tour.schema.attempt import Work
from tour.schema.decisions import DatedDecision
from tour.schema.task import Lot
from tour.tables import cells as table_cells
from tour.tables.cells import Cell, Cells
from tour.tables.items import Item, RowItem, items_of


@dataclass(frozen=True, slots=True)
class _EarlierItem:
    lot: LotState
    name: str


@dataclass(frozen=True)
class Carried:
    work: Work  # the cells that hold, as a worker would have left them
    is_whole: bool  # no cell is left to ask for
    decisions: tuple[DatedDecision, ...]  # by which the user set some of them


class CellCarrier:
    def __init__(self, earlier: EarlierRun, state: State, library: Library) -> None:
        self._earlier = earlier
        self._state = state
        self._library = library
        self._earlier_library = Library(earlier.record)
        self._items_by_family: dict[str, dict[str, list[_EarlierItem]]] = {}
        self._cells_of = lru_cache(maxsize=16)(self._load_cells)
        self._decided_cells_of = cache(self._load_decided_cells)

    def carry(self, lot: LotState) -> Carried | None:
        now = self._state.basis_of(lot)
        cells: Cells = {}
        decisions: list[DatedDecision] = []
        sources: dict[LotState, bool] = {}  # whether each earlier lot's cells hold for this one
        for item in _items(now, self._library):
            source = self._earlier_item(item, lot.owner)
            if source is None:
                continue
            if source.lot not in sources:
                sources[source.lot] = self._holds(source.lot, now)
            if sources[source.lot]:
                cells[item.name] = self._row(source, lot)
                decisions += self._decisions_about(source, item, cells[item.name])
        if not any(cells.values()):
            return None

        holding = [source for source, holds in sources.items() if holds]
        fetched = {}
        for earlier_lot in holding:
            assert earlier_lot.last_work
            fetched.update(earlier_lot.last_work.fetched)
        self._earlier.copy_files(Work(fetched=fetched).hashes, self._library.record)
        assert lot.lot.output
        work = Work(
            changes={lot.lot.output: table_cells.store(cells, self._library.record)},
            fetched=fetched,
            looked_at=tuple(sorted(set().union(*map(_all_looked_at, holding)))),
        )
        filled = [cell for _, _, cell in table_cells.each_cell(cells) if cell.standing != "disputed"]
        return Carried(work, is_whole=len(filled) == lot.items * len(lot.lot.columns), decisions=tuple(decisions))

    def _decisions_about(self, source: _EarlierItem, item: Item, row: dict[str, Cell]) -> list[DatedDecision]:
        """One for each cell that the user set, under the name that its item has now."""
        decisions = []
        earlier_key = item.key if isinstance(item, RowItem) else source.name
        known = self._decided_cells_of(source.lot.owner)
        for column, cell in row.items():
            if cell.standing != "decided" or (earlier_key, column, cell.value) not in known:
                continue
            dated, decided = known[earlier_key, column, cell.value]
            renamed = decided.model_copy(update={"item": item.name, "item_key": lasting_key(item)})
            decision = dated.decision.model_copy(update={"cells": (renamed,)})
            decisions.append(dated.model_copy(update={"decision": decision}))
        return decisions

    def earlier_names(self, lot: LotState) -> dict[str, str]:
        """The name that each of its items had in the earlier run."""
        names = {}
        for item in _items(self._state.basis_of(lot), self._library):
            source = self._earlier_item(item, lot.owner)
            if source:
                names[item.name] = source.name
        return names

    def _earlier_item(self, item: Item, family: str) -> _EarlierItem | None:
        """Of two rows that read the same, the one that had this number."""
        if family not in self._items_by_family:
            self._items_by_family[family] = self._index(family)
        alike = self._items_by_family[family].get(item.key)
        if not alike:
            return None
        return next((earlier for earlier in alike if earlier.name == item.name), alike[0])

    def _index(self, family_id: str) -> dict[str, list[_EarlierItem]]:
        graph = self._earlier.state.graph
        index: dict[str, list[_EarlierItem]] = {}
        family = graph.families.get(family_id)
        for member in map(graph.__getitem__, family.members if family else ()):
            if member.lot.columns and member.last_work:
                for item in _items(_basis_of_cells(member), self._earlier_library):
                    index.setdefault(item.key, []).append(_EarlierItem(member, item.name))
        return index

    def _holds(self, source: LotState, now: basis.Basis) -> bool:
        return basis.cells_hold(_all_looked_at(source), _basis_of_cells(source), now, self._earlier.changed_materials)

    def _load_cells(self, source: LotState) -> Cells:
        attempt = next(attempt for attempt in reversed(source.attempts) if attempt.draft)
        if attempt.outcome:
            return table_cells.cells_after(attempt.outcome, self._earlier.record)
        return table_cells.cells_of(attempt.version(fixed=False).work, self._earlier.record)

    def _load_decided_cells(self, family: str) -> DecidedCells:
        return decided_cells_of(self._earlier.state.graph[family], self._earlier.state)

    def _row(self, source: _EarlierItem, lot: LotState) -> dict[str, Cell]:
        old_lot = _basis_of_cells(source.lot).lot
        row = {}
        for name, cell in self._cells_of(source.lot).get(source.name, {}).items():
            if old_lot.columns[name] != lot.lot.columns.get(name):
                continue
            cell = replace(cell, rung=1)  # this run has a ladder of its own
            if self._is_ruling_stale(cell, old_lot, lot.lot):
                row[name] = Cell(cell.value, cell.passages, tier=cell.tier)
            elif cell.is_disputed and source.lot.status == "accepted":
                row[name] = replace(cell, standing="tolerated")
            elif cell.was_rejected or not cell.is_disputed:
                row[name] = cell
        return row

    def _is_ruling_stale(self, cell: Cell, old_lot: Lot, new_lot: Lot) -> bool:
        if cell.standing == "decided":
            return False
        if old_lot.judged != new_lot.judged:
            return bool(cell.verifier) or cell.standing == "screened"
        if not cell.verifier:
            return False
        verifier = self._state.grid.verifier_of(cell.tier).name_and_effort
        return cell.verifier != verifier or basis.reads_more(old_lot, new_lot)


def _basis_of_cells(lot: LotState) -> basis.Basis:
    return next(attempt.basis for attempt in reversed(lot.attempts) if attempt.draft)


def _items(of: basis.Basis, library: Library) -> list[Item]:
    assert of.piece
    return items_of(of.piece, Workspace(library, of.snapshot, of.inputs.inherited, of.piece.overlay))


def _all_looked_at(lot: LotState) -> set[str]:
    """Its cells were filled in and settled over several attempts."""
    looked_at: set[str] = set()
    for version in (attempt.draft for attempt in lot.attempts if attempt.draft):
        looked_at.update(version.work.looked_at)
        if version.verdict:
            looked_at.update(version.verdict.result.looked_at)
    return looked_at
