"""Runs coroutines side by side without losing what any of them has paid for."""

import asyncio
from collections.abc import Coroutine, Iterable
from typing import Any, TypeVar

T = TypeVar("T")


async def gather_limited(coroutines: Iterable[Coroutine[Any, Any, T]], limit: int) -> list[T]:
    """At most `limit` run at once. If one raises, the others still end first."""
    slots = asyncio.Semaphore(limit)

    async def in_slot(coroutine: Coroutine[Any, Any, T]) -> T:
        try:
            async with slots:
                return await coroutine
        finally:
            coroutine.close()  # it may have been cancelled before it began

    tasks = [asyncio.create_task(in_slot(coroutine)) for coroutine in coroutines]
    await asyncio.gather(*tasks, return_exceptions=True)
    return [task.result() for task in tasks]
