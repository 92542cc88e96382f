"""`tour design draft`: a design, written a section at a time.

The user approves each section. A choice that they leave to the author is listed in the draft as an open question.
"""

import posixpath
import re
import shlex
from dataclasses import dataclass, field
from functools import partial

from tour.checks import markdown
from tour.design.author import Author, project_listing, revise_until_approved
from tour.design.document import IMPLEMENTATION_TITLE
from tour.design.output import design_command, save_document
from tour.engine.run import Run
from tour.journal.questions import Question, User
from tour.schema.arguments import DraftArguments
from tour.schema.events import Concluded
from tour.schema.fields import Data
from tour.schema.text import count, one_line

DRAFT = "design_draft.md"
MIN_OPTIONS = 2
MAX_OPTIONS = 3
MAX_CHOICES_PER_SECTION = 3
_MAX_OPEN_QUESTION = 600  # characters


@dataclass(frozen=True)
class DraftSection:
    name: str  # in an answers file
    title: str
    about: str  # what the author is told to write


SECTIONS = (
    DraftSection("overview", "Overview", "the problem, who has it, and the proposal in a few sentences"),
    DraftSection(
        "goals", "Goals and Non-Goals", "goals that can be tested, non-goals, and open questions if there are any"
    ),
    DraftSection(
        "journeys", "User Journeys", "each as steps with a visible result, including the main ways of failing"
    ),
    DraftSection("plan", "Technical Plan", "how it works within the real code, with a diagram in a ```mermaid block"),
    DraftSection("alternatives", "Alternatives", "what else could be done, and why each lost"),
    DraftSection("risks", "Risks and Mitigations", "what could go wrong, and what is done about each"),
    DraftSection(
        "implementation",
        IMPLEMENTATION_TITLE,
        "steps that each leave a working build, with every file written as Create `path` or Modify `path`, and each "
        "new name after the word add or new; then a `### Verification Plan` with the commands and tests that prove it",
    ),
)


class Option(Data):
    name: str
    tradeoffs: str


class SectionReply(Data):
    """Either the section's `text`, or a choice for the user."""

    text: str = ""
    question: str = ""
    options: list[Option] = []
    pick: str = ""


@dataclass(frozen=True)
class _DraftContent:
    texts: dict[DraftSection, str]
    open_questions: list[str]
    contradictions: str  # where it departs from the brief


async def draft(run: Run, arguments: DraftArguments) -> bool:
    round_number = run.state.settings.round
    author = Author(run.client, f"draft/{round_number}", run.files, SectionReply)
    drafter = _Drafter(author, run.user, choice_key=f"choice/{round_number}")
    brief = run.files.document(arguments.document).text
    opening = {"brief": brief, "project": project_listing(run.files), "folder": arguments.folder}
    content = await drafter.write(opening)

    file = await save_document(
        f"{arguments.folder}/{DRAFT}",
        _draft_text(_title(brief, arguments.folder), content),
        journal=run.journal,
        snapshot=run.files,
        root=run.state.root,
        run_folder=run.folder,
    )
    run.journal.emit(_conclusion(file, content, arguments))
    return True


