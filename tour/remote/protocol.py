"""What passes through Temporal: names, hashes and amounts; never a file, a prompt or a key."""

from datetime import timedelta
from typing import Any

from pydantic import Field
from temporalio import workflow
from temporalio.client import Client
from temporalio.common import RetryPolicy
from temporalio.envconfig import ClientConfig

from tour.schema.errors import TourError
from tour.schema.fields import Data
from tour.schema.job import CheckStep, VerifyStep, WorkStep
from tour.schema.routing import Routing
from tour.schema.text import fingerprint, one_line

QUEUE = "tour"
ACTIVITY = "attempt"
HEARTBEAT_SECONDS = 10
Payload = dict[str, Any]


class Order(Data):
    """One step for a worker to take. It is kept in the store, and a ticket names it by hash."""

    step: WorkStep | CheckStep | VerifyStep = Field(discriminator="name")
    routing: Routing
    root: str
    scope: str
    hosts: list[str]
    network: bool
    trace: dict[str, str] = {}


class Ticket(Data):
    version: str
    run: str
    order: str
    lease: str
    amount: float


class Answer(Data):
    result: str = ""  # the hash of what the step gave
    needs: float = 0  # the lease cannot cover the next call, which may cost this much
    error: str = ""
    hint: str = ""


def log_of(run: str, attempt_key: str) -> str:
    """All the steps of one attempt share a log."""
    return f"{run}/logs/{fingerprint(attempt_key)[:24]}"


@workflow.defn(name="tour-attempt", sandboxed=False)
class AttemptWorkflow:
    """Temporal queues the attempt, and hands it to another worker if the heartbeats stop."""

    @workflow.run
    async def run(self, ticket: Payload) -> Payload:
        answer: Payload = await workflow.execute_activity(
            ACTIVITY,
            ticket,
            start_to_close_timeout=timedelta(days=1),
            heartbeat_timeout=timedelta(seconds=HEARTBEAT_SECONDS),
            retry_policy=RetryPolicy(maximum_interval=timedelta(seconds=5), maximum_attempts=20),
        )
        return answer


async def connect(address: str) -> Client:
    """TLS, the API key and the namespace come from Temporal's own variables and profile."""
    settings = ClientConfig.load_client_connect_config()
    settings["target_host"] = address
    try:
        return await Client.connect(**settings)
    except (RuntimeError, ValueError) as error:
        raise TourError(
            f"cannot reach Temporal at {address}: {one_line(str(error))}", "start it, then try again"
        ) from error
