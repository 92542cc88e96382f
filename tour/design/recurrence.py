"""Recognises a finding from one round in the next, whose reviewers remember nothing.

A settled finding stays settled, and an open one stays open, whatever the new reviewers happen to report.
"""

from difflib import SequenceMatcher

from tour.design.decisions import FindingDecision
from tour.documents.passages.exact import normal_form
from tour.review.findings import Finding, severity_rank
from tour.schema.text import unique

_MIN_TITLE_SIMILARITY = 0.6
_CARRIED_SUFFIX = "-earlier"


def is_same_finding(one: Finding, other: Finding) -> bool:
    """A new reviewer words things anew, so a similar title on the same passage counts too."""
    title = normal_form(one.title).lower()
    other_title = normal_form(other.title).lower()
    if title == other_title:
        return True
    if normal_form(one.quote) != normal_form(other.quote):
        return False
    return SequenceMatcher(None, title, other_title).ratio() > _MIN_TITLE_SIMILARITY


def is_settled(finding: Finding, settled: list[Finding]) -> bool:
    """A finding that comes back graver than it was has to be decided again."""
    for earlier in settled:
        is_graver = severity_rank(finding.severity) < severity_rank(earlier.severity)
        if not is_graver and is_same_finding(finding, earlier):
            return True
    return False


def carried_over(
    open_decisions: list[FindingDecision], new_findings: list[Finding], text: str
) -> list[FindingDecision]:
    """An escalation for each open finding that no reviewer repeated, as long as its passage stands in `text`."""
    carried = []
    taken_ids: set[str] = set()
    for decision in open_decisions:
        finding = decision.finding.located_in(text)
        was_located = decision.finding.line is not None
        is_located = finding.line is not None
        if was_located != is_located:
            continue
        if any(is_same_finding(finding, new_finding) for new_finding in new_findings):
            continue
        original_id = finding.id.partition(_CARRIED_SUFFIX)[0]
        renamed = finding.model_copy(update={"id": unique(original_id + _CARRIED_SUFFIX, taken_ids)})
        carried.append(
            FindingDecision(finding=renamed, action="escalate", reason=decision.reason, rule="It is still open.")
        )
    return carried
