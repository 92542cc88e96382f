"""The author, who reads the code and writes with the user."""

import os
import shlex
from collections.abc import Awaitable, Callable
from itertools import count
from typing import TypeVar

from pydantic import BaseModel

from tour.checks.symbols import is_source
from tour.engine.run import Run
from tour.files.apply import apply, replace_file
from tour.journal.questions import Question, approves
from tour.llm.conversation import Conversation, Unfinished
from tour.llm.prompts import fixed, listing, render, text_block
from tour.llm.structured import FaultyReply, ask_for, schema_of
from tour.llm.toolbox import Toolbox
from tour.schema.arguments import DesignArguments
from tour.schema.errors import Failed
from tour.schema.events import Account
from tour.schema.paths import on_disk

M = TypeVar("M", bound=BaseModel)


class Author:
    def __init__(self, run: Run, key: str, kind: type[BaseModel], *, must_read: bool = True) -> None:
        self.run, self.toolbox = run, Toolbox(run.files)
        route, key = run.grid.author or run.grid.planner, f"{key}/{run.state.settings.round}"
        self._talk = Conversation(
            run.client, key, Account(role="author"), route, fixed("design/author"), self.toolbox, schema_of(kind)
        )
        self._owes_reading = must_read and any(map(is_source, run.files.all()))

    @property
    def project(self) -> str:
        """A listing that puts the source first."""
        return listing(
            self.run.files, sorted(self.run.files.all(), key=lambda path: (not is_source(path), path.count("/")))
        )

    async def write(self, prompt: str, kind: type[M], faults: Callable[[M], list[str]], **values: object) -> M:
        def accept(reply: M) -> M:
            unread = self._owes_reading and not any(result.is_file_text for _, result in self.toolbox.results)
            self._owes_reading = False  # it is told once
            if found := (
                ["you have not read any of the code: do so before you propose anything"] if unread else []
            ) + faults(reply):
                raise FaultyReply(found)
            return reply

        try:
            return await ask_for(self._talk, [text_block(render(f"design/{prompt}", **values))], kind, accept)
        except Unfinished as cause:
            raise Failed(f"the author gave no usable reply: {cause}", flags="--retry-failed") from None

    async def until_approved(self, name: str, title: str, text: str, revise: Callable[[str], Awaitable[str]]) -> str:
        question = Question(name, "Press Enter to approve, or say what to change.", assumed="yes")
        for version in count(1):
            answer = await self.run.user.answer(f"{self._talk.key}/{name}/{version}", question, f"## {title}\n\n{text}")
            if approves(answer):
                break
            text = await revise(answer)
        return text


async def keep(run: Run, folder: str, name: str, text: str) -> str:
    """Write a document into the feature's folder, through the one writer. Gives its path for the user."""
    root, path = run.state.root, f"{folder}/{name}"
    before, after = run.files.entry(path), run.journal.put_file(text.encode())
    replace_file(run.folder / name, text.encode())  # so that a refusal below loses nothing
    if before and before.hash != after.hash:
        replace_file(kept := run.folder / "versions" / name, run.journal.get(before.hash))
        run.journal.note(f"the earlier {name} is kept as {kept}")

    async def write() -> list[str]:
        return apply(run.journal, root, {path: before}, {path: after})

    await run.journal.step(f"written/{name}", list[str], write)
    return os.path.relpath(root / on_disk(path))


def next_step(arguments: DesignArguments, command: str, file: str) -> str:
    return f"tour design {command} {shlex.quote(file)} {arguments.flags}".strip()
