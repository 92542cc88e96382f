"""`tour design resolve`, and its loop."""

import json
from dataclasses import dataclass, field
from pathlib import Path

from pydantic import ValidationError

from tour.design import decisions as rules
from tour.design.choosing import ChoiceFlags, choose
from tour.design.decisions import DecisionsReply, Item
from tour.design.document import Design, command_for, write_report
from tour.design.reviewing import Review, Reviewing, write_review
from tour.engine.run import Run
from tour.files.apply import apply, replace_file
from tour.journal import past
from tour.journal.questions import Question
from tour.llm.conversation import Conversation, Unfinished
from tour.llm.prompts import fixed, render, text_block
from tour.llm.structured import as_it_is, ask_for, schema_of
from tour.llm.toolbox import Toolbox
from tour.review.reviewer import Finding, blinded
from tour.schema.arguments import CritiqueArguments, ResolveArguments
from tour.schema.errors import Failed
from tour.schema.events import Account, Concluded
from tour.schema.paths import AnyPath, from_disk, on_disk
from tour.schema.text import count

CLEAN_ROUNDS = 2
MOST_ROUNDS = 5
REPORT = "goldfish_review_report.md"


async def resolve(run: Run, arguments: ResolveArguments, *, auto_accept: bool, decisions: AnyPath | None) -> bool:
    flags = ChoiceFlags(auto_accept, decisions)
    resolving = _Resolving(run, arguments, flags, Design.of(run, arguments.document))
    if arguments.loop:
        return await resolving.loop()
    return await resolve_once(run, arguments, flags, resolving.design, await resolving.review(1), [])


async def resolve_once(
    run: Run, arguments: CritiqueArguments, flags: ChoiceFlags, design: Design, review: Review, files: list[str]
) -> bool:
    resolving = _Resolving(run, arguments, flags, design, files=files)
    await resolving.apply(1, await resolving.settle(1, await resolving.decide(1, review)))
    passed = not resolving.open and not review.not_run
    unread = " The fixes have not been reviewed." if resolving.fixes else ""
    if not review.complete:
        unread += " The review was partial."
    step = "tour run" if passed and review.complete and not resolving.fixes else "tour design review"
    return resolving.conclude(passed, f"{'Resolved' if passed else 'Not resolved'}: {resolving.tally}.{unread}", step)


