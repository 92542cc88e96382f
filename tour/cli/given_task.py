"""The three ways to give `run`, `plan` and `check` their task: a file, standard input, or --goal."""

import os
import sys
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from tour.cli.flags import Flags
from tour.schema.errors import InputError

if TYPE_CHECKING:
    from tour.schema.reader import Source

TaskWords = Annotated[
    list[str] | None,
    typer.Argument(
        metavar="TASK | PATH",
        help="A task file, a design document to build, or - for standard input. With --goal, the materials.",
        show_default=False,
    ),
]
OF_A_GOAL = ["goal", "check", "done"]


def take_task(words: list[str] | None, flags: Flags) -> "Path | Source":
    """Takes the flags that describe the task out of `flags`."""
    from tour.api import typed_task

    words = words or []
    goal = flags.pop("goal", None)
    checks = flags.pop("check", [])
    sentences = flags.pop("done", [])
    if goal is not None:
        if "-" in words:
            raise InputError("--goal and a task on standard input do not go together")
        return typed_task.from_flags(goal, words, checks, sentences, flags.get("root"))
    if checks or sentences:
        raise InputError("--check and --done go with --goal", "in a task file, write them under `done`")
    if not words:
        raise InputError("there is no task", 'name a task file, or pass --goal "what you want" and the files to read')
    if len(words) > 1 or (" " in words[0] and not Path(words[0]).suffix and not Path(words[0]).exists()):
        raise InputError(f'"{" ".join(words)}" is not one task file', "to give a goal in words, pass it with --goal")
    if words == ["-"]:
        return _from_standard_input()
    return Path(words[0])


def _from_standard_input() -> "Source":
    from tour.api import typed_task

    if sys.stdin is None:
        raise InputError("standard input is closed", "pipe a task into `tour run -`")
    source = typed_task.from_stream(sys.stdin.buffer)
    with suppress(OSError):  # there may be no terminal
        # The task has used up standard input, so an approval or an answer is read from the terminal.
        sys.stdin = Path(os.ttyname(sys.stderr.fileno())).open()  # noqa: SIM115
    return source
