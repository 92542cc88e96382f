"""The five stages of a review, the merging of their findings, and its reports."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from tour.checks import markdown, symbols
from tour.concurrency import gather_limited
from tour.design.audit import DocumentAudit
from tour.design.document import Design, write_report
from tour.engine.run import Run
from tour.files.apply import replace_file
from tour.files.workspace import Workspace
from tour.journal.past import REVIEW_FILE
from tour.llm.conversation import Conversation, Unfinished
from tour.llm.prompts import fixed, render, text_block
from tour.llm.structured import as_it_is, ask_for, schema_of
from tour.llm.toolbox import Toolbox
from tour.review.reviewer import SEVERITIES, Finding, Panel, ReviewReply, Severity, blinded, numbered
from tour.schema.arguments import CritiqueArguments
from tour.schema.events import Account
from tour.schema.fields import Data
from tour.schema.text import count, some

BY_CODE = "ME"  # the prefix of mechanical findings
CONSOLIDATED = "consolidated_review_report.md"


class Stage(NamedTuple):
    code: str
    title: str
    personas: tuple[str, ...]
    part: str
    report: str


ZO, CO, CR, ZB, IR = STAGES = (
    Stage("ZO", "Zoom out", ("architect",), "all", "zoom_out_report.md"),
    Stage("CO", "Comprehension", ("newcomer",), "all", "comprehension_report.md"),
    Stage("CR", "Critique", ("critic", "structure", "style"), "feature", "critic_report.md"),
    Stage("ZB", "Zoom back out", ("architect",), "all", "intermediate_zoom_out_report.md"),
    Stage(
        "IR",
        "Implementation readiness",
        ("tech-lead", "auditor", "style"),
        "detailed",
        "implementation_readiness_report.md",
    ),
)


class ActionReply(Data):
    title: str
    findings: list[str]


class ActionsReply(Data):
    actions: list[ActionReply]


class Action(ActionReply):
    id: str
    severity: Severity


class Review(Data):
    """The content of review.json."""

    version: int = 1
    document: str
    hash: str
    request: str = ""
    complete: bool  # every stage that applies read these very bytes, and every reviewer ran
    passed: bool
    findings: list[Finding]
    actions: list[Action]
    not_run: list[str]
    not_covered: list[str]
    summaries: dict[str, str]

    @property
    def tally(self) -> str:
        return ", ".join(count(sum(each.severity == level for each in self.findings), level) for level in SEVERITIES)


@dataclass
class Reviewing:
    run: Run
    arguments: CritiqueArguments
    key: str
    design: Design
    codes: Sequence[str] = tuple(stage.code for stage in STAGES)
    replies: dict[str, ReviewReply | str] = field(default_factory=dict)
    findings: dict[str, list[Finding]] = field(default_factory=dict)
    read: dict[str, str] = field(default_factory=dict)  # the hash of the version that each stage read

    def __post_init__(self) -> None:
        self.visible = blinded(self.run.files)

    @property
    def stages(self) -> list[Stage]:
        chosen = [stage for stage in STAGES if stage.code in self.codes]
        return [stage for stage in chosen if stage is not IR or self.design.split_line]

    async def in_two_waves(self) -> None:
        """The document does not change between stages, so only stage 4 has to wait for others."""

        async def first_four() -> None:
            await gather_limited((self.stage(each) for each in self.stages if each in (ZO, CO, CR)), 3)
            if ZB in self.stages:
                await self.stage(ZB)

        await gather_limited([first_four(), *(self.stage(each) for each in self.stages if each is IR)], 2)

    async def stage(self, stage: Stage, again: bool = False) -> list[Finding]:
        design, panel = (
            self.design,
            Panel(self.run.client, self.visible, self.arguments.request, self.arguments.personas),
        )
        earlier = [finding for each in (ZO, CO, CR) for finding in self.findings.get(each.code, [])]
        brief = render(
            "design/stage", code=stage.code, part=stage.part if design.split_line else "all", findings=earlier
        )
        names, key = [f"{stage.code}.{persona}" for persona in stage.personas], self.key + ("/again" if again else "")
        reading = [] if stage is CO else reading_list(design, self.visible)
        reviews = (
            panel.review(key, name, design.path, design.part(stage.part), reading=reading, brief=brief)
            for name in names
        )
        replies = dict(zip(names, await gather_limited(reviews, len(names)), strict=True))
        self.replies |= replies
        # A passage may stand in both parts; a reviewer of the second means that one.
        padding = "\n" * ((design.split_line or 1) - 1) if stage is IR else ""
        found = numbered(stage.code, replies, padding + design.part(stage.part))
        self.findings[stage.code] = [each if each.line else each.located_in(design.text) for each in found]
        self.read[stage.code] = design.entry.hash
        return self.findings[stage.code]

    async def conclude(self) -> Review:
        design, root = self.design, self.run.state.root
        audit = DocumentAudit(design.path, design.text, self.run.files.with_changes({design.path: design.entry}), root)
        findings = numbered(BY_CODE, {f"{BY_CODE}.code": ReviewReply(findings=audit.findings())}, design.text)
        stale = [code for code, hash in self.read.items() if hash != design.entry.hash]
        for stage in STAGES:
            found = self.findings.get(stage.code, [])
            findings += [each.located_in(design.text) for each in found] if stage.code in stale else found
        ordered = {
            name: self.replies[name] for stage in STAGES for name in sorted(self.replies) if name[:2] == stage.code
        }
        failed = {name: why for name, why in ordered.items() if isinstance(why, str)}
        left_out = [
            each.code for each in STAGES if each.code not in self.read and (each is not IR or design.split_line)
        ]
        unread = sorted({Path(path).suffix for path in self.run.files.all() if symbols.is_unchecked(path)})
        gaps = {
            "Stage 5 (IR) was skipped: the document has no implementation heading.": not design.split_line,
            f"Stages that were not chosen: {some(left_out)}.": left_out,
            f"Stages that read an earlier version of the document: {some(stale)}.": stale,
            "No --request was given, so nobody could tell whether a requirement is left out.": (
                not self.arguments.request
            ),
            f"Symbols in {some(unread)} files are not checked by code.": unread,
            f"Not checked by code: {some(sorted(audit.not_checked))}.": audit.not_checked,
        }
        return Review(
            document=design.path,
            hash=design.entry.hash,
            request=self.arguments.request,
            complete=not (failed or left_out or stale),
            passed=bool(ordered) and not failed and not any(finding.serious for finding in findings),
            findings=findings,
            actions=ranked(await self._merged(findings), findings),
            not_run=list(failed),
            not_covered=[f"{name} was not run: {why}." for name, why in failed.items()]
            + [gap for gap in gaps if gaps[gap]],
            summaries={name: reply.summary for name, reply in ordered.items() if not isinstance(reply, str)},
        )

    async def _merged(self, findings: list[Finding]) -> list[ActionReply]:
        if all(finding.id.startswith(BY_CODE) for finding in findings):
            return []
        route, account = self.run.grid.synthesizer or self.run.grid.planner, Account(role="synthesizer")
        toolbox = Toolbox(self.visible.with_changes({self.design.path: self.design.entry}))
        talk = Conversation(
            self.run.client,
            f"{self.key}/merge",
            account,
            route,
            fixed("design/synthesizer"),
            toolbox,
            schema_of(ActionsReply),
        )
        try:
            return (
                await ask_for(
                    talk, [text_block(render("design/findings", findings=findings))], ActionsReply, as_it_is, 2
                )
            ).actions
        except Unfinished:
            return []


def reading_list(design: Design, files: Workspace) -> list[str]:
    targets = (markdown.local_target(link.text, design.path) for link in markdown.links(design.text))
    found = (files.find(target[0]) for target in targets if target)
    return list(dict.fromkeys(path for path in found if path and path != design.path))


def ranked(proposed: list[ActionReply], findings: list[Finding]) -> list[Action]:
    """Each finding is in some action, and an action is as severe as its worst finding, whatever the model said."""
    by_id = {finding.id: finding for finding in findings}
    groups = [
        (each.title, ids) for each in proposed if (ids := [id for id in dict.fromkeys(each.findings) if id in by_id])
    ]
    placed = {id for _, ids in groups for id in ids}
    groups += [(finding.title, [finding.id]) for finding in findings if finding.id not in placed]
    weighed = [(min(SEVERITIES.index(by_id[id].severity) for id in ids), title, ids) for title, ids in groups]
    return [
        Action(id=f"A{number}", severity=SEVERITIES[worst], title=title, findings=ids)
        for number, (worst, title, ids) in enumerate(sorted(weighed, key=lambda group: group[0]), 1)
    ]


def write_review(review: Review, folder: Path) -> str:
    """Gives the path of the consolidated report."""
    replace_file(folder / REVIEW_FILE, review.model_dump_json(indent=1).encode())
    for stage in STAGES:
        write_report(folder / stage.report, "stage.md", review=review, stage=stage)
    return write_report(
        folder / CONSOLIDATED, "consolidated.md", review=review, codes=[BY_CODE, *(each.code for each in STAGES)]
    )
