"""Errors, split by who must act on them."""

import difflib
import importlib.util
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

Status = Literal["verified", "accepted", "failed", "error", "paused", "interrupted"]
EXIT_CODES: dict[str, int] = {"verified": 0, "accepted": 0, "failed": 1, "error": 3, "paused": 4, "interrupted": 130}
GOOD_ENDS = ("verified", "accepted")  # the run delivered all that it was to
BAD_INPUT = 2

_MAX_WORDS_COMPARED = 5000
_MAX_WORDS_LISTED = 20


@dataclass(frozen=True)
class Problem:
    """One thing that is wrong, printed as a compiler would print it."""

    message: str
    hint: str = ""
    where: str = ""  # such as "task.yaml:14:5"

    def __str__(self) -> str:
        text = f"error: {self.message}"
        if self.where:
            text = f"{self.where}: {text}"
        if self.hint:
            text += f"\n  hint: {self.hint}"
        return text


class TourError(Exception):
    """A key, a provider, the sandbox, the disk or a lock is in the way. The run can be resumed."""

    status: Status = "error"

    def __init__(self, message: str, hint: str = "", where: str = "", *, flags: str = "") -> None:
        super().__init__(message)
        self.flags = flags  # those that `tour resume` needs, to get past it
        self.problems = [Problem(message, hint, where)]

    @staticmethod
    def from_os(error: OSError) -> "TourError":
        file = error.filename or "a file"
        reason = error.strerror or error
        hint = "check that the disk has room and that the folder can be written, then try again"
        return TourError(f"cannot use {file}: {reason}", hint)

    def __str__(self) -> str:
        return "\n".join(map(str, self.problems))

    @property
    def exit_code(self) -> int:
        return EXIT_CODES[self.status]


class InputError(TourError):
    """The user must mend a file or a flag."""

    @classmethod
    def of(cls, problems: Iterable[Problem]) -> "InputError":
        """One error that reports all these problems, each of them once."""
        error = cls("bad input")
        error.problems = list(dict.fromkeys(problems))
        return error

    @property
    def exit_code(self) -> int:
        return BAD_INPUT


class Failed(TourError):
    """All worked as it should, and the answer is no."""

    status = "failed"


class Paused(TourError):
    """Only the user can let the run go on."""

    status = "paused"


class OutOfBudget(Paused):
    """The next call could cost `needed` USD, which is more than is left."""

    def __init__(self, needed: float) -> None:
        super().__init__("the next call does not fit in the budget")
        self.needed = needed


def suggest(word: str, known: Iterable[str]) -> str:
    """A hint that names the nearest valid word, or all of them when they are few."""
    words = list(known)
    nearest = difflib.get_close_matches(word.lower(), words[:_MAX_WORDS_COMPARED], n=1)
    if nearest:
        return f'did you mean "{nearest[0]}"?'
    if 0 < len(words) <= _MAX_WORDS_LISTED:
        return f"choose from: {', '.join(words)}"
    return ""


def require_extra(extra: str, *modules: str) -> None:
    """Raise InputError, saying how to install the extra, unless all these modules of it are there."""
    if all(_is_installed(module) for module in modules):
        return
    hint = f"in a clone of tour-de-controle, run: pip install '.[{extra}]'"
    raise InputError(f'this needs the extra "tour-de-controle[{extra}]", which is not installed', hint)


def _is_installed(module: str) -> bool:
    try:
        return importlib.util.find_spec(module) is not None
    except ModuleNotFoundError:  # the package that would hold it is missing too
        return False
