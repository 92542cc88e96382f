"""The author: one conversation that reads the code and writes with the user.

An author who has read none of the project's source is sent back once to do so.
"""

from collections.abc import Awaitable, Callable
from typing import Generic, TypeVar

from pydantic import BaseModel

from tour.checks.symbols import is_source
from tour.files.workspace import Workspace
from tour.journal.questions import Question, User, approves
from tour.llm.client import Client
from tour.llm.conversation import Conversation
from tour.llm.faults import Unfinished
from tour.llm.prompts import fixed, listing, render, text_block
from tour.llm.structured import FaultyReply, ask_for, schema_of
from tour.llm.toolbox import Toolbox
from tour.schema.errors import Failed
from tour.schema.events import Account

ReplyT = TypeVar("ReplyT", bound=BaseModel)


class Author(Generic[ReplyT]):
    def __init__(
        self, client: Client, key: str, files: Workspace, reply_type: type[ReplyT], *, must_read: bool = True
    ) -> None:
        self.key = key
        self._reply_type = reply_type
        self._must_read = must_read and any(is_source(path) for path in files.all())
        self._toolbox = Toolbox(files)
        self._conversation = Conversation(
            client,
            key,
            Account(role="author"),
            client.grid.author or client.grid.planner,
            fixed("design/author"),
            self._toolbox,
            schema_of(reply_type),
        )

    async def write(self, prompt: str, faults_of: Callable[[ReplyT], list[str]], **values: object) -> ReplyT:
        """Send the named prompt, filled with `values`. A reply with faults goes back to the author."""

        def accept(reply: ReplyT) -> ReplyT:
            faults = []
            if self._must_read and not self._has_read_a_file():
                faults.append("you have not read any of the code: do so before you propose anything")
            self._must_read = False  # it is told only once
            faults += faults_of(reply)
            if faults:
                raise FaultyReply(faults)
            return reply

        message = [text_block(render(f"design/{prompt}", **values))]
        try:
            return await ask_for(self._conversation, message, self._reply_type, accept)
        except Unfinished as cause:
            raise Failed(f"the author gave no usable reply: {cause}", flags="--retry-failed") from None

    def _has_read_a_file(self) -> bool:
        return any(result.is_file_text for _, result in self._toolbox.results)


def project_listing(files: Workspace) -> str:
    """A long listing is cut, so sources come first, and of those the ones nearest to the root."""

    def importance(path: str) -> tuple[bool, int]:
        return not is_source(path), path.count("/")

    return listing(files, sorted(files.all(), key=importance))


async def revise_until_approved(
    user: User, key: str, *, name: str, title: str, text: str, revise: Callable[[str], Awaitable[str]]
) -> str:
    """Show the user a text until they approve it. `revise` turns their wish into the next version."""
    question = Question(name, "Press Enter to approve, or say what to change.", assumed="yes")
    version = 1
    while True:
        answer = await user.answer(f"{key}/{name}/{version}", question, f"## {title}\n\n{text}")
        if approves(answer):
            return text
        text = await revise(answer)
        version += 1
