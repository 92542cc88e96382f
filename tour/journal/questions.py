"""Questions to the user. Each answer is a step, so none is asked twice."""

import re
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from functools import partial
from typing import NamedTuple

from tour.journal.record import Record
from tour.schema.errors import InputError, Paused
from tour.schema.reader import parse_yaml

Ask = Callable[[str], Awaitable[str]]
KEY_PREFIX = "answer/"

_APPROVALS = {"", "y", "yes", "ok", "approve", "approved", "confirm", "true"}
# A lower-case word, or the id of a stage or a finding. So "Note: …" is prose, not an answer named "Note".
_QUESTION_NAME = re.compile(r"[a-z0-9_-]+|[A-Z]{2}(-[\w-]+)?")
_NEEDS_ANSWER = "The run needs your answer:"
_LISTED_NUMBER = re.compile(r"\n  (\d+): ")


class Question(NamedTuple):
    name: str  # its key in an answers file
    text: str
    choices: Sequence[str] = ()  # with none, any answer will do
    assumed: str | None = ""  # the answer under --yes; None if only a person may answer
    passing: str | None = None  # an answer like "not now", which is not recorded, so that a resume asks again


def approves(answer: str) -> bool:
    return answer.strip(" .!\n").lower() in _APPROVALS


class _AnswersFile:
    """What is left of the file of `--answers`: answers by the names of their questions, or one answer in prose."""

    def __init__(self, text: str) -> None:
        self._whole_text = text.strip()  # empty once any of it has been taken
        self._by_name = _named_answers(text)

    @property
    def names(self) -> list[str]:
        return list(self._by_name)

    def assign_prose(self, name: str) -> None:
        """If the file is prose, make it the answer to this question."""
        if self._whole_text and not self._by_name:
            self._by_name[name] = self._whole_text

    def take(self, name: str) -> str | None:
        if name not in self._by_name:
            return None
        self._whole_text = ""
        return self._by_name.pop(name).strip()

    def take_whole(self, questions: list[Question]) -> str | None:
        """A file that is unused, and names none of these questions, answers them all together."""
        if not self._whole_text:
            return None
        if any(question.name in self._by_name for question in questions):
            return None
        text = self._whole_text
        self._whole_text = ""
        self._by_name = {}
        return text


def _named_answers(text: str) -> dict[str, str]:
    """Empty unless the text is YAML whose keys could all be names of questions."""
    try:
        data = parse_yaml(text, "answers").data
    except InputError:
        return {}
    if not isinstance(data, dict):
        return {}
    answers = {}
    for name, answer in data.items():
        if not _QUESTION_NAME.fullmatch(name):
            return {}
        answers[name] = "" if answer is None else str(answer)
    return answers


class User:
    """Answers come from a file, else from --yes, else from the terminal. Without any, the run pauses."""

    def __init__(self, record: Record, ask: Ask | None = None, answers: str = "", yes: bool = False) -> None:
        self.record = record
        self.terminal = ask
        self.yes = yes
        self._file = _AnswersFile(answers)

    @property
    def unused(self) -> list[str]:
        """The names in the answers file that no question has taken."""
        return self._file.names

    async def answer(self, key: str, question: Question, shown: str = "") -> str:
        """The answer to one question. `shown` is what the question is about."""
        step_key = KEY_PREFIX + key
        recorded = self.record.recalled(step_key, str)
        if recorded is not None:
            return recorded

        self._file.assign_prose(question.name)
        answer = await self._ask_until_valid(question, shown)
        if answer != question.passing:
            self.record.remember(step_key, str, answer)
        return answer

    async def answer_all(self, key: str, questions: list[Question]) -> str:
        """One round of questions, and their answers as one text; empty if none was answered."""
        step_key = KEY_PREFIX + key
        return await self.record.step(step_key, str, partial(self._ask_round, step_key, questions))

    async def _ask_until_valid(self, question: Question, shown: str) -> str:
        while True:
            answer = await self._ask(question, shown)
            if not question.choices:
                return answer
            choice = _choice_meant(answer, question.choices)
            if choice is not None:
                return choice
            shown = f'"{answer}" is not one of the choices.'

    async def _ask_round(self, step_key: str, questions: list[Question]) -> str:
        """Each answer is a step of its own, so that a pause in the middle of the round loses none."""
        whole_file = self._file.take_whole(questions)
        if whole_file is not None:
            return whole_file

        answered = []
        for index, question in enumerate(questions):
            ask = partial(self._ask, question, following=questions[index + 1 :])
            answer = await self.record.step(f"{step_key}/{question.name}", str, ask)
            if answer:
                answered.append(f"{question.text}\n{answer}")
        return "\n\n".join(answered)

    async def _ask(self, question: Question, shown: str = "", following: Sequence[Question] = ()) -> str:
        """If the run must pause, it also prints the `following` questions, so that one file can answer them all."""
        from_file = self._file.take(question.name)
        if from_file is not None:
            return from_file
        if self.yes and question.assumed is not None:
            return question.assumed

        preface = f"{shown}\n\n" if shown else ""
        if self.terminal:
            with suppress(EOFError):
                typed = await self.terminal(preface + _with_choices(question))
                return typed.strip()
        raise _pause(preface, [question, *following])


def _pause(preface: str, questions: list[Question]) -> Paused:
    first = questions[0]
    listing = "\n".join(f"  {question.name}: {_with_choices(question)}" for question in questions)
    hint = f'answer in a file, as plain text or as lines like "{first.name}: your answer"'
    if first.assumed is not None:
        hint += "; or go on with --yes"
    return Paused(f"{preface}{_NEEDS_ANSWER}\n{listing}", hint, flags="--answers FILE")


def questions_in(pause_message: str) -> list[Question]:
    """The open questions of the planner, which numbers them, from the message of the run that they paused."""
    _, _, listing = pause_message.partition(_NEEDS_ANSWER)
    _, *parts = _LISTED_NUMBER.split(listing)
    return [Question(name, text) for name, text in zip(parts[::2], parts[1::2], strict=True)]


def _with_choices(question: Question) -> str:
    if not question.choices:
        return question.text
    return f"{question.text} [{' / '.join(question.choices)}]"


def _choice_meant(answer: str, choices: Sequence[str]) -> str | None:
    """The one choice that starts with the answer; None if there is none, or several."""
    if not answer:
        return None
    candidates = [choice for choice in choices if choice.startswith(answer.lower())]
    return candidates[0] if len(candidates) == 1 else None
