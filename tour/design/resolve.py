"""`tour design resolve`: the author answers a review's findings, once or in a loop.

The loop ends by itself only after two clean rounds in a row, so that reviewers have read every fix.
"""

from dataclasses import dataclass
from pathlib import Path

from pydantic import ValidationError

from tour.design.choosing import Chooser, without_fixes
from tour.design.decisions import Choices, FindingDecision
from tour.design.document import Design
from tour.design.editing import DesignEditor
from tour.design.output import build_command, design_command, with_flags
from tour.design.resolution import Resolution
from tour.design.review_report import Review, write_review
from tour.design.reviewing import ReviewSetup, StagedReview
from tour.engine.run import Run
from tour.journal import past
from tour.journal.questions import Question, User
from tour.journal.record import Record
from tour.schema.arguments import DocumentArguments, ResolveArguments
from tour.schema.paths import AnyPath

CLEAN_ROUNDS_NEEDED = 2
ROUNDS_BETWEEN_QUESTIONS = 5


async def resolve(run: Run, arguments: ResolveArguments, *, auto_accept: bool, decisions: AnyPath | None) -> bool:
    design = Design.load(run.journal, arguments.document, run.files[arguments.document])
    setup = ReviewSetup(run.client, run.files, run.state.root, arguments.request, arguments.personas)
    reviews = _RoundReviews(setup, run.journal, run.folder)
    chooser = Chooser(run.journal, run.user, run.folder, auto_accept, decisions)
    editor = DesignEditor(run.journal, run.folder, arguments, design)
    resolution = Resolution(run.client, run.files, run.folder, chooser, editor)
    if arguments.loop:
        return await _ResolveLoop(resolution, reviews, run.user, arguments.as_typed).run()
    review = await reviews.review(1, design)
    return await resolve_once(resolution, review, arguments)


async def resolve_once(resolution: Resolution, review: Review, arguments: DocumentArguments) -> bool:
    """Gives whether no blocker or major is left open, and no reviewer failed."""
    round_number = 1
    decisions = await resolution.decide(round_number, review)
    choices = await resolution.chooser.choose(round_number, decisions)
    await resolution.carry_out(round_number, decisions, choices)

    passed = not resolution.open_decisions and not review.not_run
    has_fixes = bool(resolution.editor.fixes)
    status = "Resolved" if passed else "Not resolved"
    headline = f"{status}: {resolution.tally(review)}."
    if has_fixes:
        headline += " The fixes have not been reviewed."
    if not review.complete:
        headline += " The review was partial."

    if passed and review.complete and not has_fixes:
        next_command = build_command(arguments.as_typed, arguments.flags)
    else:
        next_command = design_command("review", arguments.as_typed, arguments.flags)
    resolution.conclude(headline, next_command)
    return passed


@dataclass(frozen=True)
class _RoundReviews:
    """Gets the review with which each round begins."""

    setup: ReviewSetup
    journal: Record
    run_folder: Path

    async def review(self, round_number: int, design: Design) -> Review:
        key = f"round{round_number}/review"
        review = await self.journal.step(key, Review, lambda: self._find_or_make(round_number, design))
        write_review(review, self.run_folder)
        return review

    async def _find_or_make(self, round_number: int, design: Design) -> Review:
        """Only the first round may use an earlier run's review. The others need fresh readers."""
        if round_number == 1:
            earlier = self._earlier_review(design)
            if earlier is not None:
                return earlier
        staged = StagedReview(self.setup, f"round{round_number}", design)
        await staged.run_in_two_waves()
        return await staged.conclude()

    def _earlier_review(self, design: Design) -> Review | None:
        """A review of these very bytes, unless it was made for another request."""
        earlier = past.review_of(design.entry.hash, self.run_folder)
        if earlier is None:
            return None
        folder, data = earlier
        if self.setup.request and self.setup.request != data.get("request"):
            return None
        try:
            return Review.model_validate(data)
        except ValidationError:
            self.journal.note(f"the review in {folder} cannot be read, so a new one is made")
            return None


