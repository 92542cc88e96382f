"""Errors, split by who must act on them."""

import difflib
import importlib.util
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

Status = Literal["verified", "failed", "error", "paused", "interrupted"]
EXIT_CODES: dict[str, int] = {"verified": 0, "failed": 1, "error": 3, "paused": 4, "interrupted": 130}
BAD_INPUT = 2


@dataclass(frozen=True)
class Problem:
    message: str
    hint: str = ""
    where: str = ""

    def __str__(self) -> str:
        head = f"{self.where}: error" if self.where else "error"
        return f"{head}: {self.message}" + (f"\n  hint: {self.hint}" if self.hint else "")


class TourError(Exception):
    """A key, a provider, the sandbox, the disk or a lock is in the way. The run can be resumed."""

    status: Status = "error"

    def __init__(self, message: str, hint: str = "", where: str = "", *, flags: str = "") -> None:
        super().__init__(message)
        self.flags = flags  # those that `tour resume` needs, to get past it
        self.problems = [Problem(message, hint, where)]

    @staticmethod
    def from_os(error: OSError) -> "TourError":
        hint = "check that the disk has room and that the folder can be written, then try again"
        return TourError(f"cannot use {error.filename or 'a file'}: {error.strerror or error}", hint)

    def __str__(self) -> str:
        return "\n".join(map(str, self.problems))

    @property
    def exit_code(self) -> int:
        return EXIT_CODES[self.status]


class InputError(TourError):
    """The user must mend a file or a flag."""

    @classmethod
    def of(cls, problems: Iterable[Problem]) -> "InputError":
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
    def __init__(self, needed: float) -> None:
        super().__init__("the next call does not fit in the budget")
        self.needed = needed


def suggest(word: str, known: Iterable[str]) -> str:
    """A hint that names the nearest valid word, or all of them when they are few."""
    words = list(known)
    if nearest := difflib.get_close_matches(word.lower(), words[:5000], n=1):
        return f'did you mean "{nearest[0]}"?'
    return f"choose from: {', '.join(words)}" if 0 < len(words) <= 20 else ""


def require_extra(extra: str, *modules: str) -> None:
    for module in modules:
        try:
            found = importlib.util.find_spec(module)
        except ModuleNotFoundError:
            found = None
        if not found:
            hint = f"in a clone of tour-de-controle, run: pip install '.[{extra}]'"
            raise InputError(f'this needs the extra "tour-de-controle[{extra}]", which is not installed', hint)
