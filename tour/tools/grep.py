"""The search behind the grep tool. A model writes the pattern, so both its time and its output are limited."""

import time
from collections.abc import Iterator

import regex

from tour.files.workspace import Workspace

MAX_SECONDS = 5
MAX_MATCHES = 200
_MIN_TIMEOUT_SECONDS = 0.01

# Of a long line, only this much is shown around the start of the match.
_CHARACTERS_BEFORE = 150
_CHARACTERS_AFTER = 250


class LineSearch:
    """One search through some files. Only matching counts against its time, and not reading them."""

    def __init__(self, pattern: regex.Pattern[str]) -> None:
        self._pattern = pattern
        self._seconds_left: float = MAX_SECONDS

    def run(self, files: Workspace, paths: list[str]) -> list[str]:
        """Each line that matches, as `path:number: text`, and a last one if the search was cut."""
        lines: list[str] = []
        for path in paths:
            text = files.document(path).text
            try:
                for number, excerpt in self._matching_lines(text):
                    lines.append(f"{path}:{number}: {excerpt}")
                    if len(lines) == MAX_MATCHES:
                        return [*lines, f"[cut after {MAX_MATCHES} matches; narrow the pattern or the glob]"]
            except TimeoutError:
                return [*lines, f"[cut: the search took over {MAX_SECONDS} seconds; simplify the pattern]"]
        return lines

    def _matching_lines(self, text: str) -> Iterator[tuple[int, str]]:
        """The number and an excerpt of each line in which a match starts."""
        position = 0
        line_number = 1
        while position < len(text):
            match = self._search(text, position)
            if match is None:
                return
            line_start, line_end = _line_around(text, match.start())
            line_number += text.count("\n", position, match.start())
            yield line_number, _excerpt(text, line_start, line_end, match.start())
            position = line_end + 1
            line_number += 1

    def _search(self, text: str, position: int) -> regex.Match[str] | None:
        began = time.monotonic()
        timeout = max(self._seconds_left, _MIN_TIMEOUT_SECONDS)
        match = self._pattern.search(text, position, concurrent=True, timeout=timeout)
        self._seconds_left -= time.monotonic() - began
        return match


def _line_around(text: str, position: int) -> tuple[int, int]:
    start = text.rfind("\n", 0, position) + 1
    end = text.find("\n", position)
    if end == -1:
        end = len(text)
    return start, end


def _excerpt(text: str, line_start: int, line_end: int, match_start: int) -> str:
    start = max(line_start, match_start - _CHARACTERS_BEFORE)
    end = min(line_end, match_start + _CHARACTERS_AFTER)
    if start > line_start or end < line_end:
        return f"{text[start:end]} [line cut]"
    return text[start:end]
