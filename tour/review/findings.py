"""What a reviewer gives back: findings, or a failure.

A finding's id and lines come from code, never from the model.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

from tour.checks.quotes import find_in_text
from tour.schema.fields import Data

Severity = Literal["blocker", "major", "nit"]
SEVERITIES: list[Severity] = ["blocker", "major", "nit"]


def severity_rank(severity: Severity) -> int:
    """A key that sorts the gravest first."""
    return SEVERITIES.index(severity)


class FindingReply(Data):
    severity: Severity
    title: str
    quote: str = ""
    reason: str = ""
    fix: str = ""


class ReviewReply(Data):
    summary: str = ""
    findings: list[FindingReply]


@dataclass(frozen=True)
class ReviewFailure:
    """A reviewer gave no usable reply, so nothing is known of what it would find."""

    reviewer: str
    reason: str

    def __str__(self) -> str:
        return f"{self.reviewer} was not run: {self.reason}"


Replies = Mapping[str, ReviewReply | ReviewFailure]  # by the reviewer's name


class Finding(FindingReply):
    id: str
    by: str  # the reviewer's name, like CR.critic
    line: int | None = None  # None if the quote is not in the document
    last_line: int | None = None

    @property
    def serious(self) -> bool:
        return self.severity != "nit"

    def located_in(self, document: str) -> "Finding":
        passage = find_in_text(self.quote, document)
        if passage is None:
            return self.model_copy(update={"line": None, "last_line": None})
        return self.model_copy(update={"line": passage.line, "last_line": passage.last_line})

    def __str__(self) -> str:
        text = f"{self.id} ({self.severity}): {self.title}."
        if self.quote:
            text += f' On "{self.quote}":'
        text += f" {self.reason}"
        if self.fix:
            text += f" Fix: {self.fix}"
        return text


def numbered_findings(prefix: str, replies: Replies, document: str) -> list[Finding]:
    """The findings of all the replies, with ids like CR-1, each located in the document."""
    findings: list[Finding] = []
    for reviewer, reply in replies.items():
        if isinstance(reply, ReviewFailure):
            continue
        for reported in reply.findings:
            finding = Finding(**reported.model_dump(), id=f"{prefix}-{len(findings) + 1}", by=reviewer)
            findings.append(finding.located_in(document))
    return findings


def failures_in(replies: Replies) -> list[ReviewFailure]:
    return [reply for reply in replies.values() if isinstance(reply, ReviewFailure)]
