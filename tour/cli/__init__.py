"""The command line: parse arguments, call one function, print.

Each command imports what it needs when it runs, so that `tour --help` stays quick.
"""

import atexit
import gc
import sys
from collections.abc import Callable
from functools import cache

import typer

# Importing a module registers its commands.
from tour.cli import applying, deciding, designing, opening, reading, running, sharing, starting, tuning
from tour.cli.app import app
from tour.cli.streams import make_output_harmless
from tour.schema.errors import TourError
from tour.schema.text import printable

__all__ = [
    "app",
    "applying",
    "deciding",
    "designing",
    "main",
    "opening",
    "reading",
    "running",
    "sharing",
    "starting",
    "tuning",
]

# A run makes many objects that live to its end; the default thresholds would scan them again and again.
_GC_THRESHOLDS = (50_000, 20, 100)


def main() -> None:
    gc.set_threshold(*_GC_THRESHOLDS)
    make_output_harmless()
    # `--debug` is read here, so that it may stand anywhere on the line.
    arguments = [word for word in sys.argv[1:] if word != "--debug"]
    try:
        _program()(arguments, prog_name="tour")
    except Exception as exception:
        if "--debug" in sys.argv:
            raise
        error = _as_tour_error(exception)
        print(printable(str(error)), file=sys.stderr)
        sys.exit(error.exit_code)
    finally:
        atexit.register(gc.freeze)  # or Python spends a second collecting the SDK's objects on its way out


@cache
def _program() -> Callable[..., object]:
    """Calling `app` itself would build the parser of every command anew each time."""
    return typer.main.get_command(app)


def _as_tour_error(exception: Exception) -> TourError:
    if isinstance(exception, TourError):
        return exception
    if isinstance(exception, OSError):
        return TourError.from_os(exception)
    return TourError(f"a fault in tour itself: {exception!r}", "run again with --debug, and report the traceback")
