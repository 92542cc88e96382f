"""What code finds in a document without a model: missing headings, dead links, and names that do not exist."""

import re
from dataclasses import dataclass
from pathlib import Path

from tour.checks import markdown
from tour.checks.mechanical.links import is_dead
from tour.design.claims import Claim
from tour.design.references import MissingName, ReferenceChecker, UncheckedName, is_path
from tour.files.workspace import Workspace
from tour.review.findings import FindingReply, Severity

# Each section of a design, with the words by which its heading is recognised.
EXPECTED_HEADINGS = {
    "Overview": "overview|summary|problem|introduction",
    "Goals and Non-Goals": "goal",
    "User Journeys": "journey|stories|use case|scenario",
    "Technical Plan": "technical|architecture|design|proposal",
    "Alternatives": "alternative",
    "Risks and Mitigations": "risk",
}


@dataclass(frozen=True)
class ReferenceAudit:
    findings: list[FindingReply]
    not_checked: set[str]  # each name that code could not check, and why


def audit_headings(text: str) -> list[FindingReply]:
    """One finding for all the sections that a design lacks, or none."""
    titles = "\n".join(heading.title for heading in markdown.headings(text))
    missing = []
    for section, words in EXPECTED_HEADINGS.items():
        if not re.search(words, titles, re.IGNORECASE):
            missing.append(section)
    if not missing:
        return []
    finding = FindingReply(
        severity="nit",
        title=f"Missing headings: {', '.join(missing)}",
        quote=next((line for line in text.split("\n") if line.strip()), ""),
        reason="Readers of a design look for these sections.",
    )
    return [finding]


def audit_references(path: str, text: str, files: Workspace, root: Path, *, all_exist: bool = False) -> ReferenceAudit:
    """Check the links, paths and symbols of the document at `path`.

    `all_exist` says that it describes the code as it is, and proposes nothing.
    """
    lines = text.split("\n")
    claims = [(span, Claim.about(span, lines)) for span in markdown.code_spans(text)]
    new_names = set() if all_exist else _new_names(claims)
    checker = ReferenceChecker(path, files, root, new_names, all_exist)

    findings = []
    for link, line in _first_line_of_each_link(text).items():
        if _is_dead_link(link, checker):
            findings.append(_finding("major", f"Dead link: {link}", lines[line - 1], "It leads to no file or heading."))

    missing: dict[str, FindingReply] = {}
    not_checked = set()
    for span, claim in claims:
        if span.text in missing and missing[span.text].severity == "major":
            continue
        match checker.check(span.text, claim):
            case MissingName(severity, reason):
                if span.text not in missing or severity == "major":  # a later sentence may claim more
                    title = f"{span.text} does not exist"
                    missing[span.text] = _finding(severity, title, lines[span.line - 1], reason)
            case UncheckedName(file):
                not_checked.add(f"{span.text} ({file} is in a language that is not checked, or does not parse)")
    return ReferenceAudit([*findings, *missing.values()], not_checked)


def _new_names(claims: list[tuple[markdown.Span, Claim]]) -> set[str]:
    """What is to be created, in full and by its last part: `Store.cancel()` may be called `cancel` further on."""
    names = set()
    for span, claim in claims:
        if claim.is_to_be_created(is_file=is_path(span.text)):
            without_arguments = span.text.partition("(")[0]
            last_part = re.split(r"[./:]", without_arguments)[-1]
            names.update([span.text, last_part])
    return names


def _first_line_of_each_link(text: str) -> dict[str, int]:
    return {link.text: link.line for link in reversed(markdown.links(text))}


def _is_dead_link(link: str, checker: ReferenceChecker) -> bool:
    local_target = markdown.local_target(link, checker.document)
    if local_target is None:
        return False
    target, _anchor = local_target
    if target in checker.new_names:
        return False
    if not checker.files.entry(target) and (checker.is_on_disk(target) or checker.is_ignored(target)):
        return False
    return is_dead(link, checker.document, checker.files)


def _finding(severity: Severity, title: str, line: str, reason: str) -> FindingReply:
    fix = "Correct it, or say that it is to be created."
    return FindingReply(severity=severity, title=title, quote=line.strip(), reason=reason, fix=fix)
