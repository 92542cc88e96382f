"""Runs anything that is a run, under the live view, and exits with its code."""

import asyncio
import os
import shutil
import sys
from collections.abc import Callable
from functools import partial
from typing import Any, NoReturn

import typer

from tour.api import Options, Result
from tour.api.intake import Intake
from tour.api.signals import blocking
from tour.api.start import start
from tour.cli.app import Flags
from tour.report import terminal
from tour.report.live import View
from tour.schema.errors import InputError
from tour.schema.fields import amount
from tour.schema.text import printable


def options_from(flags: Flags) -> Flags:
    """The flags as the keywords of the Python API."""
    keywords = {name: value for name, value in flags.items() if name != "json"}
    if "budget" in flags:
        try:
            keywords["budget"] = amount(flags["budget"])
        except ValueError as error:
            raise InputError(f"--budget: {error}", "write it like 2.50") from None
    if "only" in flags:
        keywords["only"] = [id.strip() for given in flags["only"] for id in given.split(",")]
    return keywords


def launch(flags: Flags, action: Callable[..., Result]) -> NoReturn:
    """`action` takes the keywords of the Python API."""
    view = View()
    ask = partial(_ask, view) if sys.stdin and sys.stdin.isatty() and sys.stderr.isatty() else None
    try:
        result = action(**options_from(flags), watch=view.watch, ask=ask)
    finally:
        view.pause()
    terminal.say(view.out, terminal.closing(result.state, result.folder, result.error))
    if flags.get("json") and (result.folder / "report.json").exists():
        with (result.folder / "report.json").open(encoding="utf-8") as report:
            shutil.copyfileobj(report, sys.stdout)
    raise typer.Exit(result.exit_code)


def launch_new(flags: Flags, intake: Callable[[Options], Intake]) -> NoReturn:
    def action(**keywords: Any) -> Result:
        options = Options(**keywords)
        return blocking(start(intake(options), options))

    launch(flags, action)


async def _ask(view: View, question: str) -> str:
    """Reads through the event loop, so that Ctrl-C ends the run cleanly in the middle of a question."""
    view.pause()
    print(f"\n{printable(question)}\n> ", end="", file=sys.stderr, flush=True)
    loop, typed = asyncio.get_running_loop(), asyncio.Event()
    loop.add_reader(sys.stdin, typed.set)
    try:
        await typed.wait()
        line = os.read(sys.stdin.fileno(), 1 << 16)
    except OSError:
        line = b""
    finally:
        loop.remove_reader(sys.stdin)
    if not line:
        raise EOFError
    return line.decode(sys.stdin.encoding, "replace")
