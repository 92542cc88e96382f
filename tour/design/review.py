"""`tour design review`: blind reviewers read a design, all at once or a stage at a time."""

from dataclasses import dataclass
from pathlib import Path

from tour.design.choosing import Chooser
from tour.design.document import Design
from tour.design.editing import DesignEditor
from tour.design.output import build_command, design_command
from tour.design.resolution import Resolution
from tour.design.resolve import resolve_once
from tour.design.review_report import CONSOLIDATED_REPORT, Review, write_review
from tour.design.reviewing import ReviewSetup, StagedReview
from tour.design.stages import STAGES, Stage
from tour.engine.run import Run
from tour.journal.questions import Question, User
from tour.journal.record import Record
from tour.schema.arguments import ReviewArguments
from tour.schema.attempt import Entry
from tour.schema.errors import Paused
from tour.schema.events import Concluded
from tour.schema.paths import AnyPath, on_disk
from tour.schema.text import count, one_line


async def review(run: Run, arguments: ReviewArguments, *, auto_accept: bool, decisions: AnyPath | None) -> bool:
    """`auto_accept` and `decisions` matter only if the user goes on from an interactive review to resolve it."""
    design = Design.load(run.journal, arguments.document, run.files[arguments.document])
    setup = ReviewSetup(run.client, run.files, run.state.root, arguments.request, arguments.personas)
    stages = [stage for stage in STAGES if stage.code in arguments.stages]
    staged = StagedReview(setup, "review", design, stages)

    wants_to_resolve = False
    if arguments.interactive:
        interactive = _InteractiveReview(staged, run.user, run.journal, Path(on_disk(arguments.place)))
        wants_to_resolve = await interactive.run()
    else:
        await staged.run_in_two_waves()
    result = await staged.conclude()
    write_review(result, run.folder)
    report = str(run.folder / CONSOLIDATED_REPORT)

    if not wants_to_resolve:
        run.journal.emit(_conclusion(result, report, arguments))
        return result.passed
    chooser = Chooser(run.journal, run.user, run.folder, auto_accept, decisions)
    editor = DesignEditor(run.journal, run.folder, arguments, staged.design)
    resolution = Resolution(run.client, run.files, run.folder, chooser, editor, other_reports=[report])
    return await resolve_once(resolution, result, arguments)


@dataclass
class _InteractiveReview:
    """Stops after each stage. The user may then edit the document once, and the stage reads it again."""

    staged: StagedReview
    user: User
    journal: Record
    document_file: Path

    async def run(self) -> bool:
        """Gives whether the user chose to stop reviewing and resolve the findings."""
        for stage in self.staged.stages:
            choice = await self._run_stage_and_ask(stage, again=False)
            if choice == "edit":
                await self._wait_for_edit(stage)
                choice = await self._run_stage_and_ask(stage, again=True)
            if choice == "resolve":
                return True
        return False

    async def _run_stage_and_ask(self, stage: Stage, *, again: bool) -> str:
        await self.staged.run_stage(stage, again=again)
        if again:
            key = f"gate/{stage.code}/1"
            choices = ["go on", "resolve", "pause"]
        else:
            key = f"gate/{stage.code}/0"
            choices = ["go on", "edit", "resolve", "pause"]
        question = Question(stage.code, "What next?", choices, assumed="go on", passing="pause")
        choice = await self.user.answer(key, question, self._summary(stage))
        if choice == "pause":
            raise Paused(f"the review is paused after stage {stage.code}")
        return choice

    def _summary(self, stage: Stage) -> str:
        findings = self.staged.findings_of(stage)
        lines = [f"{stage.code}, {stage.title}: {count(len(findings), 'finding')}"]
        lines += [f"{failure.reviewer} was not run" for failure in self.staged.failures]
        lines += [f"  {finding.id} ({finding.severity}) {one_line(finding.title)}" for finding in findings]
        return "\n".join(lines)

    async def _wait_for_edit(self, stage: Stage) -> None:
        async def read_document() -> Entry:
            return self.journal.put_file(self.document_file.read_bytes())

        question = Question(f"{stage.code}-edited", "Edit and save the document, then press Enter.", assumed=None)
        await self.user.answer(f"{stage.code}/edited", question)
        entry = await self.journal.step(f"edited/{stage.code}", Entry, read_document)
        self.staged.design = Design.load(self.journal, self.staged.design.path, entry)


def _conclusion(result: Review, report: str, arguments: ReviewArguments) -> Concluded:
    actions = [f"{action.id} ({action.severity}): {action.title}" for action in result.actions]
    return Concluded(
        headline=_headline(result),
        lines=actions + result.not_covered,
        files=[report],
        next=_next_command(result, arguments),
        data=result.model_dump(include={"hash", "passed", "not_run"}),
    )


def _headline(result: Review) -> str:
    readiness = "Ready for people to review" if result.passed else "Not ready"
    headline = f"{readiness}: {result.tally}"
    if result.not_run:
        return f"{headline}; {count(len(result.not_run), 'reviewer')} not run"
    if not result.summaries:
        return f"{headline}; no reviewer was asked"
    if not result.complete:
        return f"{headline}, in a partial review"
    return headline


def _next_command(result: Review, arguments: ReviewArguments) -> str:
    if any(finding.serious for finding in result.findings):
        return design_command("resolve", arguments.as_typed, arguments.flags)
    if not result.complete:
        return design_command("review", arguments.as_typed, arguments.flags)
    return build_command(arguments.as_typed, arguments.flags)
