"""A verdict as the verifier sends it, and what code requires before it counts."""

from collections import Counter
from dataclasses import dataclass

from pydantic import StrictBool

from tour.llm.structured import FaultyReply
from tour.schema.attempt import MISSION, Evidence, MicroFix, Ruling, Verdict
from tour.schema.fields import Data
from tour.schema.task import Lot
from tour.schema.text import some
from tour.verify.evidence import EvidenceFinder, Quote


class RulingReply(Data):
    id: str
    evidence: list[Quote] = []
    reason: str = ""
    passed: StrictBool
    close: bool = False
    fix: str = ""

    def as_ruling(self, criterion: str, evidence: list[Evidence]) -> Ruling:
        return Ruling(self.id, criterion, self.passed, self.reason, self.fix, tuple(evidence), is_close=self.close)


class VerdictReply(Data):
    criteria: list[RulingReply]
    micro_fix: MicroFix | None = None


def required_ids(lot: Lot) -> list[str]:
    judged = [id for id, criterion in lot.numbered.items() if not criterion.check]
    return [*judged, MISSION]


@dataclass
class VerdictValidator:
    lot: Lot
    finder: EvidenceFinder

    def accept(self, reply: VerdictReply) -> Verdict:
        """Raises FaultyReply with every fault, so that the verifier can mend them all at once."""
        criteria = {id: str(criterion) for id, criterion in self.lot.numbered.items()}
        criteria[MISSION] = self.lot.mission
        faults = self._count_faults(reply)
        rulings = []
        for ruling in reply.criteria:
            if ruling.id in criteria:
                evidence, ruling_faults = self._examine(ruling)
                faults += [f"{ruling.id}: {fault}" for fault in ruling_faults]
                rulings.append(ruling.as_ruling(criteria[ruling.id], evidence))
            elif not ruling.passed:
                faults.append(f'"{ruling.id}" is no criterion; use {", ".join(criteria)}')
        if faults:
            raise FaultyReply(faults)
        return Verdict(rulings=tuple(rulings), micro_fix=reply.micro_fix)

    def _count_faults(self, reply: VerdictReply) -> list[str]:
        counts = Counter(ruling.id for ruling in reply.criteria)
        missing = [f'there is no ruling on "{id}"' for id in required_ids(self.lot) if id not in counts]
        repeated = [f'there are {number} rulings on "{id}"; give one' for id, number in counts.items() if number > 1]
        return missing + repeated

    def _examine(self, ruling: RulingReply) -> tuple[list[Evidence], list[str]]:
        """The evidence that code found, and the faults of the ruling."""
        evidence = []
        faults = []
        for quote in ruling.evidence:
            if not quote.file and not quote.quote:
                continue
            try:
                evidence.append(self.finder.locate(quote))
            except FaultyReply as faulty:
                faults += faulty.faults
        if not ruling.passed and not ruling.reason.strip():
            faults.append("a fail needs a reason")
        needs_support = ruling.passed and ruling.id in required_ids(self.lot)
        if needs_support and not faults and not self._supports_a_pass(ruling.id, evidence):
            faults.append(f"a pass must quote the deliverable ({some(list(self.finder.work.changes), 5)})")
        return evidence, faults

    def _supports_a_pass(self, id: str, evidence: list[Evidence]) -> bool:
        kinds = {piece.kind for piece in evidence}
        if "deliverable" in kinds or "removed" in kinds:
            return True
        if "tool" not in kinds:
            return False
        # The job as a whole is never an absence, so for it a tool's result stands in only where there is no text.
        return id != MISSION or not self.finder.deliverable_has_text()
