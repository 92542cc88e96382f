"""`tour.run` and `tour.resume`, each blocking and async."""

from collections.abc import Callable, Coroutine
from pathlib import Path
from typing import Any, Concatenate, ParamSpec

from tour.api.intake import read_task
from tour.api.options import Options
from tour.api.result import Result
from tour.api.signals import blocking
from tour.api.start import reopen, start
from tour.schema.paths import AnyPath

P = ParamSpec("P")
Pending = Coroutine[Any, Any, Result]


def _entry_points(
    keywords: Callable[P, Options], action: Callable[[AnyPath, Options], Pending]
) -> tuple[Callable[Concatenate[AnyPath, P], Result], Callable[Concatenate[AnyPath, P], Pending]]:
    """A blocking and an async function, whose keywords are the fields of Options, for type checkers too."""

    async def waiting(target: AnyPath, /, *args: P.args, **kwargs: P.kwargs) -> Result:
        return await action(target, keywords(*args, **kwargs))

    def direct(target: AnyPath, /, *args: P.args, **kwargs: P.kwargs) -> Result:
        return blocking(waiting(target, *args, **kwargs))

    direct.__doc__ = action.__doc__
    waiting.__doc__ = action.__doc__
    return direct, waiting


async def _run(task: AnyPath, options: Options) -> Result:
    """Run a task file. Bad input raises InputError; any other end is the status of the result."""
    return await start(
        read_task(Path(task), root_flag=options.root, grid_flag=options.routing, solo=options.solo), options
    )


run, run_async = _entry_points(Options, _run)
resume, resume_async = _entry_points(Options, reopen)
