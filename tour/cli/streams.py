"""Standard output and error, which may lose their reader. A run is worth more than what it prints."""

import errno
import io
import sys
from typing import Any, TextIO

from tour.schema.text import printable

_READER_HAS_GONE = (errno.EPIPE, errno.ECONNRESET, errno.EIO)  # a pipe, a socket, a terminal


class _Outlet(io.FileIO):
    """Drops what nobody is left to read."""

    def write(self, data: Any) -> int:
        try:
            return super().write(data)
        except OSError as error:
            if error.errno not in _READER_HAS_GONE:
                raise
            return len(data)


def make_output_harmless() -> None:
    """From now on, neither a closed pipe nor a character that cannot be encoded makes printing fail."""
    sys.stdout = _on_outlet(sys.stdout)
    sys.stderr = _on_outlet(sys.stderr)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")


def print_to_stderr(line: str) -> None:
    print(printable(line), file=sys.stderr, flush=True)


def _on_outlet(stream: TextIO) -> TextIO:
    if not isinstance(stream, io.TextIOWrapper):  # it was closed before we began
        return stream
    if stream not in (sys.__stdout__, sys.__stderr__):  # the program that called us has its own plans for it
        return stream
    stream.flush()
    outlet = _Outlet(stream.fileno(), "w", closefd=False)
    by_line = stream.line_buffering or stream.write_through
    return io.TextIOWrapper(io.BufferedWriter(outlet), stream.encoding, line_buffering=by_line)
