"""The coordinator's side of Temporal: it starts, awaits and cancels workflows, and sits out a server's restart.

A workflow is named after its lease, so a lease is never given to workers twice.
"""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import TypeVar

from temporalio.client import Client as TemporalClient
from temporalio.client import WorkflowFailureError
from temporalio.common import WorkflowIDReusePolicy
from temporalio.exceptions import WorkflowAlreadyStartedError
from temporalio.service import RPCError, RPCStatusCode

from tour.journal.record import Record
from tour.remote.protocol import QUEUE, Answer, StepWorkflow, Ticket
from tour.schema.errors import TourError
from tour.schema.events import Waiting
from tour.schema.text import one_line

T = TypeVar("T")

MAX_OUTAGE_SECONDS = 600
RETRY_SECONDS = 2
_MAX_REASON_CHARACTERS = 100


@dataclass
class Workflows:
    temporal: TemporalClient
    address: str
    journal: Record

    async def run(self, ticket: Ticket) -> Answer:
        try:
            return await self._despite_outages(lambda: self._start_and_await(ticket))
        except WorkflowFailureError as error:
            cause = one_line(str(error.cause))
            return Answer(error=f"the attempt did not end: {cause}", hint="see the workers' output")

    async def await_end(self, lease: str) -> None:
        """Wait until no worker has this lease's ticket, however it ends, and whichever release issued it."""
        with suppress(WorkflowFailureError):
            await self._despite_outages(lambda: self._await_if_started(lease))

    async def cancel(self, lease: str) -> None:
        with suppress(RPCError):
            await self.temporal.get_workflow_handle(lease).cancel()

    async def _start_and_await(self, ticket: Ticket) -> Answer:
        with suppress(WorkflowAlreadyStartedError):  # by a try before an outage
            await self.temporal.start_workflow(
                StepWorkflow.run,
                ticket.model_dump(),
                id=ticket.lease,
                task_queue=QUEUE,
                id_reuse_policy=WorkflowIDReusePolicy.REJECT_DUPLICATE,
            )
        payload = await self.temporal.get_workflow_handle(ticket.lease).result()
        return Answer.model_validate(payload)

    async def _await_if_started(self, lease: str) -> None:
        """A coordinator may be killed before it starts the workflow, and Temporal forgets old ones."""
        try:
            await self.temporal.get_workflow_handle(lease).result()
        except RPCError as error:
            if error.status != RPCStatusCode.NOT_FOUND:
                raise

    async def _despite_outages(self, request: Callable[[], Awaitable[T]]) -> T:
        for _ in range(MAX_OUTAGE_SECONDS // RETRY_SECONDS):
            try:
                return await request()
            except RPCError as error:
                reason = one_line(error.message, _MAX_REASON_CHARACTERS)
                self.journal.emit(Waiting(on="Temporal", reason=reason, seconds=RETRY_SECONDS))
                await asyncio.sleep(RETRY_SECONDS)
        raise TourError(f"Temporal at {self.address} does not answer", "resume when it is back")
