"""How often the provider is asked about a batch. Waiting counts against no limit, so nothing here gives up."""

from collections.abc import Awaitable, Callable, Iterator
from typing import TypeVar

from tour.llm.call_log import CallLog
from tour.llm.faults import CallFault
from tour.llm.halt import Halt

T = TypeVar("T")

FIRST_WAIT_SECONDS = 1.0
LONGEST_WAIT_SECONDS = 60.0


def waits() -> Iterator[float]:
    seconds = FIRST_WAIT_SECONDS
    while True:
        yield seconds
        seconds = min(seconds * 2, LONGEST_WAIT_SECONDS)


class Poller:
    """If the run halts, a wait raises the cause."""

    def __init__(self, halt: Halt, log: CallLog) -> None:
        self._halt = halt
        self._log = log
        self._waits = waits()

    async def wait(self) -> None:
        await self._sleep(next(self._waits))

    async def ask(self, question: Callable[[], Awaitable[T]]) -> T:
        """Raises only a fault that waiting cannot cure."""
        while True:
            try:
                return await question()
            except CallFault as fault:
                if fault.lasting:
                    raise
                seconds = max(next(self._waits), fault.retry_after)
                self._log.waiting("a batch", fault.cause, seconds)
                await self._sleep(seconds)

    async def _sleep(self, seconds: float) -> None:
        await self._halt.sleep(seconds)
        self._halt.raise_if_set()
