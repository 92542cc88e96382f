"""The user's decisions, as Python functions. Each takes the keywords of `resume`, and goes on with the run."""

from collections.abc import Sequence
from typing import Any

from tour.api.options import Options
from tour.api.result import Result
from tour.api.signals import as_blocking
from tour.api.start import decide
from tour.decide.requests import AcceptRequest, ChangeRequest
from tour.schema.paths import AnyPath


async def accept_async(
    run: AnyPath,
    lot: str,
    *,
    file: AnyPath | None = None,
    cell: tuple[str, str, str] | None = None,
    why: str = "",
    without: Sequence[str] = (),
    **options: Any,
) -> Result:
    """Take the lot's draft, `file`, or your edit in the run's folder. `cell` is an item, a column and a value."""
    request = AcceptRequest(lot, file, cells=(cell,) if cell else (), why=why, without=tuple(without))
    return await decide(run, request, Options(**options))


async def reject_async(
    run: AnyPath, lot: str, text: str, *, cell: tuple[str, str] | None = None, **options: Any
) -> Result:
    """Send the lot, or one cell given as an item and a column, up a new ladder with this complaint."""
    return await decide(run, ChangeRequest("reject", lot, text, cell), Options(**options))


async def revise_async(run: AnyPath, lot: str | None = None, text: str | None = None, **options: Any) -> Result:
    """Change the accepted files as `text` says. Given a text alone, the planner picks the lots to revise or add."""
    if text is None:
        return await decide(run, ChangeRequest("revise", "", lot or ""), Options(**options))
    return await decide(run, ChangeRequest("revise", lot or "", text), Options(**options))


accept = as_blocking(accept_async)
reject = as_blocking(reject_async)
revise = as_blocking(revise_async)
