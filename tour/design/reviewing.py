"""Takes a design through the stages of a review, and sums them up.

The result says what the review did not cover. A reviewer that failed never counts as one that found nothing.
"""

from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path

from tour.checks import symbols
from tour.concurrency import gather_limited
from tour.design.actions import merge_into_actions
from tour.design.audit import audit_headings, audit_references
from tour.design.document import Design, linked_paths
from tour.design.review_report import Review
from tour.design.stages import AUDIT_CODE, COMPREHENSION, OPENING_STAGES, READINESS, STAGES, ZOOM_BACK_OUT, Stage
from tour.files.workspace import Workspace
from tour.llm.client import Client
from tour.llm.prompts import render
from tour.review.findings import Finding, Replies, ReviewFailure, ReviewReply, failures_in, numbered_findings
from tour.review.reviewer import Assignment, Panel
from tour.schema.text import distinct, some


@dataclass(frozen=True)
class ReviewSetup:
    """What every review in one run has in common."""

    client: Client
    files: Workspace
    root: Path
    request: str
    personas: dict[str, str]


@dataclass(frozen=True)
class _StageResult:
    replies: Replies
    findings: list[Finding]
    document_hash: str  # of the version that the stage read


class StagedReview:
    """One review in progress. `design` may be replaced by a later version between two stages."""

    def __init__(self, setup: ReviewSetup, key: str, design: Design, chosen: Collection[Stage] = STAGES) -> None:
        self.design = design
        self.stages = [stage for stage in STAGES if stage in chosen and stage.applies_to(design)]
        self._setup = setup
        self._key = key
        self._panel = Panel(setup.client, setup.files, setup.request, setup.personas)
        self._results: dict[Stage, _StageResult] = {}

    @property
    def failures(self) -> list[ReviewFailure]:
        """Those of all the stages so far."""
        failures = []
        for result in self._results.values():
            failures += failures_in(result.replies)
        return failures

    async def run_in_two_waves(self) -> None:
        """The document does not change between stages, so only the one that reads others' findings has to wait."""
        tracks = [self._run_opening_stages_then_zoom_back_out()]
        if READINESS in self.stages:
            tracks.append(self.run_stage(READINESS))
        await gather_limited(tracks, len(tracks))

    async def _run_opening_stages_then_zoom_back_out(self) -> None:
        opening = (self.run_stage(stage) for stage in self.stages if stage in OPENING_STAGES)
        await gather_limited(opening, len(OPENING_STAGES))
        if ZOOM_BACK_OUT in self.stages:
            await self.run_stage(ZOOM_BACK_OUT)

    async def run_stage(self, stage: Stage, *, again: bool = False) -> None:
        key = f"{self._key}/again" if again else self._key
        replies = await self._panel.review(key, stage.reviewers, self._assignment(stage))
        findings = _located_findings(stage, replies, self.design)
        self._results[stage] = _StageResult(replies, findings, self.design.entry.hash)

    def findings_of(self, stage: Stage) -> list[Finding]:
        """With their lines in the current version of the document."""
        result = self._results.get(stage)
        if result is None:
            return []
        if result.document_hash == self.design.entry.hash:
            return result.findings
        return [finding.located_in(self.design.text) for finding in result.findings]

    def _assignment(self, stage: Stage) -> Assignment:
        earlier_findings = []
        for opening_stage in OPENING_STAGES:
            earlier_findings += self.findings_of(opening_stage)
        part = stage.part if self.design.implementation_line else "all"
        brief = render("design/stage", code=stage.code, part=part, findings=earlier_findings)
        # The newcomer tests whether the document can be understood alone.
        reading = [] if stage is COMPREHENSION else self._linked_files()
        return Assignment(self.design.path, self.design.part(stage.part), reading, brief)

    def _linked_files(self) -> list[str]:
        files = []
        for target in linked_paths(self.design.path, self.design.text):
            path = self._panel.visible_files.find(target)
            if path and path != self.design.path:
                files.append(path)
        return distinct(files)

    async def conclude(self) -> Review:
        design = self.design
        audit = audit_references(design.path, design.text, design.placed_in(self._setup.files), self._setup.root)
        audit_reply = ReviewReply(findings=audit_headings(design.text) + audit.findings)
        findings = numbered_findings(AUDIT_CODE, {f"{AUDIT_CODE}.code": audit_reply}, design.text)
        for stage in STAGES:
            findings += self.findings_of(stage)
        visible_files = design.placed_in(self._panel.visible_files)
        actions = await merge_into_actions(self._setup.client, f"{self._key}/merge", visible_files, findings)

        replies = self._replies_in_order()
        failures = failures_in(replies)
        has_serious_finding = any(finding.serious for finding in findings)
        return Review(
            document=design.path,
            hash=design.entry.hash,
            request=self._setup.request,
            complete=not (failures or self._skipped_stages() or self._outdated_stages()),
            passed=bool(replies) and not failures and not has_serious_finding,
            findings=findings,
            actions=actions,
            not_run=[failure.reviewer for failure in failures],
            not_covered=self._gaps(failures, audit.not_checked),
            summaries={name: reply.summary for name, reply in replies.items() if isinstance(reply, ReviewReply)},
        )

    def _replies_in_order(self) -> Replies:
        """By stage and then by name, so that a report does not depend on which reviewer ended first."""
        replies = {}
        for stage in STAGES:
            if stage in self._results:
                for reviewer in sorted(stage.reviewers):
                    replies[reviewer] = self._results[stage].replies[reviewer]
        return replies

    def _skipped_stages(self) -> list[str]:
        applicable = [stage for stage in STAGES if stage.applies_to(self.design)]
        return [stage.code for stage in applicable if stage not in self._results]

    def _outdated_stages(self) -> list[str]:
        current_hash = self.design.entry.hash
        return [stage.code for stage, result in self._results.items() if result.document_hash != current_hash]

    def _gaps(self, failures: list[ReviewFailure], unchecked_names: set[str]) -> list[str]:
        skipped = self._skipped_stages()
        outdated = self._outdated_stages()
        unchecked_suffixes = {Path(path).suffix for path in self._setup.files.all() if symbols.is_unchecked(path)}

        gaps = [f"{failure}." for failure in failures]
        if not READINESS.applies_to(self.design):
            gaps.append("Stage 5 (IR) was skipped: the document has no implementation heading.")
        if skipped:
            gaps.append(f"Stages that were not chosen: {some(skipped)}.")
        if outdated:
            gaps.append(f"Stages that read an earlier version of the document: {some(outdated)}.")
        if not self._setup.request:
            gaps.append("No --request was given, so nobody could tell whether a requirement is left out.")
        if unchecked_suffixes:
            gaps.append(f"Symbols in {some(sorted(unchecked_suffixes))} files are not checked by code.")
        if unchecked_names:
            gaps.append(f"Not checked by code: {some(sorted(unchecked_names))}.")
        return gaps


def _located_findings(stage: Stage, replies: Replies, design: Design) -> list[Finding]:
    """A passage may stand in both parts, so a quote is first sought in the part that the stage read."""
    part = design.part(stage.part)
    if stage.part == "detailed" and design.implementation_line:
        part = "\n" * (design.implementation_line - 1) + part  # so that its lines keep their numbers
    findings = []
    for finding in numbered_findings(stage.code, replies, part):
        if finding.line:
            findings.append(finding)
        else:
            findings.append(finding.located_in(design.text))
    return findings
