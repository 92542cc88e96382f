"""`tour design review`"""

from pathlib import Path

from tour.design.choosing import ChoiceFlags
from tour.design.document import Design, command_for
from tour.design.resolve import resolve_once
from tour.design.reviewing import Reviewing, write_review
from tour.engine.run import Run
from tour.journal.questions import Question
from tour.schema.arguments import CritiqueArguments, ReviewArguments
from tour.schema.attempt import Entry
from tour.schema.errors import Paused
from tour.schema.events import Concluded
from tour.schema.paths import AnyPath, on_disk
from tour.schema.text import count, one_line


async def review(run: Run, arguments: ReviewArguments, *, auto_accept: bool, decisions: AnyPath | None) -> bool:
    reviewing, choice = Reviewing(run, arguments, "review", Design.of(run, arguments.document), arguments.stages), ""
    if arguments.interactive:
        choice = await _stage_by_stage(run, reviewing)
    else:
        await reviewing.in_two_waves()
    result = await reviewing.conclude()
    report = write_review(result, run.folder)
    if choice == "resolve":
        return await resolve_once(
            run, arguments, ChoiceFlags(auto_accept, decisions), reviewing.design, result, [report]
        )
    verdict = "Ready for people to review" if result.passed else "Not ready"
    gap = ""
    if result.not_run or not result.summaries:
        gap = f"; {count(len(result.not_run), 'reviewer')} not run" if result.not_run else "; no reviewer was asked"
    elif not result.complete:
        gap = ", in a partial review"
    serious = any(finding.serious for finding in result.findings)
    concluded = Concluded(
        headline=f"{verdict}: {result.tally}{gap}",
        lines=[f"{action.id} ({action.severity}): {action.title}" for action in result.actions] + result.not_covered,
        files=[report],
        next=command_for(
            arguments, "tour design resolve" if serious else "tour run" if result.complete else "tour design review"
        ),
        data=result.model_dump(include={"hash", "passed", "not_run"}),
    )
    run.journal.emit(concluded)
    return result.passed


async def _stage_by_stage(run: Run, reviewing: Reviewing) -> str:
    """Gives the user's last choice."""
    choice = ""
    for stage in reviewing.stages:
        for again in (False, True):
            found = await reviewing.stage(stage, again)
            failed = [f"{name} was not run" for name, reply in reviewing.replies.items() if isinstance(reply, str)]
            lines = [f"{stage.code}, {stage.title}: {count(len(found), 'finding')}", *failed]
            lines += [f"  {each.id} ({each.severity}) {one_line(each.title)}" for each in found]
            choice = await _gate(run, f"{stage.code}/{int(again)}", stage.code, "\n".join(lines), may_edit=not again)
            if choice != "edit":
                break
            prompt = Question(f"{stage.code}-edited", "Edit and save the document, then press Enter.", assumed=None)
            await run.user.answer(f"{stage.code}/edited", prompt)
            reviewing.design = Design.of(
                run,
                reviewing.design.path,
                await run.journal.step(f"edited/{stage.code}", Entry, lambda: _read_again(run, reviewing.arguments)),
            )
        if choice == "resolve":
            break
    return choice


async def _gate(run: Run, key: str, name: str, shown: str, *, may_edit: bool) -> str:
    choices = ["go on", *(["edit"] if may_edit else []), "resolve", "pause"]
    choice = await run.user.answer(
        f"gate/{key}", Question(name, "What next?", choices, "go on", passing="pause"), shown
    )
    if choice == "pause":
        raise Paused(f"the review is paused after stage {name}")
    return choice


async def _read_again(run: Run, arguments: CritiqueArguments) -> Entry:
    return run.journal.put_file(Path(on_disk(arguments.place)).read_bytes())
