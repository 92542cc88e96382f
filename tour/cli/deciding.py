"""The commands by which the user has the last word. Each then goes on with the run, as `resume` does."""

from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from tour.cli.app import app, command
from tour.cli.flags import Flags
from tour.cli.running import OF_RESUME
from tour.schema.errors import InputError

_FLAGS = [flag for flag in OF_RESUME if flag not in ("auto_accept", "decisions")]
_Run = Annotated[str, typer.Argument(help="A run's folder or id.")]
_Lot = Annotated[str, typer.Argument(help="A lot or a family, by any unique part of its id.")]


@command(app, 'tour accept reports/20260114-093000-ab12 north --why "The exact figure is wanted."', _FLAGS)
def accept(
    run: _Run,
    lot: _Lot,
    file: Annotated[Path | None, typer.Option("--file", metavar="FILE", help="Your own version.")] = None,
    cell: Annotated[
        tuple[str, str, str] | None, typer.Option(metavar="ITEM COLUMN VALUE", help="Set one cell of a table.")
    ] = None,
    why: Annotated[str, typer.Option(metavar="TEXT", help="Your reason, for the report.")] = "",
    without: Annotated[
        list[str] | None, typer.Option(metavar="PATH", help="Leave out the lot's change to this file. Repeatable.")
    ] = None,
    *,
    flags: Flags,
) -> None:
    """Take a lot's draft, or your own edit of it in deliverables/ or drafts/, whatever the verifier said."""
    from tour import api
    from tour.cli.launch import launch

    launch(flags, partial(api.accept, run, lot, file=file, cell=cell, why=why, without=without or ()))


@command(app, 'tour reject reports/20260114-093000-ab12 north "The figure is last year\'s."', _FLAGS)
def reject(
    run: _Run,
    lot: _Lot,
    text: Annotated[str, typer.Argument(help="What is wrong.")],
    cell: Annotated[
        tuple[str, str] | None, typer.Option(metavar="ITEM COLUMN", help="Send back only this cell of a table.")
    ] = None,
    *,
    flags: Flags,
) -> None:
    """Send a lot up a new ladder with your complaint, which becomes its next criterion."""
    from tour import api
    from tour.cli.launch import launch

    launch(flags, partial(api.reject, run, lot, text, cell=cell))


@command(app, 'tour revise reports/20260114-093000-ab12 "Give all amounts in dollars."', _FLAGS)
def revise(
    run: _Run,
    words: Annotated[
        list[str], typer.Argument(metavar="[LOT] TEXT", help="What is to change. Without LOT, the planner picks.")
    ],
    *,
    flags: Flags,
) -> None:
    """Change the accepted files. The earlier criteria still hold, and the earlier versions are kept."""
    from tour import api
    from tour.cli.launch import launch

    if len(words) > 2:
        raise InputError("the text must be one argument", "put it in quotes")
    launch(flags, partial(api.revise, run, *words))
