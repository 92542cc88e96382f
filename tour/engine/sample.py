"""What the state knows of a family's sample: its order, and the verifier's first word on each item that was drawn."""

from dataclasses import dataclass, field

from tour.schema.attempt import Verdict
from tour.schema.samples import Finding, SampleResult
from tour.schema.task import Lot


@dataclass(slots=True)
class Sample:
    order: list[str] = field(default_factory=list)
    draws: int = 0  # how often items have joined the order
    called: set[str] = field(default_factory=set)  # the items that go to the verifier though the screen passed them
    findings: dict[str, Finding] = field(default_factory=dict)
    result: SampleResult | None = None  # once it is closed, and until a member takes another step

    def on_drawn(self, order: list[str], known: dict[str, Finding]) -> None:
        self.order = order
        self.draws += 1
        self.findings.update(known)
        self.called.update(known)

    def on_verdict(self, findings: dict[str, Finding]) -> None:
        """The bound is on the items as they were when drawn, so mending one does not undo its finding."""
        for item in self.called.intersection(findings):
            if self.findings.get(item, "passed") == "passed":
                self.findings[item] = findings[item]

    def forget_passes(self, items: list[str]) -> None:
        """These items are new work under an old name. Each keeps its place in the order, and any rejection."""
        for item in items:
            if self.findings.get(item, "passed") == "passed":
                self.called.discard(item)
                self.findings.pop(item, None)


def clear_passes(screening: Verdict, lot: Lot) -> set[str]:
    """The items that the screen passed without a doubt. A close call is for the verifier."""
    if any(ruling.is_close for ruling in screening.rulings):
        return set()
    passed = {item for item, finding in findings_of(screening, lot).items() if finding == "passed"}
    return passed - {item for item, _ in screening.close_passes}


def findings_of(verdict: Verdict, lot: Lot) -> dict[str, Finding]:
    """What a verdict says of each item. A lot that is no table is one item, named by its id."""
    if not lot.columns:
        if verdict.fault:
            return {lot.id: "missing"}
        return {lot.id: "passed" if verdict.passed else "rejected"}
    findings: dict[str, Finding] = dict.fromkeys(verdict.missed, "missing")
    findings.update(dict.fromkeys(verdict.ruled, "passed"))
    findings.update(dict.fromkeys((dispute.item for dispute in verdict.disputes), "rejected"))
    return findings