@dataclass
class _Drafter:
    """Takes the author and the user through the sections."""

    author: Author[SectionReply]
    user: User
    choice_key: str
    choices_asked: int = 0
    open_questions: list[str] = field(default_factory=list)

    async def write(self, opening: dict[str, str]) -> _DraftContent:
        """`opening` is what the author is told once, with the first section."""
        first, *others = SECTIONS
        texts = {first: await self._approved_section(first, opening)}
        for section in others:
            texts[section] = await self._approved_section(section, opening=None)
        contradictions = await self.author.write("contradictions", faults_of=lambda _: [])
        return _DraftContent(texts, self.open_questions, contradictions.text.strip())

    async def _approved_section(self, section: DraftSection, opening: dict[str, str] | None) -> str:
        async def revise(wish: str) -> str:
            return await self._section_text(section, "revise", wish=wish)

        text = await self._section_text(section, "section", title=section.title, about=section.about, opening=opening)
        return await revise_until_approved(
            self.user, self.author.key, name=section.name, title=section.title, text=text, revise=revise
        )

    async def _section_text(self, section: DraftSection, prompt: str, **values: object) -> str:
        """The author may put a few choices to the user before it writes."""
        reply = await self.author.write(prompt, partial(_reply_faults, section), **values)
        choices_left = MAX_CHOICES_PER_SECTION
        while reply.options and choices_left:
            choice = await self._ask_for_choice(section, reply)
            choices_left -= 1
            faults_of = _reply_faults if choices_left else _text_faults
            reply = await self.author.write("chosen", partial(faults_of, section), choice=choice)
        return _fit_under_heading(reply.text, section.title)

    async def _ask_for_choice(self, section: DraftSection, reply: SectionReply) -> str:
        options = {str(number): option for number, option in enumerate(reply.options, 1)}
        lines = [reply.question]
        lines += [f"{number}. {option.name}: {option.tradeoffs}" for number, option in options.items()]
        lines.append(f"The author would pick: {reply.pick}")
        question = Question(f"{section.name}-choice", "Give a number or your own answer; Enter leaves it open.")

        self.choices_asked += 1
        answer = await self.user.answer(f"{self.choice_key}/{self.choices_asked}", question, "\n".join(lines))
        if not answer:
            self.open_questions.append(_open_question(reply))
            return reply.pick
        if answer in options:
            return options[answer].name or reply.pick
        return answer


def _reply_faults(section: DraftSection, reply: SectionReply) -> list[str]:
    if not reply.options:
        return _text_faults(section, reply)
    names = [option.name for option in reply.options]
    if reply.question and reply.pick in names and MIN_OPTIONS <= len(names) <= MAX_OPTIONS:
        return []
    return ["a choice needs a `question`, two or three `options`, and the name of one as `pick`"]


def _text_faults(section: DraftSection, reply: SectionReply) -> list[str]:
    faults = []
    if not reply.text.strip():
        faults.append("`text` must hold the section, and `options` be empty")
    if section.name == "plan" and "```" not in reply.text:
        faults.append("the section needs a diagram in a code block")
    if section.name == "implementation" and "verification" not in reply.text.lower():
        faults.append("the section needs a Verification Plan")
    return faults


def _open_question(reply: SectionReply) -> str:
    others = ", ".join(option.name for option in reply.options if option.name != reply.pick)
    return one_line(f"{reply.question} The author picked {reply.pick} over {others}.", _MAX_OPEN_QUESTION)


def _fit_under_heading(text: str, title: str) -> str:
    """Code writes the section's heading, so the text may not repeat it or hold one of the same rank."""
    text = text.strip()
    lines = text.split("\n")
    for heading in markdown.headings(text):
        index = heading.line - 1
        if index == 0 and heading.title.lower() == title.lower():
            lines[index] = ""
        else:
            lines[index] = re.sub(r"^#{1,2} ", "### ", lines[index])
    return "\n".join(lines).strip()


def _title(brief: str, folder: str) -> str:
    headings = markdown.headings(brief)
    if headings:
        return headings[0].title
    return posixpath.basename(folder)


def _draft_text(title: str, content: _DraftContent) -> str:
    blocks = [f"# {one_line(title)}"]
    for section, text in content.texts.items():
        blocks += [f"## {section.title}", text]
        if section.name == "goals" and content.open_questions:
            blocks.append("### Open Questions")
            blocks.append("\n".join(f"- {question}" for question in content.open_questions))
    blocks.append("## Where This Draft Contradicts the Brief")
    blocks.append(content.contradictions or "Nowhere that the author could find.")
    return "\n\n".join(blocks) + "\n"


def _conclusion(file: str, content: _DraftContent, arguments: DraftArguments) -> Concluded:
    lines = [f"Open question: {question}" for question in content.open_questions]
    for line in content.contradictions.split("\n"):
        if line.strip():
            lines.append(f"Contradicts the brief: {line.lstrip('-* ')}")
    review_command = design_command("review", file, arguments.flags)
    return Concluded(
        headline=f"The draft is written, in {count(len(content.texts), 'section')}",
        lines=lines,
        files=[file],
        next=f"{review_command} --request {shlex.quote(arguments.as_typed)}",
    )
