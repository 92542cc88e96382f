"""`tour design brainstorm`: an interview, a hypothesis, six blind attacks on it, and a brief."""

from tour.concurrency import gather_limited
from tour.design.author import Author, keep, next_step
from tour.engine.run import Run
from tour.journal.questions import Question
from tour.llm.prompts import render
from tour.review.reviewer import Panel, blinded, numbered
from tour.schema.arguments import BrainstormArguments
from tour.schema.events import Concluded
from tour.schema.fields import Data
from tour.schema.text import count, one_line

BRIEF = "concepts_brief.md"
INTERVIEW = [
    Question("pain", "What hurts today?"),
    Question("users", "Who is this for?"),
    Question("constraints", "What are the hard constraints?"),
    Question("exclusions", "What should it leave out?"),
    Question("workaround", "How do people get by today?"),
    Question("success", "How will you measure success?"),
]
ANGLES = {
    "need": "Is this needed at all? What would doing nothing, or using what the project has, really cost?",
    "cost": "What will it cost to run, and which quota or limit will it meet first?",
    "ease": "Will its users understand it and get it right the first time? Where will they stumble?",
    "migration": "How do existing data and users get there, and how is it rolled back?",
    "observability": "When it goes wrong, how will anyone know, and find out why?",
    "upkeep": "What will it be like to maintain in two years, when its authors have left?",
}
SECTIONS = {
    "overview": "Overview",
    "analysis": "Analysis",
    "goals": "Goals and Non-Goals",
    "alternatives": "Alternatives",
    "decisions": "Key Decisions",
}


class Hypothesis(Data):
    text: str


class Brief(Data):
    title: str
    overview: str
    analysis: str
    goals: str
    alternatives: str
    decisions: str


def _empty(reply: Data) -> list[str]:
    return [f"`{name}` is empty" for name, text in vars(reply).items() if not text.strip()]


async def brainstorm(run: Run, arguments: BrainstormArguments) -> bool:
    idea = run.task.goal
    interview = await run.user.answer_all("interview", INTERVIEW)
    author = Author(run, "hypothesis", Hypothesis)

    async def revised(wish: str) -> str:
        return (await author.write("revise", Hypothesis, _empty, wish=wish)).text

    first = await author.write("hypothesis", Hypothesis, _empty, idea=idea, interview=interview, project=author.project)
    hypothesis = await author.until_approved("hypothesis", "Hypothesis", first.text, revised)

    panel, names = (
        Panel(run.client, blinded(run.files), f"{idea}\n\n{interview}".strip()),
        [f"BS.{angle}" for angle in ANGLES],
    )
    reviews = (
        panel.review(
            "attack", name, "hypothesis.md", hypothesis, reading=[], persona_text=render("design/angle", angle=angle)
        )
        for name, angle in zip(names, ANGLES.values(), strict=True)
    )
    replies = dict(zip(names, await gather_limited(reviews, len(names)), strict=True))
    findings, not_run = numbered("BS", replies, hypothesis), [name for name in names if isinstance(replies[name], str)]

    writer = Author(run, "brief", Brief, must_read=False)
    brief = await writer.write(
        "brief", Brief, _empty, idea=idea, interview=interview, hypothesis=hypothesis, findings=findings
    )
    parts = [
        f"# {one_line(brief.title)}",
        *(f"## {title}\n\n{getattr(brief, name).strip()}" for name, title in SECTIONS.items()),
    ]
    if not_run:
        parts.append(f"These reviews of the hypothesis were not run: {', '.join(not_run)}.")
    parts.append("## The Request\n\n" + "\n".join(f"> {line}".rstrip() for line in panel.request.split("\n")))
    file = await keep(run, arguments.folder, BRIEF, "\n\n".join(parts) + "\n")
    lines = [f"{name} was not run: {replies[name]}" for name in not_run]
    lines += [f"{finding.id} ({finding.severity}): {finding.title}" for finding in findings if finding.serious]
    reviewed = f"{len(names) - len(not_run)} of {len(names)} blind reviews"
    headline = f"The brief is written, after {count(len(findings), 'finding')} from {reviewed}"
    run.journal.emit(Concluded(headline=headline, lines=lines, files=[file], next=next_step(arguments, "draft", file)))
    return not not_run
