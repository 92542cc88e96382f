"""A verdict on a table's cells as the verifier sends it, and what code requires before it counts."""

from collections import Counter
from dataclasses import replace

from tour.llm.structured import FaultyReply
from tour.schema.attempt import CellName, Dispute, Evidence
from tour.schema.fields import Data
from tour.tables.cells import Cell
from tour.tables.items import Item, QuoteNotFound
from tour.tables.names import Names
from tour.tables.showing import item_list
from tour.verify.evidence import EvidenceFinder, Quote


class DisputeReply(Data):
    column: str
    reason: str = ""
    fix: str = ""
    evidence: list[Quote] = []


class RowRulingReply(Data):
    item: str
    passed: list[str] = []
    disputed: list[DisputeReply] = []
    close: list[str] = []


class TableVerdictReply(Data):
    rows: list[RowRulingReply]


class CellRulings:
    """Gathers rulings over the replies of one conversation. An item's counts only if it is whole and valid."""

    def __init__(self, rows: list[tuple[Item, dict[str, Cell]]], finder: EvidenceFinder) -> None:
        self.ruled: list[str] = []
        self.disputes: list[Dispute] = []
        self.close_passes: list[CellName] = []
        self.unruled = {item.name: item for item, _ in rows}
        self._asked = {item.name: _awaiting(row) for item, row in rows}
        self._finder = finder

    def take(self, reply: TableVerdictReply) -> None:
        """Raises FaultyReply while any item has no valid ruling."""
        names = Names(self.unruled)
        rows: dict[str | None, list[RowRulingReply]] = {}
        for row in reply.rows:
            rows.setdefault(names.meant_by(row.item), []).append(row)
        faults = []
        for name, item in list(self.unruled.items()):
            try:
                disputes = self._disputes_about(item, rows.get(name, []))
            except FaultyReply as faulty:
                faults += faulty.faults
            else:
                self._keep(name, disputes, rows.get(name, []))
        if faults:
            raise FaultyReply(faults)

    def reminder(self) -> str:
        notes = {name: f"Rule on: {', '.join(self._asked[name])}" for name in self.unruled}
        return f"It need hold only these items:\n\n{item_list(list(self.unruled.values()), notes, with_rows=False)}"

    def _keep(self, item: str, disputes: list[Dispute], rows: list[RowRulingReply]) -> None:
        columns = Names(self._asked[item])
        close = {columns.meant_by(column) for row in rows for column in row.close}
        close_and_passed = close - {dispute.column for dispute in disputes}
        self.disputes += [replace(dispute, is_close=dispute.column in close) for dispute in disputes]
        self.close_passes += [(item, column) for column in self._asked[item] if column in close_and_passed]
        self.ruled.append(item)
        del self.unruled[item]

    def _disputes_about(self, item: Item, rows: list[RowRulingReply]) -> list[Dispute]:
        """Every other cell that was asked about has passed. Raises FaultyReply."""
        columns = Names(self._asked[item.name])
        rulings: Counter[str | None] = Counter()
        disputes = []
        faults = []
        for row in rows:
            rulings.update(set(map(columns.meant_by, row.passed)))
            for disputed in row.disputed:
                column = columns.meant_by(disputed.column)
                if column is None:
                    continue
                rulings[column] += 1
                try:
                    disputes.append(self._dispute(item, column, disputed))
                except FaultyReply as faulty:
                    faults += [f"{item.name}, {column}: {fault}" for fault in faulty.faults]
        faults += self._count_faults(item.name, rulings)
        if faults:
            raise FaultyReply(faults)
        return disputes

    def _count_faults(self, item: str, rulings: Counter[str | None]) -> list[str]:
        missing = [column for column in self._asked[item] if not rulings[column]]
        repeated = [column for column in self._asked[item] if rulings[column] > 1]
        faults = []
        if missing:
            faults.append(f"{item}: there is no ruling on {', '.join(missing)}")
        if repeated:
            faults.append(f"{item}: there is more than one ruling on {', '.join(repeated)}")
        return faults

    def _dispute(self, item: Item, column: str, disputed: DisputeReply) -> Dispute:
        if not disputed.reason.strip():
            raise FaultyReply(["a dispute needs a reason"])
        evidence = [self._locate(quote, item) for quote in disputed.evidence if quote.quote.strip()]
        rung = self._asked[item.name][column].rung
        return Dispute(item.name, column, disputed.reason, disputed.fix, tuple(evidence), rung=rung)

    def _locate(self, quote: Quote, item: Item) -> Evidence:
        """In the item itself, unless the quote names another of the lot's files."""
        if quote.file not in ("", item.name, item.piece.file):
            return self._finder.locate(quote)
        try:
            passage = item.locate(quote.quote)
        except QuoteNotFound as missing:
            raise FaultyReply([str(missing)]) from None
        return Evidence(
            item.name, quote.quote, "source" if passage.is_checked else "unchecked", place=item.place_of(passage)
        )


def _awaiting(row: dict[str, Cell]) -> dict[str, Cell]:
    return {column: cell for column, cell in row.items() if cell.awaits_verifier}