@dataclass
class _Resolving:
    run: Run
    arguments: CritiqueArguments
    flags: ChoiceFlags
    design: Design
    files: list[str] = field(default_factory=list)
    history: dict[int, list[Item]] = field(default_factory=dict)
    not_run: list[str] = field(default_factory=list)
    fixes: list[tuple[Item, str]] = field(default_factory=list)

    @property
    def settled(self) -> list[Finding]:
        return [item.finding for items in self.history.values() for item in items if item.outcome == "settled"]

    @property
    def open(self) -> list[Item]:
        """The blockers and majors that the last round left."""
        return [item for item in self.history[max(self.history)] if item.outcome == "open" and item.finding.serious]

    @property
    def tally(self) -> str:
        not_run = f", {count(len(self.not_run), 'reviewer')} not run" if self.not_run else ""
        return (
            f"{len(self.fixes)} fixed, {len(self.settled)} settled, {len(self.open)} blockers or majors open{not_run}"
        )

    async def loop(self) -> bool:
        number, clean, choice = 0, 0, "go on"
        while choice == "go on":
            items = await self.decide(number := number + 1, await self.review(number))
            # A nit is not worth going round in circles for.
            declined = {"action": "decline", "outcome": "settled"}
            items = [x.model_copy(update=declined) if self._undoes(x) and not x.finding.serious else x for x in items]
            if undoing := next(filter(self._undoes, items), None):
                choice = await self._ask(f"{number}/undo", f"Meeting {undoing.finding.id} would undo an earlier fix.")
                if choice != "go on":
                    break
            chosen = await self.settle(number, items)
            is_clean = not self.not_run and all(fate == "dismiss" for item, fate in chosen if item.finding.serious)
            if (clean := clean + 1 if is_clean else 0) == CLEAN_ROUNDS:
                # A fix made now would be read by nobody, so the last nits stay open.
                await self.apply(number, [(item, "keep" if fate == "fix" else fate) for item, fate in chosen])
                headline = f"Ready for people to review, after {number} rounds: {self.tally}."
                return self.conclude(True, headline, "tour run")
            await self.apply(number, chosen)
            if number % MOST_ROUNDS == 0:
                choice = await self._ask(f"{number}/rounds", f"{number} rounds have not given two clean ones in a row.")
        return self._stop(choice, number)

    def _undoes(self, item: Item) -> bool:
        return rules.undoes(item, self.design.text, self.fixes)

    async def _ask(self, key: str, why: str) -> str:
        text = "Accept the document as it is, go on, or go back to the draft?"
        return await self.run.user.answer(
            f"loop/{key}", Question("loop", text, ("accept", "go on", "draft"), None), why
        )

    def _stop(self, choice: str, number: int) -> bool:
        if choice == "accept":
            return self.conclude(
                True, f"Accepted by you in round {number}, without two clean rounds: {self.tally}.", "tour run"
            )
        return self.conclude(False, f"Sent back to the draft in round {number}: {self.tally}.", "")

    async def review(self, number: int) -> Review:
        """Only the first round may use a review that is at hand; the others need fresh readers."""

        async def find_or_make() -> Review:
            found = past.review_of(self.design.entry.hash, self.run.folder) if number == 1 else None
            request = self.arguments.request
            if found and request in ("", found[1].get("request")):
                try:
                    return Review.model_validate(found[1])
                except ValidationError:
                    self.run.journal.note(f"the review in {found[0]} cannot be read, so a new one is made")
            reviewing = Reviewing(self.run, self.arguments, f"round{number}", self.design)
            await reviewing.in_two_waves()
            return await reviewing.conclude()

        review = await self.run.journal.step(f"round{number}/review", Review, find_or_make)
        write_review(review, self.run.folder)
        return review

    async def decide(self, number: int, review: Review) -> list[Item]:
        run, design, self.not_run = self.run, self.design, review.not_run
        findings = [finding for finding in review.findings if not rules.is_settled(finding, self.settled)]
        files, reply = run.files.with_changes({design.path: design.entry}), DecisionsReply(decisions=[])
        if findings:
            route, system = run.grid.resolver or run.grid.planner, fixed("design/resolver")
            talk = Conversation(
                run.client,
                f"round{number}/resolve",
                Account(role="resolver"),
                route,
                system,
                Toolbox(files),
                schema_of(DecisionsReply),
            )
            text = render(
                "design/resolve",
                design=design,
                request=review.request,
                findings=findings,
                settled=self.settled,
                fixes=self.fixes,
            )
            try:
                reply = await ask_for(talk, [text_block(text)], DecisionsReply, as_it_is, 2)
            except Unfinished as cause:
                run.journal.note(f"the author gave no decisions in round {number}, so all are escalated: {cause}")
        carried = rules.still_open(self.open, review.findings, design.text) if self.history else []
        self._report(number, items := carried + rules.items_for(findings, reply.decisions, design, blinded(files)))
        return items

    async def settle(self, number: int, items: list[Item]) -> list[tuple[Item, rules.Choice]]:
        choices = await choose(self.run, self.flags, number, items)
        return [(item, choices[item.finding.id]) for item in items]

    async def apply(self, number: int, chosen: list[tuple[Item, rules.Choice]]) -> None:
        before, items = self.design, list[Item]()
        for item, choice in chosen:
            outcome = (
                "settled" if choice == "dismiss" else "fixed" if choice == "fix" and self._edit(item, items) else "open"
            )
            misfit = choice == "fix" and outcome == "open"
            rule = "Its edit no longer fits the document, or its encoding." if misfit else item.rule
            items.append(item.model_copy(update={"outcome": outcome, "rule": rule}))
        if self.design.entry.hash != before.entry.hash:
            place = Path(on_disk(self.arguments.place))
            kept = self.run.folder / "versions" / f"{place.stem}.{number}{place.suffix}"
            replace_file(kept, self.run.journal.get(before.entry.hash))
            self.files.append(str(kept))

            async def write() -> list[str]:
                name = from_disk(place.name)
                try:
                    return apply(self.run.journal, place.parent, {name: before.entry}, {name: self.design.entry})
                except Failed as refusal:
                    hint = f"run `{command_for(self.arguments, 'tour design resolve')}` on the document as it is now"
                    raise Failed(f"{refusal.problems[0].message}, so no fix was applied", hint) from None

            await self.run.journal.step(f"round{number}/written", list[str], write)
        self._report(number, items)

    def _edit(self, item: Item, done: list[Item]) -> bool:
        """Several findings may share one edit."""
        if any(other.outcome == "fixed" and (other.old, other.new) == (item.old, item.new) for other in done):
            self.fixes.append((item, ""))
            return True
        if self.design.text.count(item.old) != 1:
            return False
        try:
            edited = self.run.journal.put_file(self.design.saved.edited(item.old, item.new), self.design.entry.mode)
        except ValueError:
            return False
        self.fixes.append((item, rules.passage_around(item, self.design.text)))
        self.design = Design.of(self.run, self.design.path, edited)
        return True

    def _report(self, number: int, items: list[Item]) -> None:
        self.history[number] = items
        write_report(self.run.folder / REPORT, "resolution.md", path=self.design.path, history=self.history)
        rounds = [[item.model_dump() for item in items] for items in self.history.values()]
        replace_file(
            self.run.folder / "resolution.json", json.dumps({"version": 1, "rounds": rounds}, indent=1).encode()
        )

    def conclude(self, passed: bool, headline: str, step: str) -> bool:
        edited = [self.arguments.as_typed] if self.fixes else []
        concluded = Concluded(
            headline=headline,
            lines=[f"{item.finding.id} ({item.finding.severity}) is open: {item.finding.title}" for item in self.open],
            files=[*edited, str(self.run.folder / REPORT), *self.files],
            next=command_for(self.arguments, step) if step else "tour design draft",
            data={"rounds": len(self.history), "hash": self.design.entry.hash},
        )
        self.run.journal.emit(concluded)
        return passed
