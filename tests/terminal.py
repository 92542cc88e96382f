"""`tour` in a real pseudo-terminal."""

import os
import sys
from contextlib import contextmanager

import pexpect
import pyte

from tests.project import until


class Terminal:
    def __init__(self, child, screen):
        self.child, self.screen, self.raw = child, screen, ""
        self._stream = pyte.Stream(screen)

    def _read(self):
        try:
            while True:
                self.raw += (text := self.child.read_nonblocking(65536, 0.02))
                self._stream.feed(text)
        except (pexpect.TIMEOUT, pexpect.EOF):
            return "\n".join(line.rstrip() for line in self.screen.display).rstrip()

    def shows(self, *words):
        """Wait until the screen has them all, and give it."""
        return until(lambda: (text := self._read()) and all(word in text for word in words) and text)

    def asks(self, about):
        until(lambda: (text := self._read()).endswith("\n>") and about in text.rpartition("\n> ")[2])

    def answer(self, about, answer):
        self.asks(about)
        self.child.sendline(answer)
        self.screen.reset()

    def ends(self):
        until(lambda: self._read() is not None and not self.child.isalive())
        self._read()
        return self.child.exitstatus


@contextmanager
def terminal(*words, rows=24, **env):
    env = (
        {name: value for name, value in os.environ.items() if name not in ("COLUMNS", "LINES")}
        | {"TERM": "xterm"}
        | env
    )
    child = pexpect.spawn(
        sys.executable, ["-m", "tour", *map(str, words)], env=env, dimensions=(rows, 80), encoding="utf-8"
    )
    try:
        yield Terminal(child, pyte.Screen(80, rows))
    finally:
        child.close(force=True)
