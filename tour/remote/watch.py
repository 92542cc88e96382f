"""Tells the user when a run is waiting because no worker takes its steps."""

import asyncio
import time
from contextlib import suppress
from dataclasses import dataclass

from temporalio.api.enums.v1 import TaskQueueType
from temporalio.api.taskqueue.v1 import TaskQueue
from temporalio.api.workflowservice.v1 import DescribeTaskQueueRequest
from temporalio.client import Client as TemporalClient
from temporalio.service import RPCError

from tour.engine.spending import Spending
from tour.journal.record import Record
from tour.remote.protocol import QUEUE
from tour.schema.events import Leased, Waiting

INTERVAL_SECONDS = 10
PICKUP_SECONDS = 5  # A ticket that has waited longer than this is overdue.


@dataclass
class WorkerWatch:
    temporal: TemporalClient
    spending: Spending
    journal: Record
    worker_command: str  # what the user would type to start a worker

    async def run(self) -> None:
        """Until it is cancelled."""
        reason = f"no worker is listening; start `{self.worker_command}`"
        while True:
            with suppress(RPCError):  # The steps that an outage holds up report it themselves.
                # Temporal lists a worker for minutes after it has gone, so its list is not enough.
                if not await self._lists_a_worker() or await self._is_every_ticket_overdue():
                    self.journal.emit(Waiting(on="a worker", reason=reason, seconds=INTERVAL_SECONDS))
            await asyncio.sleep(INTERVAL_SECONDS)

    async def _lists_a_worker(self) -> bool:
        request = DescribeTaskQueueRequest(
            namespace=self.temporal.namespace,
            task_queue=TaskQueue(name=QUEUE),
            task_queue_type=TaskQueueType.TASK_QUEUE_TYPE_ACTIVITY,
        )
        queue = await self.temporal.workflow_service.describe_task_queue(request)
        return bool(queue.pollers)

    async def _is_every_ticket_overdue(self) -> bool:
        """False if there is no ticket."""
        leases = list(self.spending.leases.values())
        for lease in leases:
            if not await self._is_overdue(lease):
                return False
        return bool(leases)

    async def _is_overdue(self, lease: Leased) -> bool:
        if time.time() - lease.time < PICKUP_SECONDS:
            return False
        workflow = await self.temporal.get_workflow_handle(lease.lease).describe()
        activities = workflow.raw_description.pending_activities
        return not any(activity.HasField("last_started_time") for activity in activities)