@dataclass
class _ResolveLoop:
    resolution: Resolution
    reviews: _RoundReviews
    user: User
    document: str  # as the user typed it
    round_number: int = 0
    clean_rounds: int = 0  # in a row

    @property
    def _flags(self) -> str:
        return self.resolution.editor.arguments.flags

    async def run(self) -> bool:
        """Gives whether the document came through, or the user accepted it."""
        while True:
            self.round_number += 1
            review = await self.reviews.review(self.round_number, self.resolution.editor.design)
            decisions = await self.resolution.decide(self.round_number, review)
            decisions = [self._declined_if_undoing_nit(decision) for decision in decisions]

            answer = await self._ask_if_a_fix_is_undone(decisions)
            if answer != "go on":
                return self._stop_early(answer, review)

            await self._choose_and_carry_out(review, decisions)
            if self.clean_rounds == CLEAN_ROUNDS_NEEDED:
                tally = self.resolution.tally(review)
                headline = f"Ready for people to review, after {self.round_number} rounds: {tally}."
                self.resolution.conclude(headline, build_command(self.document, self._flags))
                return True

            answer = await self._ask_if_many_rounds()
            if answer != "go on":
                return self._stop_early(answer, review)

    def _declined_if_undoing_nit(self, decision: FindingDecision) -> FindingDecision:
        """A nit is not worth going round in circles for."""
        if not decision.finding.serious and self.resolution.editor.would_undo_a_fix(decision):
            return decision.model_copy(update={"action": "decline", "outcome": "settled"})
        return decision

    async def _choose_and_carry_out(self, review: Review, decisions: list[FindingDecision]) -> None:
        choices = await self.resolution.chooser.choose(self.round_number, decisions)
        if _is_clean(review, decisions, choices):
            self.clean_rounds += 1
        else:
            self.clean_rounds = 0
        if self.clean_rounds == CLEAN_ROUNDS_NEEDED:
            choices = without_fixes(choices)  # nobody would read a fix of the last round, so its nits stay open
        await self.resolution.carry_out(self.round_number, decisions, choices)

    async def _ask_if_a_fix_is_undone(self, decisions: list[FindingDecision]) -> str:
        for decision in decisions:
            if self.resolution.editor.would_undo_a_fix(decision):
                return await self._ask("undo", f"Meeting {decision.finding.id} would undo an earlier fix.")
        return "go on"

    async def _ask_if_many_rounds(self) -> str:
        if self.round_number % ROUNDS_BETWEEN_QUESTIONS == 0:
            return await self._ask("rounds", f"{self.round_number} rounds have not given two clean ones in a row.")
        return "go on"

    async def _ask(self, topic: str, reason: str) -> str:
        text = "Accept the document as it is, go on, or go back to the draft?"
        question = Question("loop", text, ("accept", "go on", "draft"), assumed=None)
        return await self.user.answer(f"loop/{self.round_number}/{topic}", question, reason)

    def _stop_early(self, answer: str, review: Review) -> bool:
        tally = self.resolution.tally(review)
        if answer == "accept":
            headline = f"Accepted by you in round {self.round_number}, without two clean rounds: {tally}."
            self.resolution.conclude(headline, build_command(self.document, self._flags))
            return True
        headline = f"Sent back to the draft in round {self.round_number}: {tally}."
        self.resolution.conclude(headline, with_flags("tour design draft", self._flags, "--root", "--artifacts"))
        return False


def _is_clean(review: Review, decisions: list[FindingDecision], choices: Choices) -> bool:
    """Whether every reviewer ran, and no blocker or major had to be fixed or was left open."""
    if review.not_run:
        return False
    serious_ids = [decision.finding.id for decision in decisions if decision.finding.serious]
    return all(choices[finding_id] == "dismiss" for finding_id in serious_ids)
