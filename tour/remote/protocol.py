"""What a coordinator and a worker say to each other.

Only tickets and answers pass through Temporal. They hold names, hashes and amounts: never a file, a prompt or a key.
"""

from datetime import timedelta
from typing import Any

from pydantic import Field
from temporalio import workflow
from temporalio.client import Client as TemporalClient
from temporalio.common import RetryPolicy
from temporalio.envconfig import ClientConfig

from tour.schema.errors import TourError
from tour.schema.fields import Data
from tour.schema.job import CheckStep, Job, ScoutStep, VerifyStep, WorkStep
from tour.schema.reading import ReadingRules
from tour.schema.routing import Routing
from tour.schema.surroundings import NO_CHECKOUT, Checkout
from tour.schema.text import one_line

# Every release uses the same names, so that a worker of another version gets the ticket and can say why it refuses.
QUEUE = "tour"
WORKFLOW = "tour-attempt"
ACTIVITY = "attempt"

HEARTBEAT_TIMEOUT = timedelta(seconds=10)
MAX_STEP_TIME = timedelta(days=1)
RETRY_POLICY = RetryPolicy(maximum_interval=timedelta(seconds=5), maximum_attempts=20)

Payload = dict[str, Any]
AnyStep = WorkStep | CheckStep | ScoutStep | VerifyStep


class Order(Data):
    """One step for a worker to take, with the settings of its run. It is kept in the store."""

    step: AnyStep = Field(discriminator="name")
    routing: Routing
    root: str
    checkout: Checkout = NO_CHECKOUT
    scope: str  # within which a command's recorded result is recalled
    hosts: list[str]  # those that the user's own task names
    network: bool
    longest_replies: dict[str, int] = {}  # so that a worker starts with the room that was needed
    reading: ReadingRules = ReadingRules()
    renderings: dict[str, str] = {}  # the texts that an earlier release stored, each a hash by the key of its step
    trace: dict[str, str] = {}


class Ticket(Data):
    """Asks a worker to carry out an order, and to spend no more than a lease on it."""

    version: str
    run: str
    order: str  # a hash
    lease: str
    amount: float


class Answer(Data):
    """How a ticket ended: with a result, with a need for more money, or with an error."""

    result: str = ""  # the hash of what the step gave
    needs: float = 0  # the lease cannot cover the next call, which may cost this much
    error: str = ""
    hint: str = ""


@workflow.defn(name=WORKFLOW, sandboxed=False)
class StepWorkflow:
    """Temporal queues the ticket, and hands it to another worker if the heartbeats stop."""

    @workflow.run
    async def run(self, ticket: Payload) -> Payload:
        answer: Payload = await workflow.execute_activity(
            ACTIVITY,
            ticket,
            start_to_close_timeout=MAX_STEP_TIME,
            heartbeat_timeout=HEARTBEAT_TIMEOUT,
            retry_policy=RETRY_POLICY,
        )
        return answer


def checked_commands(job: Job) -> list[str]:
    """The commands that a job's check step may run: the lot's own, and those of earlier lots that it must not break."""
    commands = list(job.lot.commands)
    if not job.may_break_earlier_checks:
        for earlier in job.earlier_lots:
            commands += earlier.lot.commands
    return commands


def needs_sandbox(step: AnyStep) -> bool:
    if isinstance(step, CheckStep):
        return bool(checked_commands(step.job))
    return not isinstance(step, ScoutStep) and step.job.lot.needs_sandbox


async def connect(address: str) -> TemporalClient:
    """TLS, the API key and the namespace come from Temporal's own variables and profile."""
    settings = ClientConfig.load_client_connect_config()
    settings["target_host"] = address
    try:
        return await TemporalClient.connect(**settings)
    except (RuntimeError, ValueError) as error:
        message = f"cannot reach Temporal at {address}: {one_line(str(error))}"
        raise TourError(message, "start it, then try again") from error
