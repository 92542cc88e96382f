"""Asks blind reviewers to read a document.

Each starts a conversation of its own and can only read. One that fails twice is reported as a failure, and is never
taken to have found nothing.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field

from tour.concurrency import gather_limited
from tour.files.workspace import Workspace
from tour.llm.client import Client
from tour.llm.conversation import Conversation
from tour.llm.faults import Unfinished
from tour.llm.prompts import Block, PromptBudget, fixed, render, template_source, text_block
from tour.llm.structured import NoValidReply, as_it_is, ask_for, schema_of
from tour.llm.toolbox import Toolbox
from tour.review.blinding import blinded
from tour.review.findings import Replies, ReviewFailure, ReviewReply
from tour.schema.events import Account

_TRIES_BY_CONVERSATION = {1: 2, 2: 1}  # the second is held only if the first breaks off


@dataclass(frozen=True)
class Assignment:
    """What reviewers are asked to read."""

    path: str
    text: str  # the document, or the part of it that they are to see
    reading: list[str] = field(default_factory=list)  # other files, which are shown beside it
    brief: str = ""  # what they are told besides their persona


class Panel:
    """The reviewers of one document. A reviewer's name ends in its persona, like CR.critic."""

    def __init__(self, client: Client, files: Workspace, request: str, personas: dict[str, str]) -> None:
        """`personas` holds texts that take the place of the packaged ones."""
        self.visible_files = blinded(files)
        self._client = client
        self._request = request
        self._personas = personas

    async def review(self, key: str, reviewers: Sequence[str], assignment: Assignment) -> Replies:
        """Ask all of `reviewers` at once."""
        reviews = (self._review_by(reviewer, key, assignment) for reviewer in reviewers)
        replies = await gather_limited(reviews, len(reviewers))
        return dict(zip(reviewers, replies, strict=True))

    async def _review_by(self, reviewer: str, key: str, assignment: Assignment) -> ReviewReply | ReviewFailure:
        persona = reviewer.partition(".")[2]
        route = self._client.grid.reviewer_of(persona)
        # Its tools show the document only as far as it is meant to read it.
        document = self._client.record.put_file(assignment.text.encode())
        files = self.visible_files.with_changes({assignment.path: document})
        budget = PromptBudget.for_window(self._client.grid.models[route.model].context)
        message = self._message(persona, assignment, files, budget)

        for number, tries in _TRIES_BY_CONVERSATION.items():
            conversation = Conversation(
                self._client,
                f"{key}/{reviewer}/{number}",
                Account(role="reviewer", lot=reviewer),
                route,
                fixed("review/system"),
                Toolbox(files, lot=reviewer),
                schema_of(ReviewReply),
            )
            try:
                return await ask_for(conversation, message, ReviewReply, as_it_is, tries)
            except NoValidReply as cause:
                return ReviewFailure(reviewer, str(cause))
            except Unfinished as cause:
                # A conversation that was refused or capped cannot go on, but a new one may do better.
                failure = ReviewFailure(reviewer, str(cause))
        return failure

    def _message(self, persona: str, assignment: Assignment, files: Workspace, budget: PromptBudget) -> list[Block]:
        """What all reviewers share comes first, so that the provider can cache it."""
        shared = render(
            "review/document",
            request=self._request,
            path=assignment.path,
            text=assignment.text,
            reading=budget.show(files, assignment.reading),
        )
        persona_text = self._personas.get(persona) or template_source(f"review/{persona}")
        role = render("review/role", persona=persona_text, brief=assignment.brief)
        return [*budget.blocks(shared, shared=True), text_block(role)]
