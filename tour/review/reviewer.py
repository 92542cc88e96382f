"""One blind review."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from tour.checks.quotes import find_in_text
from tour.files.workspace import Workspace
from tour.llm.client import Client
from tour.llm.conversation import Conversation, Unfinished
from tour.llm.prompts import PromptBudget, fixed, render, template_source, text_block
from tour.llm.structured import NoValidReply, as_it_is, ask_for, schema_of
from tour.llm.toolbox import Toolbox
from tour.schema import paths
from tour.schema.errors import InputError, suggest
from tour.schema.events import Account
from tour.schema.fields import Data
from tour.schema.grid import PERSONAS
from tour.schema.reader import read_text

Severity = Literal["blocker", "major", "nit"]
SEVERITIES: list[Severity] = ["blocker", "major", "nit"]
PERSONAS_FOLDER = "docs/design/personas"
_is_hidden = paths.named_like(
    *("claude.md", "claude.local.md", "agents.md", "agents.override.md", "agent.md", "gemini.md", "conventions.md"),
    *("copilot-instructions.md", ".cursorrules", ".windsurfrules", ".clinerules", "*.instructions.md", "*.mdc"),
    *(".claude", ".cursor", ".gemini", ".codex", ".windsurf", ".agents"),
    *("*zoom_out_report.md", "comprehension_report.md", "critic_report.md", "implementation_readiness_report.md"),
    *("consolidated_review_report.md", "goldfish_review_report.md", "drift_report.md", "review.json", "decisions.yaml"),
)


class FindingReply(Data):
    severity: Severity
    title: str
    quote: str = ""
    reason: str = ""
    fix: str = ""


class ReviewReply(Data):
    summary: str = ""
    findings: list[FindingReply]


class Finding(FindingReply):
    id: str
    by: str  # like CR.critic
    line: int | None = None  # None if the quote is not in the document
    last_line: int | None = None

    @property
    def serious(self) -> bool:
        return self.severity != "nit"

    def located_in(self, document: str) -> "Finding":
        found = find_in_text(self.quote, document)
        return self.model_copy(update={"line": found and found.line, "last_line": found and found.last_line})

    def __str__(self) -> str:
        quote = f' On "{self.quote}":' if self.quote else ""
        return f"{self.id} ({self.severity}): {self.title}.{quote} {self.reason}" + (
            f" Fix: {self.fix}" if self.fix else ""
        )


def read_personas(folder: Path) -> dict[str, str]:
    """The user's own texts, which are data and never templates."""
    own = {file.stem: read_text(file) for file in folder.glob("*.md") if file.stem != "README"}
    if unknown := sorted(own.keys() - set(PERSONAS)):
        raise InputError(f'there is no persona "{unknown[0]}"', suggest(unknown[0], PERSONAS), str(folder))
    return own


def is_hidden(path: str) -> bool:
    """Whether it is an instruction file for agents, or an earlier report."""
    return any(map(_is_hidden, path.split("/")))


def blinded(files: Workspace) -> Workspace:
    return files.with_changes(dict.fromkeys(filter(is_hidden, files.all())))


@dataclass
class Panel:
    """What all the reviewers of one document have in common."""

    client: Client
    files: Workspace  # blinded
    request: str = ""
    personas: dict[str, str] = field(default_factory=dict)  # the user's own texts

    async def review(
        self, key: str, name: str, path: str, text: str, *, reading: list[str], brief: str = "", persona_text: str = ""
    ) -> ReviewReply | str:
        """`name` is like CR.critic. Gives the review, or why there is none after two tries."""
        persona = name.partition(".")[2]
        route = self.client.grid.reviewer_of(persona)
        # Its tools show the document only as far as it is meant to read it.
        files = self.files.with_changes({path: self.client.record.put_file(text.encode())})
        budget = PromptBudget.for_window(self.client.grid.models[route.model].context)
        shared = render(
            "review/document", request=self.request, path=path, text=text, reading=budget.show(files, reading)
        )
        role = persona_text or self.personas.get(persona) or template_source(f"review/{persona}")
        message = [*budget.blocks(shared, shared=True), text_block(render("review/role", persona=role, brief=brief))]
        for number, tries in [(1, 2), (2, 1)]:
            account, toolbox = Account(role="reviewer", lot=name), Toolbox(files, lot=name)
            system, schema = fixed("review/system"), schema_of(ReviewReply)
            talk = Conversation(self.client, f"{key}/{name}/{number}", account, route, system, toolbox, schema)
            try:
                return await ask_for(talk, message, ReviewReply, as_it_is, tries)
            except NoValidReply as cause:
                return str(cause)
            except Unfinished as cause:  # a conversation that was refused or capped cannot go on, so start anew
                why = str(cause)
        return why


def numbered(prefix: str, reviews: dict[str, ReviewReply | str], document: str) -> list[Finding]:
    found = [
        (name, each) for name, review in reviews.items() if not isinstance(review, str) for each in review.findings
    ]
    return [
        Finding(**each.model_dump(), id=f"{prefix}-{number}", by=name).located_in(document)
        for number, (name, each) in enumerate(found, 1)
    ]
