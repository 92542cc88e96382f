"""The author's decision on each finding, and the rules that code holds it to."""

from difflib import SequenceMatcher
from typing import Literal

from tour.checks.quotes import find_in_file, normal
from tour.design.document import Design
from tour.design.reviewing import CO
from tour.files.workspace import Workspace
from tour.review.reviewer import SEVERITIES, Finding
from tour.schema.encoding import LINE_END
from tour.schema.fields import Data
from tour.schema.text import unique
from tour.verify.verdict import Quote

Action = Literal["propose_fix", "contest", "escalate", "decline"]
Choice = Literal["fix", "dismiss", "keep"]  # what becomes of the finding
CONTEXT = 30  # characters around an edit by which its undoing is recognised


class DecisionReply(Data):
    id: str
    action: str
    reason: str = ""
    evidence: list[Quote] = []
    old: str = ""
    new: str = ""
    severity: str = ""
    undoes: str = ""


class DecisionsReply(Data):
    decisions: list[DecisionReply]


class Item(Data):
    finding: Finding
    action: Action
    reason: str = ""
    evidence: list[Quote] = []
    old: str = ""
    new: str = ""
    undoes: str = ""
    rule: str = ""  # the rule that made it an escalation
    outcome: Literal["open", "fixed", "settled"] = "open"

    @property
    def usual(self) -> Choice:
        """What --auto-accept does with it."""
        return "fix" if self.action == "propose_fix" else "keep" if self.outcome == "open" else "dismiss"

    @property
    def choices(self) -> list[Choice]:
        return ["fix", "dismiss", "keep"] if self.action == "propose_fix" else ["dismiss", "keep"]


def items_for(
    findings: list[Finding], decisions: list[DecisionReply], design: Design, visible: Workspace
) -> list[Item]:
    """One for each finding, escalations first. `visible` is what the reviewers could read."""
    items = []
    for finding in findings:
        given = [decision for decision in decisions if decision.id == finding.id]
        if len(given) != 1:
            items.append(
                Item(finding=finding, action="escalate", rule=f"The author gave {len(given) or 'no'} decisions on it.")
            )
        elif rule := _broken_rule(given[0], finding, design, visible):
            items.append(Item(finding=finding, action="escalate", reason=given[0].reason, rule=rule))
        else:
            items.append(_accepted(given[0], finding))
    return sorted(items, key=lambda item: (item.action != "escalate", SEVERITIES.index(item.finding.severity)))


def _broken_rule(decision: DecisionReply, finding: Finding, design: Design, visible: Workspace) -> str:
    if decision.severity not in ("", finding.severity) and (
        decision.action != "contest" or decision.severity not in SEVERITIES
    ):
        return "Severity changes only through a contest."
    match decision.action:
        case "propose_fix":
            old = LINE_END.sub("\n", decision.old)
            exact = old and design.text.count(old) == 1 and old != decision.new
            return "" if exact else "A fix needs an edit whose old text is in the document exactly once."
        case "contest" if finding.id.startswith(CO.code):
            return "A comprehension finding cannot be contested."
        case "contest":
            checked = decision.evidence and all(_is_found(quote, design, visible) for quote in decision.evidence)
            return (
                "" if checked else "A contest needs a quote that code finds in something that the reviewer could read."
            )
        case "decline":
            return "Only a nit can be declined." if finding.serious else ""
    return "" if decision.action == "escalate" else f'"{decision.action}" is no class of decision.'


def _is_found(quote: Quote, design: Design, visible: Workspace) -> bool:
    found = find_in_file(quote.quote, quote.file.removeprefix("./") or design.path, visible)
    return bool(found and found.substantial)


def _accepted(decision: DecisionReply, finding: Finding) -> Item:
    regraded = decision.severity not in ("", finding.severity)
    settled = decision.action in ("contest", "decline") and not regraded
    fields = decision.model_dump(exclude={"id", "severity"}) | {"old": LINE_END.sub("\n", decision.old)}
    fields |= {"finding": finding.model_copy(update={"severity": decision.severity or finding.severity})}
    return Item.model_validate(fields | {"outcome": "settled" if settled else "open"})


def is_same(one: Finding, other: Finding) -> bool:
    """A new reviewer words things anew, so a like title on the same passage counts too."""
    likeness = SequenceMatcher(None, normal(one.title).lower(), normal(other.title).lower()).ratio()
    return likeness == 1 or (likeness > 0.6 and normal(one.quote) == normal(other.quote))


def is_settled(finding: Finding, settled: list[Finding]) -> bool:
    """Unless it comes back graver than it was."""
    return any(
        is_same(finding, old) for old in settled if SEVERITIES.index(finding.severity) >= SEVERITIES.index(old.severity)
    )


def still_open(items: list[Item], findings: list[Finding], text: str) -> list[Item]:
    """An open blocker or major stays so while its passage stands, even if no reviewer repeats it."""
    carried, taken = [], set[str]()
    for item in items:
        finding = item.finding.located_in(text)
        stands = bool(finding.line) == bool(item.finding.line) and not any(is_same(finding, each) for each in findings)
        if stands:
            renamed = finding.model_copy(update={"id": unique(finding.id.partition("-earlier")[0] + "-earlier", taken)})
            carried.append(Item(finding=renamed, action="escalate", reason=item.reason, rule="It is still open."))
    return carried


def passage_around(item: Item, text: str) -> str:
    at = text.index(item.old)
    return text[max(at - CONTEXT, 0) : at + len(item.old) + CONTEXT]


def undoes(item: Item, text: str, earlier: list[tuple[Item, str]]) -> bool:
    """Whether a proposed fix takes back an earlier one. Each of those comes with the passage that it replaced."""
    after = text.replace(item.old, item.new, 1)
    return item.action == "propose_fix" and any(
        item.undoes or (item.old, item.new) == (old.new, old.old) or (passage in after and passage not in text)
        for old, passage in earlier
    )
