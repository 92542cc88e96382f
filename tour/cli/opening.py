"""`tour open`: the review page."""

from typing import Annotated

import typer

from tour.cli.app import RunArgument, app, command
from tour.cli.flags import Flags
from tour.schema.errors import require_extra

# The page can grant no trust, so whatever it starts has just these.
_FLAGS = ["routing", "root", "network", "no_sandbox", "mount", "no_preflight", "mcp", "parallel"]


@command(app, "tour open", _FLAGS, name="open")
def open_page(
    run: RunArgument = "",
    no_browser: Annotated[bool, typer.Option("--no-browser", help="Only print the address.")] = False,
    port: Annotated[int, typer.Option(metavar="N", min=0, max=65535, help="By default any that is free.")] = 0,
    *,
    flags: Flags,
) -> None:
    """Review a run in your browser: see each passage in its source, and accept, correct, reject or revise."""
    require_extra("page", "flask", "waitress")
    from tour.api import Options
    from tour.page.server import serve

    serve(run, Options(**flags), port=port, opens_browser=not no_browser)
