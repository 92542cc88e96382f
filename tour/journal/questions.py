"""Questions to the user. Each answer is a step, so none is asked twice."""

import re
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from typing import NamedTuple

from tour.journal.record import Record
from tour.schema.errors import InputError, Paused
from tour.schema.reader import parse_yaml

Ask = Callable[[str], Awaitable[str]]
KEY_PREFIX = "answer/"
_APPROVALS = {"", "y", "yes", "ok", "approve", "approved", "confirm", "true"}


class Question(NamedTuple):
    name: str  # its key in an answers file
    text: str
    choices: Sequence[str] = ()
    assumed: str | None = ""  # the answer under --yes; None if only a person may answer
    passing: str | None = None  # an answer like "not now", which is not recorded, so that a resume asks again


def approves(answer: str) -> bool:
    return answer.strip(" .!\n").lower() in _APPROVALS


class User:
    """Answers come from a file, else from --yes, else from the terminal. Without any, the run pauses."""

    def __init__(self, record: Record, ask: Ask | None = None, answers: str = "", yes: bool = False) -> None:
        self.record, self.terminal, self.yes = record, ask, yes
        self._unused = answers.strip()
        self._named: dict[str, str] = {}
        with suppress(InputError):  # an answer in prose need not be YAML
            data = parse_yaml(answers, "answers").data
            if isinstance(data, dict) and all(re.fullmatch(r"[a-z0-9_-]+|[A-Z]{2}(-[\w-]+)?", name) for name in data):
                self._named = {name: "" if answer is None else str(answer) for name, answer in data.items()}

    @property
    def unused(self) -> list[str]:
        """The names in the answers file that no question has taken."""
        return list(self._named)

    async def answer(self, key: str, question: Question, shown: str = "") -> str:
        """`shown` is what the question is about."""
        if (recorded := self.record.recalled(KEY_PREFIX + key, str)) is not None:
            return recorded
        if self._unused and not self._named:
            self._named[question.name] = self._unused
        answer = await self._find(question, shown, [question])
        while (choice := _chosen(answer, question.choices)) is None:
            answer = await self._find(question, f'"{answer}" is not one of the choices.', [question])
        return choice if choice == question.passing else self.record.remember(KEY_PREFIX + key, str, choice)

    async def answer_all(self, key: str, questions: list[Question]) -> str:
        """One round of questions, and their answers as one text; empty if none was answered."""

        async def find() -> str:
            if self._unused and not any(question.name in self._named for question in questions):
                whole, self._unused, self._named = self._unused, "", {}
                return whole
            answers = []
            for at, question in enumerate(questions):

                async def one(at: int = at) -> str:
                    return await self._find(questions[at], "", questions[at:])

                if answer := await self.record.step(f"{KEY_PREFIX}{key}/{question.name}", str, one):
                    answers.append(f"{question.text}\n{answer}")
            return "\n\n".join(answers)

        return await self.record.step(KEY_PREFIX + key, str, find)

    async def _find(self, question: Question, shown: str, left: list[Question]) -> str:
        if question.name in self._named:
            self._unused = ""
            return self._named.pop(question.name).strip()
        if self.yes and question.assumed is not None:
            return question.assumed
        about = f"{shown}\n\n" if shown else ""
        if self.terminal:
            with suppress(EOFError):
                return (await self.terminal(about + _worded(question))).strip()
        asked = "\n".join(f"  {each.name}: {_worded(each)}" for each in left)
        hint = f'answer in a file, as plain text or as lines like "{question.name}: your answer"'
        hint += "" if question.assumed is None else "; or go on with --yes"
        raise Paused(f"{about}The run needs your answer:\n{asked}", hint, flags="--answers FILE")


def _worded(question: Question) -> str:
    return question.text + (f" [{' / '.join(question.choices)}]" if question.choices else "")


def _chosen(answer: str, choices: Sequence[str]) -> str | None:
    if not choices:
        return answer
    fitting = [choice for choice in choices if answer and choice.startswith(answer.lower())]
    return fitting[0] if len(fitting) == 1 else None
