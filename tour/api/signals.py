"""SIGINT, SIGTERM and SIGHUP, for a run that has the process to itself."""

import asyncio
import signal
import threading
from collections.abc import Callable, Coroutine, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from typing import Any, ParamSpec, TypeVar

P = ParamSpec("P")
T = TypeVar("T")
_ours: ContextVar[tuple[signal.Signals, ...]] = ContextVar("our_signals", default=())


def blocking(work: Coroutine[Any, Any, T]) -> T:
    """Until the run has begun, a signal raises KeyboardInterrupt, even while files are being read."""
    if threading.current_thread() is not threading.main_thread():
        return asyncio.run(work)
    ours = [signal.SIGINT, signal.SIGTERM]
    if signal.getsignal(signal.SIGHUP) is not signal.SIG_IGN:  # as it is under nohup
        ours.append(signal.SIGHUP)
    earlier_handlers = [signal.signal(number, _interrupt) for number in ours]
    token = _ours.set(tuple(ours))
    try:
        return asyncio.run(work)
    finally:
        _ours.reset(token)
        for number, handler in zip(ours, earlier_handlers, strict=True):
            signal.signal(number, handler)


def _interrupt(*_: object) -> None:
    raise KeyboardInterrupt


@contextmanager
def cancelling(task: asyncio.Task[Any]) -> Iterator[list[int]]:
    """The first signal cancels `task`; later ones wait for the reports. Yields the signals that came."""
    loop = asyncio.get_running_loop()
    received: list[int] = []

    def on_signal(number: int) -> None:
        if not received:
            task.cancel()
        received.append(number)

    ours = _ours.get()
    for number in ours:
        loop.add_signal_handler(number, on_signal, number)
    try:
        yield received
    finally:
        for number in ours:
            loop.remove_signal_handler(number)
            signal.signal(number, _interrupt)


async def until_signalled(work: Coroutine[Any, Any, None]) -> None:
    """For a service, which a signal ends in good order."""
    task = asyncio.create_task(work)
    with cancelling(task), suppress(asyncio.CancelledError):
        await task


def as_blocking(function: Callable[P, Coroutine[Any, Any, T]]) -> Callable[P, T]:
    """The twin of an async function, with the same parameters."""

    def twin(*args: P.args, **kwargs: P.kwargs) -> T:
        return blocking(function(*args, **kwargs))

    twin.__doc__ = function.__doc__
    twin.__name__ = function.__name__.removesuffix("_async")
    return twin
