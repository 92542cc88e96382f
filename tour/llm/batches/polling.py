"""How often the provider is asked about a batch. Waiting counts against no limit, so nothing here gives up."""

from collections.abc import Awaitable, Callable
from typing import TypeVar

from tour.llm.call_log import CallLog
from tour.llm.halt import Halt
from tour.llm.providers import CallFault

T = TypeVar("T")

FIRST_WAIT_SECONDS = 1.0
LONGEST_WAIT_SECONDS = 60.0


class Poller:
    """Its waits double from a second to a minute. If the run halts, a wait raises the cause."""

    def __init__(self, halt: Halt, log: CallLog) -> None:
        self._halt = halt
        self._log = log
        self._seconds = FIRST_WAIT_SECONDS

    async def wait(self, at_least: float = 0) -> None:
        await self._halt.sleep(max(self._seconds, at_least))
        self._halt.raise_if_set()
        self._seconds = min(self._seconds * 2, LONGEST_WAIT_SECONDS)

    async def ask(self, question: Callable[[], Awaitable[T]]) -> T:
        """Raises only a fault that waiting cannot cure."""
        while True:
            try:
                return await question()
            except CallFault as fault:
                if fault.lasting:
                    raise
                self._log.waiting("a batch", fault.cause, max(self._seconds, fault.retry_after))
                await self.wait(at_least=fault.retry_after)
