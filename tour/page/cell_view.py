"""One cell, with all that a person needs to decide on it."""

from dataclasses import dataclass

from tour.checks.quotes import find_in_text
from tour.engine.assembly import TableRow
from tour.engine.decisions import DecisionRecord
from tour.engine.lots import LotState
from tour.engine.state import State
from tour.files.workspace import Library
from tour.page.sources import FAR, SourcePanel, source_of_evidence, source_of_item, view_of
from tour.report.excerpts import QuoteInContext, in_context
from tour.schema.decisions import CellDecision
from tour.schema.families import Column
from tour.tables.cells import Cell
from tour.tables.items import RowItem


@dataclass
class CellDetail:
    row: TableRow
    column: str
    state: State
    library: Library

    @property
    def lot(self) -> LotState:
        return self.state.graph[self.row.lot]

    @property
    def definition(self) -> Column:
        return self.lot.lot.columns[self.column]

    @property
    def cell(self) -> Cell | None:
        return self.row.cells.get(self.column)

    @property
    def own_values(self) -> dict[str, QuoteInContext]:
        """An item that is a row is its own source, so it is shown whole with the quotes marked."""
        values = {}
        passages = self.cell.passages if self.cell else ()
        for number, (name, value) in enumerate(self.row.item.own_values.items(), 1):
            values[name] = QuoteInContext(value.text, "", "")
            for passage in passages:
                match = find_in_text(passage.quote, value.text)
                if match and passage.line in (0, number):
                    values[name] = in_context(passage.quote, value.text, match, FAR)
        return values

    @property
    def passages(self) -> list[SourcePanel]:
        """For a cell that has none, the start of its item."""
        if isinstance(self.row.item, RowItem):
            return []
        quoted = self.cell.passages if self.cell else ()
        views = []
        for passage in quoted or [None]:
            source = source_of_item(self.row.item, passage, self.lot, self.state, self.library)
            if source:
                views.append(view_of(source, self.library))
        return views

    @property
    def objections(self) -> list[SourcePanel]:
        """What the verifier quoted against it."""
        disputes = self.lot.outcome.disputes if self.lot.outcome else ()
        views = []
        for dispute in disputes:
            if (dispute.item, dispute.column) == (self.row.item.name, self.column):
                sources = [source_of_evidence(found, self.lot, self.state, self.library) for found in dispute.evidence]
                views += [view_of(source, self.library) for source in sources]
        return views

    @property
    def history(self) -> list[tuple[DecisionRecord, CellDecision]]:
        history = []
        for record in self.state.decisions.records:
            for cell in record.decision.cells:
                if record.decision.lot in (self.lot.id, self.lot.owner) and self._is_about(cell):
                    history.append((record, cell))
        return history

    def _is_about(self, cell: CellDecision) -> bool:
        return (cell.item, cell.column) == (self.row.item.name, self.column)
