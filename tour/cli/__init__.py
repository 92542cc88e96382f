"""The command line: parse arguments, call one function, print. Each command imports what it needs when it runs."""

import atexit
import gc
import io
import sys

# Importing a module registers its commands, and the help lists them in this order.
from tour.cli import running, reading, tuning, designing  # isort: skip
from tour.cli.app import app
from tour.schema.errors import TourError
from tour.schema.text import printable

__all__ = ["app", "designing", "main", "reading", "running", "tuning"]


def main() -> None:
    # A run makes many objects that live to its end; the default setting would scan them again and again.
    gc.set_threshold(50_000, 20, 100)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    try:
        app([word for word in sys.argv[1:] if word != "--debug"], prog_name="tour")
    except Exception as error:
        if "--debug" in sys.argv:
            raise
        if isinstance(error, OSError):
            error = TourError.from_os(error)
        elif not isinstance(error, TourError):
            error = TourError(f"a fault in tour itself: {error!r}", "run again with --debug, and report the traceback")
        print(printable(str(error)), file=sys.stderr)
        sys.exit(error.exit_code)
    finally:
        atexit.register(gc.freeze)  # or Python spends a second collecting the SDK's objects on its way out
