"""Time that leaves out the spells in which this process was suspended, as by Ctrl-Z or a closed lid.

Limits are on how long something takes, and a suspended run is doing nothing.
"""

import asyncio
import threading
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import cache

TICK_SECONDS = 0.25
LONGEST_GAP_SECONDS = 1.5  # between two ticks; whatever is beyond it was spent suspended


class _AwakeClock:
    def __init__(self) -> None:
        self._last_tick = (0.0, time.monotonic())  # what this clock said, and what the system's did
        threading.Thread(target=self._keep_ticking, name="awake clock", daemon=True).start()

    def now(self) -> float:
        awake, then = self._last_tick
        return awake + min(time.monotonic() - then, LONGEST_GAP_SECONDS)

    def _keep_ticking(self) -> None:
        while True:
            time.sleep(TICK_SECONDS)
            self._last_tick = (self.now(), time.monotonic())


_clock = cache(_AwakeClock)


def awake_seconds() -> float:
    """Only the difference between two readings has a meaning."""
    return _clock().now()


async def sleep_awake(seconds: float) -> None:
    end = awake_seconds() + seconds
    while awake_seconds() < end:
        await asyncio.sleep(end - awake_seconds())


class _Alarm:
    """Expires a timeout after so many seconds awake. A closure that called itself would outlive each call."""

    def __init__(self, timeout: asyncio.Timeout, seconds: float) -> None:
        self._timeout = timeout
        self._end = awake_seconds() + seconds
        self._loop = asyncio.get_running_loop()
        self._timer = self._loop.call_later(seconds, self._expire_if_due)

    def cancel(self) -> None:
        self._timer.cancel()

    def _expire_if_due(self) -> None:
        left = self._end - awake_seconds()
        if left > 0:
            self._timer = self._loop.call_later(left, self._expire_if_due)
        else:
            self._timeout.reschedule(self._loop.time())


@asynccontextmanager
async def awake_timeout(seconds: float) -> AsyncIterator[None]:
    """Like `asyncio.timeout`."""
    async with asyncio.timeout(None) as timeout:
        alarm = _Alarm(timeout, seconds)
        try:
            yield
        finally:
            alarm.cancel()
