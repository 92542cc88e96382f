"""Says why an MCP server does not answer, without the secrets that it was given."""

import os
import re
import tempfile
from collections.abc import Iterable

from tour.schema.errors import TourError
from tour.schema.text import one_line

_TAIL_BYTES = 20_000
_LINES_SHOWN = 5
_MIN_SECRET_CHARACTERS = 8  # a shorter value, such as "1", is a setting
_URL = re.compile(r"https?://\S+")


class ServerLog:
    """Keeps what a server writes to its standard error."""

    def __init__(self, server: str, secrets: Iterable[str]) -> None:
        self._server = server
        self._secrets = [secret for secret in secrets if len(secret) >= _MIN_SECRET_CHARACTERS]
        self.file = tempfile.TemporaryFile("a+")  # noqa: SIM115

    def fault(self, error: BaseException) -> TourError:
        while isinstance(error, BaseExceptionGroup):
            error = error.exceptions[0]
        cause = one_line(self._without_secrets(str(error))) or type(error).__name__
        message = f'the MCP server "{self._server}" does not answer: {cause}'
        last_lines = self._last_lines()
        if not last_lines:
            return TourError(message, "start it by hand to see why, then resume")
        return TourError(f"{message}; its stderr ends: {' | '.join(last_lines)}", "mend the server, then resume")

    def _last_lines(self) -> list[str]:
        descriptor = self.file.fileno()
        start = max(os.fstat(descriptor).st_size - _TAIL_BYTES, 0)
        tail = os.pread(descriptor, _TAIL_BYTES, start).decode(errors="replace")
        lines = [one_line(line) for line in self._without_secrets(tail).splitlines() if line.strip()]
        return lines[-_LINES_SHOWN:]

    def _without_secrets(self, text: str) -> str:
        for secret in self._secrets:
            text = text.replace(secret, "(hidden)")
        return _URL.sub("its address", text)  # An address may hold one too.
