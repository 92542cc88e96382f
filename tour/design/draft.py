"""`tour design draft`: a design, written a section at a time."""

import re
import shlex
from dataclasses import dataclass, field
from functools import partial
from itertools import count as numbers

from tour.checks import markdown
from tour.design.author import Author, keep, next_step
from tour.design.document import IMPLEMENTATION
from tour.engine.run import Run
from tour.journal.questions import Question
from tour.schema.arguments import DraftArguments
from tour.schema.events import Concluded
from tour.schema.fields import Data
from tour.schema.text import count, one_line

DRAFT = "design_draft.md"
MOST_OPTIONS = 3
MOST_CHOICES = 3  # for one section
SECTIONS = {
    "overview": ("Overview", "the problem, who has it, and the proposal in a few sentences"),
    "goals": ("Goals and Non-Goals", "goals that can be tested, non-goals, and open questions if there are any"),
    "journeys": ("User Journeys", "each as steps with a visible result, including the main ways of failing"),
    "plan": ("Technical Plan", "how it works within the real code, with a diagram in a ```mermaid block"),
    "alternatives": ("Alternatives", "what else could be done, and why each lost"),
    "risks": ("Risks and Mitigations", "what could go wrong, and what is done about each"),
    "implementation": (
        IMPLEMENTATION,
        "steps that each leave a working build, with every file written as Create `path` or Modify `path`, and each "
        "new name after the word add or new; then a `### Verification Plan` with the commands and tests that prove it",
    ),
}


class Option(Data):
    name: str
    tradeoffs: str


class SectionReply(Data):
    text: str = ""
    question: str = ""
    options: list[Option] = []
    pick: str = ""


def _faults(name: str, may_ask: bool, reply: SectionReply) -> list[str]:
    if reply.options and may_ask:
        sound = (
            2 <= len(reply.options) <= MOST_OPTIONS
            and reply.question
            and reply.pick in [each.name for each in reply.options]
        )
        return [] if sound else ["a choice needs a `question`, two or three `options`, and the name of one as `pick`"]
    lacks = {
        "`text` must hold the section, and `options` be empty": not reply.text.strip(),
        "the section needs a diagram in a code block": name == "plan" and "```" not in reply.text,
        "the section needs a Verification Plan": name == "implementation" and "verification" not in reply.text.lower(),
    }
    return [fault for fault, holds in lacks.items() if holds]


async def draft(run: Run, arguments: DraftArguments) -> bool:
    drafting = _Drafting(run, Author(run, "draft", SectionReply))
    brief = run.files.document(arguments.document).text
    opening = {"brief": brief, "project": drafting.author.project, "folder": arguments.folder}
    texts: dict[str, str] = {}
    for name, (title, about) in SECTIONS.items():
        first = await drafting.section(name, "section", title=title, about=about, opening=None if texts else opening)
        texts[name] = await drafting.author.until_approved(name, title, first, partial(drafting.revised, name))
    if drafting.open_questions:
        texts["goals"] += "\n\n### Open Questions\n\n" + "\n".join(f"- {line}" for line in drafting.open_questions)
    contradictions = (await drafting.author.write("contradictions", SectionReply, lambda _: [])).text.strip()

    name = next((heading.title for heading in markdown.headings(brief)), arguments.folder.rpartition("/")[2])
    parts = {title: texts[name] for name, (title, _) in SECTIONS.items()}
    last = {"Where This Draft Contradicts the Brief": contradictions or "Nowhere that the author could find."}
    body = "\n\n".join(f"## {title}\n\n{text}" for title, text in (parts | last).items())
    file = await keep(run, arguments.folder, DRAFT, f"# {one_line(name)}\n\n{body}\n")
    lines = [f"Open question: {line}" for line in drafting.open_questions]
    lines += [f"Contradicts the brief: {line.lstrip('-* ')}" for line in contradictions.split("\n") if line.strip()]
    command = f"{next_step(arguments, 'review', file)} --request {shlex.quote(arguments.as_typed)}"
    run.journal.emit(
        Concluded(
            headline=f"The draft is written, in {count(len(parts), 'section')}", lines=lines, files=[file], next=command
        )
    )
    return True


@dataclass
class _Drafting:
    run: Run
    author: Author
    open_questions: list[str] = field(default_factory=list)
    _asked: "numbers[int]" = field(default_factory=lambda: numbers(1))

    async def revised(self, name: str, wish: str) -> str:
        return await self.section(name, "revise", wish=wish)

    async def section(self, name: str, prompt: str, **values: object) -> str:
        """The author may put choices to the user before it writes."""
        for left in range(MOST_CHOICES, -1, -1):
            reply = await self.author.write(prompt, SectionReply, partial(_faults, name, bool(left)), **values)
            if not reply.options or not left:
                break
            prompt, values = "chosen", {"choice": await self._choose(name, reply)}
        return _under_its_heading(reply.text, SECTIONS[name][0])

    async def _choose(self, name: str, reply: SectionReply) -> str:
        listed = [f"{number}. {each.name}: {each.tradeoffs}" for number, each in enumerate(reply.options, 1)]
        shown = "\n".join([reply.question, *listed, f"The author would pick: {reply.pick}"])
        question = Question(f"{name}-choice", "Give a number or your own answer; Enter leaves it open.")
        answer = await self.run.user.answer(
            f"choice/{self.run.state.settings.round}/{next(self._asked)}", question, shown
        )
        if not answer:
            others = ", ".join(each.name for each in reply.options if each.name != reply.pick)
            self.open_questions.append(one_line(f"{reply.question} The author picked {reply.pick} over {others}.", 600))
        by_number = {str(number): each.name for number, each in enumerate(reply.options, 1)}
        return by_number.get(answer, answer) or reply.pick


def _under_its_heading(text: str, title: str) -> str:
    """Code writes the section's heading, so the text may not repeat it or hold one of the same rank."""
    lines = text.strip().split("\n")
    for heading in markdown.headings(text.strip()):
        line = lines[heading.line - 1]
        repeats = heading.line == 1 and heading.title.lower() == title.lower()
        lines[heading.line - 1] = "" if repeats else re.sub(r"^#{1,2} ", "### ", line)
    return "\n".join(lines).strip()
