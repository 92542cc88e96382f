"""Finds a batch whose id was lost, or shows that it was never made.

The provider lists a workspace's batches with their sizes only. Whose a batch is shows in its results, so one of the
right size must be waited for until it has ended.
"""

import time
from contextlib import aclosing
from functools import partial
from http import HTTPStatus

from tour.llm.batches.api import BatchApi
from tour.llm.batches.batch import Batch
from tour.llm.batches.polling import Poller
from tour.llm.faults import CallFault

CLOCK_SKEW_SECONDS = 3600  # by which this machine's clock may be ahead of the provider's
# The provider may still be taking the batch in, so the list is watched for this long.
GRACE_SECONDS = 5.0
GRACE_SECONDS_PER_REQUEST = 0.01


class BatchSearch:
    def __init__(self, batch: Batch, api: BatchApi, poller: Poller) -> None:
        self._batch = batch
        self._api = api
        self._poller = poller
        self._seen: set[str] = set()
        self._candidates: list[str] = []

    async def find(self) -> str | None:
        """The batch's id, or None if the provider does not have it."""
        grace = GRACE_SECONDS + self._batch.opened.size * GRACE_SECONDS_PER_REQUEST
        end_of_grace = time.monotonic() + grace
        may_yet_appear = True
        while True:
            if may_yet_appear:
                may_yet_appear = time.monotonic() < end_of_grace
                await self._poller.ask(self._add_candidates)
            found = await self._examine_candidates()
            if found or not (may_yet_appear or self._candidates):
                return found
            await self._poller.wait()

    async def _add_candidates(self) -> None:
        opened = self._batch.opened
        for remote in await self._api.made_since(opened.time - CLOCK_SKEW_SECONDS):
            if remote.size == opened.size and remote.id not in self._seen:
                self._seen.add(remote.id)
                self._candidates.append(remote.id)

    async def _examine_candidates(self) -> str | None:
        """Keeps only those that are still running."""
        running = []
        for batch_id in self._candidates:
            try:
                if not await self._poller.ask(partial(self._api.has_ended, batch_id)):
                    running.append(batch_id)
                elif await self._poller.ask(partial(self._is_ours, batch_id)):
                    return batch_id
            except CallFault as fault:
                if fault.status != HTTPStatus.NOT_FOUND:  # else its owner has deleted it
                    raise
        self._candidates = running
        return None

    async def _is_ours(self, batch_id: str) -> bool:
        """Each call's id is random, so the first result tells."""
        async with aclosing(self._api.results(batch_id)) as results:
            async for result in results:
                return result.call in self._batch.calls
        raise CallFault("the results were cut short")
