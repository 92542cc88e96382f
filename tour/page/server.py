"""Serves the review page on loopback, until the user presses Ctrl-C."""

import logging
import os
import secrets
import signal
import socket
import sys
import threading
import webbrowser
from contextlib import suppress

from waitress.server import create_server

from tour.api.options import Options
from tour.journal.folders import find_run
from tour.page.app import create_app
from tour.page.guard import Guard
from tour.page.reader import RunReader
from tour.page.runner import Runner
from tour.report.outcome import next_command
from tour.schema.errors import InputError
from tour.schema.paths import AnyPath
from tour.schema.text import printable

LOOPBACK = "127.0.0.1"
_HTTP_PORT = 80


def serve(run: AnyPath, options: Options, *, port: int = 0, opens_browser: bool = True) -> None:
    """Raises TourError if the run cannot be read, or the port is taken."""
    options.validate()
    reader = RunReader(find_run(run))
    runner = Runner(reader, options, say=_say)
    listener = _listen(port)
    guard = Guard(create_app(reader, runner), secrets.token_urlsafe(24), _host_of(listener))
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)  # requests that wait their turn are no fault
    server = create_server(guard, sockets=[listener])
    threading.Thread(target=server.run, daemon=True).start()

    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with suppress(KeyboardInterrupt):
        print(guard.address, flush=True)
        _say(f"Reviewing {reader.folder}. Whoever has this address can decide for you. Ctrl-C ends the page.")
        if opens_browser:  # in a thread, since some browsers return only when they are closed
            threading.Thread(target=webbrowser.open, args=[guard.address], daemon=True).start()
        threading.Event().wait()
    _wind_up(reader, runner)


def _wind_up(reader: RunReader, runner: Runner) -> None:
    """No decision is lost, and no more is spent. A second Ctrl-C does not wait."""
    if not runner.waiting:
        return
    _say("Recording your last decisions…")
    runner.stop()
    runner.wait()
    with reader.reading() as state:
        command = next_command(state, reader.folder)
    if command:
        _say(f"Next: {command}")


def _listen(port: int) -> socket.socket:
    try:
        return socket.create_server((LOOPBACK, port))
    except OSError as error:
        reason = os.strerror(error.errno or 0)
        raise InputError(f"cannot listen on port {port}: {reason}", "choose another --port, or leave it out") from None


def _host_of(listener: socket.socket) -> str:
    """As a browser writes it."""
    _, port = listener.getsockname()
    return LOOPBACK if port == _HTTP_PORT else f"{LOOPBACK}:{port}"


def _say(line: str) -> None:
    print(printable(line), file=sys.stderr, flush=True)
