"""The signal that a run must make no more calls. Calls in flight are left to end, since they are paid for."""

import asyncio
from contextlib import suppress


class Halt:
    def __init__(self) -> None:
        self._cause: Exception | None = None
        self._event = asyncio.Event()

    def set(self, cause: Exception) -> None:
        """Only the first cause is kept."""
        if self._cause is None:
            self._cause = cause
            self._event.set()

    def is_set(self) -> bool:
        return self._cause is not None

    def raise_if_set(self) -> None:
        if self._cause is not None:
            raise self._cause

    async def sleep(self, seconds: float) -> None:
        """Sleep, but wake as soon as the run is halted."""
        with suppress(TimeoutError):
            await asyncio.wait_for(self._event.wait(), seconds)
