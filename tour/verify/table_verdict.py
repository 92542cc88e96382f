"""A verdict on a table's cells as the verifier sends it, and what code requires before it counts."""

from collections import Counter
from dataclasses import dataclass

from tour.llm.structured import FaultyReply
from tour.schema.attempt import Dispute, Evidence
from tour.schema.fields import Data
from tour.tables.items import Item, QuoteNotFound
from tour.tables.names import Names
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


class TableVerdictReply(Data):
    rows: list[RowRulingReply]


@dataclass
class TableVerdictValidator:
    items: dict[str, Item]
    asked: dict[str, list[str]]  # the columns to rule on, by item
    finder: EvidenceFinder

    def accept(self, reply: TableVerdictReply) -> tuple[Dispute, ...]:
        """Gives the disputed cells; every other one that was asked about has passed. Raises FaultyReply."""
        item_names = Names(self.items)
        rulings: Counter[tuple[str, str | None]] = Counter()
        disputes = []
        faults = []
        for row in reply.rows:
            item = item_names.meant_by(row.item)
            if item is None or item not in self.asked:
                continue
            columns = Names(self.asked[item])
            rulings.update((item, column) for column in set(map(columns.meant_by, row.passed)))
            for disputed in row.disputed:
                column = columns.meant_by(disputed.column)
                if column is None:
                    continue
                rulings[item, column] += 1
                try:
                    disputes.append(self._dispute(self.items[item], column, disputed))
                except FaultyReply as faulty:
                    faults += [f"{item}, {column}: {fault}" for fault in faulty.faults]
        faults += self._count_faults(rulings)
        if faults:
            raise FaultyReply(faults)
        return tuple(disputes)

    def _count_faults(self, rulings: Counter[tuple[str, str | None]]) -> list[str]:
        faults = []
        for item, columns in self.asked.items():
            missing = [column for column in columns if not rulings[item, column]]
            repeated = [column for column in columns if rulings[item, column] > 1]
            if missing:
                faults.append(f"{item}: there is no ruling on {', '.join(missing)}")
            if repeated:
                faults.append(f"{item}: there is more than one ruling on {', '.join(repeated)}")
        return faults

    def _dispute(self, item: Item, column: str, disputed: DisputeReply) -> Dispute:
        if not disputed.reason.strip():
            raise FaultyReply(["a dispute needs a reason"])
        evidence = [self._locate(quote, item) for quote in disputed.evidence if quote.quote.strip()]
        return Dispute(item.name, column, disputed.reason, disputed.fix, tuple(evidence))

    def _locate(self, quote: Quote, item: Item) -> Evidence:
        """In the item itself, unless the quote names another of the lot's files."""
        if quote.file not in ("", item.name, item.piece.file):
            return self.finder.locate(quote)
        try:
            passage = item.locate(quote.quote)
        except QuoteNotFound as missing:
            raise FaultyReply([str(missing)]) from None
        return Evidence(
            item.name, quote.quote, "source" if passage.is_checked else "unchecked", place=item.place_of(passage)
        )
