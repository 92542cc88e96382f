"""The event loop on which a worker takes its steps.

A step reads and writes the shared store as it would a journal, without awaiting. On Temporal's own loop a slow store
would stop the heartbeats, and the step would be handed to another worker and paid for again.
"""

import asyncio
import threading
from collections.abc import Coroutine
from concurrent.futures import Future
from typing import Any, Self, TypeVar

T = TypeVar("T")


class StepLoop:
    def __init__(self) -> None:
        self._loop = asyncio.new_event_loop()

    def __enter__(self) -> Self:
        threading.Thread(target=self._serve, name="steps", daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self._loop.call_soon_threadsafe(self._loop.stop)

    async def run(self, work: Coroutine[Any, Any, T]) -> T:
        """If this is cancelled, so is the work, and its cleaning up is waited for."""
        begun: Future[asyncio.Task[T]] = Future()
        ended: Future[asyncio.Task[T]] = Future()
        ended.set_running_or_notify_cancel()  # so that only the work's own end settles it

        def begin() -> None:
            task = asyncio.create_task(work)
            task.add_done_callback(ended.set_result)
            begun.set_result(task)

        self._loop.call_soon_threadsafe(begin)
        try:
            await asyncio.wrap_future(ended)
        except asyncio.CancelledError:
            self._loop.call_soon_threadsafe(lambda: begun.result().cancel())
            await asyncio.wrap_future(ended)
            raise
        return ended.result().result()

    def _serve(self) -> None:
        try:
            self._loop.run_forever()
        finally:
            self._loop.close()
