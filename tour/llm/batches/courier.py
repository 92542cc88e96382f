"""Takes one batch to the provider and brings its results back.

`create` has no idempotency key, so it is repeated only once it is known that the last try made no batch.
"""

import time
from contextlib import aclosing
from functools import partial
from http import HTTPStatus

from tour.llm.batches.api import BatchApi, LostAnswer
from tour.llm.batches.batch import Batch
from tour.llm.batches.polling import Poller
from tour.llm.batches.search import BatchSearch
from tour.llm.faults import CallFault, Owner
from tour.llm.halt import Halt
from tour.llm.retries import Retries, outage_error
from tour.llm.turns import Json
from tour.schema.batch_events import KEPT_DAYS
from tour.schema.errors import TourError

KEPT_SECONDS = KEPT_DAYS * 24 * 3600
MAX_READINGS = 3  # of results that end well and yet lack some requests
NOT_SUBMITTED = "the batch was not submitted"
_NO_BATCHES_HINT = (
    "a local server, some gateways and accounts with zero data retention have no batches; --no-batch goes on without"
)


class Courier:
    """Its methods end with the batch closed, or else raise TourError."""

    def __init__(self, batch: Batch, api: BatchApi, halt: Halt) -> None:
        self._batch = batch
        self._api = api
        self._halt = halt
        self._poller = Poller(halt, batch.log)

    async def deliver(self, params_by_call: dict[str, Json], max_outage_seconds: float) -> None:
        try:
            await self._submit(params_by_call, Retries(max_outage_seconds))
            await self._collect()
        except CallFault as fault:
            raise self._out_of_reach(fault) from fault

    async def take_up(self, *, gives_up_if_gone: bool) -> None:
        """Go on with a batch that an earlier process opened."""
        is_too_old = time.time() - self._batch.opened.time > KEPT_SECONDS
        try:
            if self._batch.is_answered:
                self._batch.close()
            elif self._batch.id or await self._search():
                await self._collect()
            else:
                self._batch.close(cause=NOT_SUBMITTED, may_be_billed=is_too_old)
        except CallFault as fault:
            is_gone = fault.status == HTTPStatus.NOT_FOUND
            if not (is_gone and (is_too_old or gives_up_if_gone)):
                raise self._out_of_reach(fault) from fault
            self._batch.close(cause="the provider no longer has the batch", may_be_billed=True)

    async def _submit(self, params_by_call: dict[str, Json], retries: Retries) -> None:
        while True:
            try:
                self._batch.record_id(await self._api.create(params_by_call))
                return
            except CallFault as fault:
                if isinstance(fault, LostAnswer) and await self._search():
                    return
                retries.add(fault)
                await self._wait_to_retry(fault, retries)

    async def _wait_to_retry(self, fault: CallFault, retries: Retries) -> None:
        """No batch exists at this point, so to stop here costs nothing."""
        if fault.lasting:
            self._halt.set(_refusal_error(fault))
        elif retries.exhausted:
            self._halt.set(outage_error("submitting a batch", fault, retries.tries))
        else:
            self._batch.log.waiting("a batch", fault.cause, retries.wait_seconds)
            await self._halt.sleep(retries.wait_seconds)
        if self._halt.is_set():
            self._batch.close(cause=NOT_SUBMITTED)
            self._halt.raise_if_set()

    async def _search(self) -> bool:
        """Whether the provider has the batch after all."""
        batch_id = await BatchSearch(self._batch, self._api, Poller(self._halt, self._batch.log)).find()
        if batch_id:
            self._batch.record_id(batch_id)
        return batch_id is not None

    async def _collect(self) -> None:
        while not await self._poller.ask(partial(self._api.has_ended, self._batch.id)):
            await self._poller.wait()
        for _ in range(MAX_READINGS):
            await self._poller.ask(self._read_results)
            if self._batch.is_answered:
                self._batch.close()
                return
            await self._poller.wait()
        self._batch.close(cause="the results of the batch left out some requests", may_be_billed=True)

    async def _read_results(self) -> None:
        async with aclosing(self._api.results(self._batch.id)) as results:
            async for result in results:
                self._batch.record_result(result)

    def _out_of_reach(self, fault: CallFault) -> TourError:
        """The batch stays open, for a resume."""
        name = f"the batch {self._batch.id}" if self._batch.id else "a batch"
        hint = fault.hint
        if fault.status == HTTPStatus.NOT_FOUND:
            hint = (
                "resume with a key of the workspace that submitted it. If it was deleted, "
                "resume with --retry-failed, which counts it as unconfirmed and asks again"
            )
        elif fault.owner is not Owner.ACCOUNT:
            hint = "resume when the provider lets this key read batches"
        return TourError(f"cannot collect {name}: {fault.cause}", hint)


def _refusal_error(fault: CallFault) -> TourError:
    message = f"the batch was refused: {fault.cause}"
    if (
        fault.owner is not Owner.ACCOUNT
    ):  # A batch's requests are not checked until later, so it is the batch that is to blame.
        return TourError(message, _NO_BATCHES_HINT, flags="--no-batch")
    return TourError(message, fault.hint)
