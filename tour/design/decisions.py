"""The author's decision on each finding, and the rules that code holds it to.

Every finding gets exactly one decision. One that is missing or breaks a rule becomes an escalation to the user.
"""

from typing import Literal, cast

from tour.checks.quotes import find_in_file
from tour.design.document import Design
from tour.design.stages import COMPREHENSION
from tour.files.workspace import Workspace
from tour.review.findings import SEVERITIES, Finding, severity_rank
from tour.schema.encoding import LINE_END
from tour.schema.fields import Data
from tour.verify.evidence import Quote

DecisionClass = Literal["propose_fix", "contest", "escalate", "decline"]
Choice = Literal["fix", "dismiss", "keep"]  # what the user makes of a decision
Choices = dict[str, Choice]  # by the finding's id
FindingStatus = Literal["open", "fixed", "settled"]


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


class FindingDecision(Data):
    """A finding, with the author's answer to it once code has checked that."""

    finding: Finding
    action: DecisionClass
    reason: str = ""
    evidence: list[Quote] = []
    old: str = ""  # the text that a fix replaces
    new: str = ""
    undoes: str = ""  # the earlier fix that the author says this one takes back
    rule: str = ""  # the rule that made it an escalation, or kept it open
    outcome: FindingStatus = "open"

    @property
    def proposes_fix(self) -> bool:
        return self.action == "propose_fix"

    @property
    def default_choice(self) -> Choice:
        """What --auto-accept does with it."""
        if self.proposes_fix:
            return "fix"
        if self.outcome == "open":
            return "keep"
        return "dismiss"

    @property
    def choices(self) -> list[Choice]:
        if self.proposes_fix:
            return ["fix", "dismiss", "keep"]
        return ["dismiss", "keep"]

    def with_outcome(self, outcome: FindingStatus) -> "FindingDecision":
        return self.model_copy(update={"outcome": outcome})


def checked_decisions(
    findings: list[Finding], replies: list[DecisionReply], design: Design, visible_files: Workspace
) -> list[FindingDecision]:
    """One for each finding: escalations first, and then by severity. `visible_files` are those that reviewers had."""
    decisions = [_decision_on(finding, replies, design, visible_files) for finding in findings]
    decisions.sort(key=lambda decision: (decision.action != "escalate", severity_rank(decision.finding.severity)))
    return decisions


def _decision_on(
    finding: Finding, replies: list[DecisionReply], design: Design, visible_files: Workspace
) -> FindingDecision:
    answers = [reply for reply in replies if reply.id == finding.id]
    if not answers:
        return FindingDecision(finding=finding, action="escalate", rule="The author gave no decisions on it.")
    if len(answers) > 1:
        return FindingDecision(
            finding=finding, action="escalate", rule=f"The author gave {len(answers)} decisions on it."
        )
    reply = answers[0]
    rule = _broken_rule(reply, finding, design, visible_files)
    if rule is not None:
        return FindingDecision(finding=finding, action="escalate", reason=reply.reason, rule=rule)
    return _accepted(reply, finding)


def _broken_rule(reply: DecisionReply, finding: Finding, design: Design, visible_files: Workspace) -> str | None:
    may_change_severity = reply.action == "contest" and reply.severity in SEVERITIES
    if _changes_severity(reply, finding) and not may_change_severity:
        return "Severity changes only through a contest."
    match reply.action:
        case "propose_fix":
            if not _is_exact_edit(reply, design):
                return "A fix needs an edit whose old text is in the document exactly once."
        case "contest":
            if finding.id.startswith(COMPREHENSION.code):
                return "A comprehension finding cannot be contested."
            if not _has_real_evidence(reply, design, visible_files):
                return "A contest needs a quote that code finds in something that the reviewer could read."
        case "decline":
            if finding.serious:
                return "Only a nit can be declined."
        case "escalate":
            pass
        case _:
            return f'"{reply.action}" is no class of decision.'
    return None


def _changes_severity(reply: DecisionReply, finding: Finding) -> bool:
    return reply.severity not in ("", finding.severity)


def _old_text(reply: DecisionReply) -> str:
    """With the line ends of `Design.text`."""
    return LINE_END.sub("\n", reply.old)


def _is_exact_edit(reply: DecisionReply, design: Design) -> bool:
    old = _old_text(reply)
    if not old or old == reply.new:
        return False
    return design.text.count(old) == 1


def _has_real_evidence(reply: DecisionReply, design: Design, visible_files: Workspace) -> bool:
    if not reply.evidence:
        return False
    for quote in reply.evidence:
        path = quote.file.removeprefix("./") or design.path
        passage = find_in_file(quote.quote, path, visible_files)
        if passage is None or not passage.substantial:
            return False
    return True


def _accepted(reply: DecisionReply, finding: Finding) -> FindingDecision:
    """The decision for a reply that breaks no rule."""
    outcome: FindingStatus = "open"
    if _changes_severity(reply, finding):
        finding = finding.model_copy(update={"severity": reply.severity})
    elif reply.action in ("contest", "decline"):
        outcome = "settled"
    return FindingDecision(
        finding=finding,
        action=cast(DecisionClass, reply.action),
        reason=reply.reason,
        evidence=reply.evidence,
        old=_old_text(reply),
        new=reply.new,
        undoes=reply.undoes,
        outcome=outcome,
    )
