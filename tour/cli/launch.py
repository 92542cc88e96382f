"""Starts or resumes a run of any kind under the live view, and exits with its code."""

import asyncio
import os
import shutil
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any, NoReturn

import typer

from tour.api import Options, Result
from tour.api.intake import Intake
from tour.api.signals import blocking
from tour.api.start import start
from tour.cli.flags import Flags
from tour.cli.keywords import api_keywords
from tour.report import terminal
from tour.report.closing import closing
from tour.report.live import View
from tour.schema.text import printable

_MAX_ANSWER_BYTES = 65_536


def launch(flags: Flags, action: Callable[..., Result]) -> NoReturn:
    result = run_in_view(flags, action)
    raise typer.Exit(result.exit_code)


def run_in_view(flags: Flags, action: Callable[..., Result]) -> Result:
    """`action` takes the keywords of the Python API."""
    view = View()
    ask = partial(_ask, view) if _is_interactive() else None
    try:
        result = action(**api_keywords(flags), watch=view.watch, ask=ask)
    finally:
        view.pause()
    terminal.say(view.out, closing(result.state, result.folder, result.error))
    if flags.get("json"):
        _print_report(result.folder / "report.json")
    return result


def launch_new(flags: Flags, read_input: Callable[[Options], Intake]) -> NoReturn:
    """Start a run from what `read_input` gives."""

    def action(**keywords: Any) -> Result:
        options = Options(**keywords)
        return blocking(start(read_input(options), options))  # unnamed, so that `start` can let go of the input

    launch(flags, action)


def _print_report(file: Path) -> None:
    if not file.exists():
        return
    with file.open(encoding="utf-8") as report:
        shutil.copyfileobj(report, sys.stdout)


def _is_interactive() -> bool:
    return sys.stdin is not None and sys.stdin.isatty() and sys.stderr.isatty()


async def _ask(view: View, question: str) -> str:
    view.pause()
    print(f"\n{printable(question)}\n> ", end="", file=sys.stderr, flush=True)
    line = await _read_line()
    if not line:
        raise EOFError
    return line.decode(sys.stdin.encoding, "replace")


async def _read_line() -> bytes:
    """Waits in the event loop, so that Ctrl-C ends the run cleanly in the middle of a question."""
    loop = asyncio.get_running_loop()
    readable = asyncio.Event()
    loop.add_reader(sys.stdin, readable.set)
    try:
        await readable.wait()
        return os.read(sys.stdin.fileno(), _MAX_ANSWER_BYTES)
    except OSError:
        return b""  # the terminal has gone
    finally:
        loop.remove_reader(sys.stdin)
