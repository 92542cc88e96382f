"""The resolution of a design's findings, over one round or several.

In a round the author decides on each finding, the user chooses, and the chosen fixes are applied. The reports are
written after the first and the last of these steps, so they are current whenever the run pauses.
"""

import json
from dataclasses import dataclass, field
from pathlib import Path

from tour.design.choosing import Chooser
from tour.design.decisions import Choices, DecisionReply, DecisionsReply, FindingDecision, checked_decisions
from tour.design.editing import DesignEditor
from tour.design.output import write_report
from tour.design.recurrence import carried_over, is_settled
from tour.design.review_report import Review
from tour.files.apply import replace_file
from tour.files.workspace import Workspace
from tour.llm.client import Client
from tour.llm.conversation import Conversation
from tour.llm.faults import Unfinished
from tour.llm.prompts import fixed, render, text_block
from tour.llm.structured import as_it_is, ask_for, schema_of
from tour.llm.toolbox import Toolbox
from tour.review.blinding import blinded
from tour.review.findings import Finding
from tour.schema.events import Account, Concluded
from tour.schema.text import count

REPORT = "goldfish_review_report.md"
_TRIES = 2


@dataclass
class Resolution:
    client: Client
    files: Workspace
    run_folder: Path
    chooser: Chooser
    editor: DesignEditor
    other_reports: list[str] = field(default_factory=list)  # to be named at the end, beside its own
    history: dict[int, list[FindingDecision]] = field(default_factory=dict)  # by the round's number

    @property
    def settled_findings(self) -> list[Finding]:
        findings = []
        for decisions in self.history.values():
            findings += [decision.finding for decision in decisions if decision.outcome == "settled"]
        return findings

    @property
    def open_decisions(self) -> list[FindingDecision]:
        """Those on the blockers and majors that the last round left open."""
        if not self.history:
            return []
        last_round = self.history[max(self.history)]
        return [decision for decision in last_round if decision.outcome == "open" and decision.finding.serious]

    def tally(self, last_review: Review) -> str:
        open_count = len(self.open_decisions)
        serious = "blocker or major" if open_count == 1 else "blockers or majors"
        parts = [
            f"{len(self.editor.fixes)} fixed",
            f"{len(self.settled_findings)} settled",
            f"{open_count} {serious} open",
        ]
        if last_review.not_run:
            parts.append(f"{count(len(last_review.not_run), 'reviewer')} not run")
        return ", ".join(parts)

    async def decide(self, round_number: int, review: Review) -> list[FindingDecision]:
        """The open findings of the last round, and a decision on each of the review's that is not settled."""
        design = self.editor.design
        files = design.placed_in(self.files)
        settled = self.settled_findings
        findings = [finding for finding in review.findings if not is_settled(finding, settled)]
        replies = await self._ask_author(round_number, review.request, findings, files)
        decisions = carried_over(self.open_decisions, review.findings, design.text)
        decisions += checked_decisions(findings, replies, design, blinded(files))
        self._record(round_number, decisions)
        return decisions

    async def carry_out(self, round_number: int, decisions: list[FindingDecision], choices: Choices) -> None:
        results = await self.editor.carry_out(round_number, decisions, choices)
        self._record(round_number, results)

    def conclude(self, headline: str, next_command: str) -> None:
        lines = []
        for decision in self.open_decisions:
            finding = decision.finding
            lines.append(f"{finding.id} ({finding.severity}) is open: {finding.title}")
        files = [self.editor.arguments.as_typed] if self.editor.fixes else []
        files += [str(self.run_folder / REPORT), *self.other_reports]
        files += [str(backup) for backup in self.editor.backups]
        data = {"rounds": len(self.history), "hash": self.editor.design.entry.hash}
        self.client.record.emit(Concluded(headline=headline, lines=lines, files=files, next=next_command, data=data))

    async def _ask_author(
        self, round_number: int, request: str, findings: list[Finding], files: Workspace
    ) -> list[DecisionReply]:
        if not findings:
            return []
        conversation = Conversation(
            self.client,
            f"round{round_number}/resolve",
            Account(role="resolver"),
            self.client.grid.resolver or self.client.grid.planner,
            fixed("design/resolver"),
            Toolbox(files),
            schema_of(DecisionsReply),
        )
        prompt = render(
            "design/resolve",
            design=self.editor.design,
            request=request,
            findings=findings,
            settled=self.settled_findings,
            fixed=[fix.decision.finding.title for fix in self.editor.fixes],
        )
        try:
            reply = await ask_for(conversation, [text_block(prompt)], DecisionsReply, as_it_is, _TRIES)
        except Unfinished as cause:
            note = f"the author gave no decisions in round {round_number}, so all are escalated: {cause}"
            self.client.record.note(note)
            return []
        return reply.decisions

    def _record(self, round_number: int, decisions: list[FindingDecision]) -> None:
        self.history[round_number] = decisions
        write_report(self.run_folder / REPORT, "resolution.md", path=self.editor.design.path, history=self.history)
        rounds = []
        for round_decisions in self.history.values():
            rounds.append([decision.model_dump() for decision in round_decisions])
        text = json.dumps({"version": 1, "rounds": rounds}, indent=1)
        replace_file(self.run_folder / "resolution.json", text.encode())
