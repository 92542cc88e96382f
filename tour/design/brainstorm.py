"""`tour design brainstorm`: an interview, a hypothesis, six blind attacks on it, and a brief."""

from tour.design.author import Author, project_listing, revise_until_approved
from tour.design.output import design_command, save_document
from tour.engine.run import Run
from tour.files.workspace import Workspace
from tour.journal.questions import Question, User
from tour.llm.client import Client
from tour.llm.prompts import render
from tour.review.findings import Finding, Replies, ReviewFailure, failures_in, numbered_findings
from tour.review.reviewer import Assignment, Panel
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
# Each reviewer attacks the hypothesis from one angle.
ANGLES = {
    "need": "Is this needed at all? What would doing nothing, or using what the project has, really cost?",
    "cost": "What will it cost to run, and which quota or limit will it meet first?",
    "ease": "Will its users understand it and get it right the first time? Where will they stumble?",
    "migration": "How do existing data and users get there, and how is it rolled back?",
    "observability": "When it goes wrong, how will anyone know, and find out why?",
    "upkeep": "What will it be like to maintain in two years, when its authors have left?",
}
_STAGE_CODE = "BS"


class HypothesisReply(Data):
    text: str


class BriefReply(Data):
    title: str
    overview: str
    analysis: str
    goals: str
    alternatives: str
    decisions: str


async def brainstorm(run: Run, arguments: BrainstormArguments) -> bool:
    idea = run.task.goal
    interview = await run.user.answer_all("interview", INTERVIEW)
    request = f"{idea}\n\n{interview}".strip()
    round_number = run.state.settings.round

    hypothesis_author = Author(run.client, f"hypothesis/{round_number}", run.files, HypothesisReply)
    hypothesis = await _agree_on_hypothesis(hypothesis_author, run.user, run.files, idea, interview)

    replies = await _attack(run.client, run.files, request, hypothesis)
    findings = numbered_findings(_STAGE_CODE, replies, hypothesis)
    failures = failures_in(replies)

    brief_author = Author(run.client, f"brief/{round_number}", run.files, BriefReply, must_read=False)
    brief = await brief_author.write(
        "brief", _empty_fields, idea=idea, interview=interview, hypothesis=hypothesis, findings=findings
    )
    file = await save_document(
        f"{arguments.folder}/{BRIEF}",
        _brief_text(brief, request, failures),
        journal=run.journal,
        snapshot=run.files,
        root=run.state.root,
        run_folder=run.folder,
    )
    run.journal.emit(_conclusion(file, findings, failures, arguments.flags))
    return not failures


async def _agree_on_hypothesis(
    author: Author[HypothesisReply], user: User, files: Workspace, idea: str, interview: str
) -> str:
    async def revise(wish: str) -> str:
        revised = await author.write("revise", _empty_fields, wish=wish)
        return revised.text

    project = project_listing(files)
    first = await author.write("hypothesis", _empty_fields, idea=idea, interview=interview, project=project)
    return await revise_until_approved(
        user, author.key, name="hypothesis", title="Hypothesis", text=first.text, revise=revise
    )


async def _attack(client: Client, files: Workspace, request: str, hypothesis: str) -> Replies:
    personas = {name: render("design/angle", angle=angle) for name, angle in ANGLES.items()}
    reviewers = [f"{_STAGE_CODE}.{name}" for name in ANGLES]
    panel = Panel(client, files, request, personas)
    return await panel.review("attack", reviewers, Assignment("hypothesis.md", hypothesis))


def _empty_fields(reply: Data) -> list[str]:
    return [f"`{name}` is empty" for name, text in reply.model_dump().items() if not text.strip()]


def _brief_text(brief: BriefReply, request: str, failures: list[ReviewFailure]) -> str:
    sections = {
        "Overview": brief.overview,
        "Analysis": brief.analysis,
        "Goals and Non-Goals": brief.goals,
        "Alternatives": brief.alternatives,
        "Key Decisions": brief.decisions,
    }
    blocks = [f"# {one_line(brief.title)}"]
    for title, text in sections.items():
        blocks += [f"## {title}", text.strip()]
    if failures:
        reviewers = ", ".join(failure.reviewer for failure in failures)
        blocks.append(f"These reviews of the hypothesis were not run: {reviewers}.")
    quoted_request = "\n".join(f"> {line}".rstrip() for line in request.split("\n"))
    blocks += ["## The Request", quoted_request]
    return "\n\n".join(blocks) + "\n"


def _conclusion(file: str, findings: list[Finding], failures: list[ReviewFailure], flags: str) -> Concluded:
    reviews = f"{len(ANGLES) - len(failures)} of {len(ANGLES)} blind reviews"
    lines = [str(failure) for failure in failures]
    lines += [f"{finding.id} ({finding.severity}): {finding.title}" for finding in findings if finding.serious]
    return Concluded(
        headline=f"The brief is written, after {count(len(findings), 'finding')} from {reviews}",
        lines=lines,
        files=[file],
        next=design_command("draft", file, flags),
    )
