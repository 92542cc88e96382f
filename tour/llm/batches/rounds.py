"""Gathers the calls that are ready together into a round.

A round is complete when nothing is about to join it: every step that could add a call has ended, or is waiting for a
batch itself. No clock decides that, so a slow machine makes the same rounds as a fast one.
"""

import asyncio
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Generic, TypeVar

T = TypeVar("T")

# Between one step of a lot and its next, no step is counted for a few turns of the event loop.
QUIET_TURNS = 25


@dataclass(eq=False)
class _Step:
    waits: int = 0  # how many of its calls are waiting for a batch
    has_ended: bool = False

    @property
    def is_busy(self) -> bool:
        return not self.waits and not self.has_ended


_current_step: ContextVar[_Step] = ContextVar("current_step")


class RoundKeeper(Generic[T]):
    def __init__(self) -> None:
        self._calls: list[T] = []
        self._busy: set[_Step] = set()
        self._changed = asyncio.Event()

    @contextmanager
    def expecting(self) -> Iterator[None]:
        """Hold the round open for the step that runs inside."""
        step = _Step()
        token = _current_step.set(step)
        self._note(step)
        try:
            yield
        finally:
            step.has_ended = True
            self._note(step)
            _current_step.reset(token)

    @contextmanager
    def waiting(self) -> Iterator[None]:
        """The current step can add nothing until a batch has ended, so the round need not stay open for it."""
        step = _current_step.get()
        step.waits += 1
        self._note(step)
        try:
            yield
        finally:
            step.waits -= 1
            self._note(step)

    def join(self, call: T) -> None:
        self._calls.append(call)
        self._changed.set()

    async def next_round(self) -> list[T]:
        while self._busy or not self._calls or not await self._stays_quiet():
            await self._changed.wait()
            self._changed.clear()
        calls = self._calls
        self._calls = []
        return calls

    async def _stays_quiet(self) -> bool:
        self._changed.clear()
        for _ in range(QUIET_TURNS):
            await asyncio.sleep(0)
        return not self._changed.is_set()

    def _note(self, step: _Step) -> None:
        if step.is_busy:
            self._busy.add(step)
        else:
            self._busy.discard(step)
        self._changed.set()
