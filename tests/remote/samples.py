"""Steps for the tests that need no cluster, and ways to look at a run that used one."""

import json

from tests.project import lot
from tests.remote.cluster import WORKER_KEY
from tour.journal.sqlite import Journal
from tour.schema.attempt import Attempt, Work
from tour.schema.job import CheckStep, Job, VerifyStep, WorkStep
from tour.schema.task import Lot, Task

ATTEMPT_KEY = "lot/a/1"


def job(*, attempt=1, mount=(), **lot_fields):
    return Job(
        key=ATTEMPT_KEY,
        task=Task(goal="Report on the ferry.", mount=list(mount)),
        lot=Lot.model_validate(lot("a", **lot_fields)),
        attempt=Attempt(attempt, "sonnet"),
        snapshot="",
    )


def work_step(job):
    return WorkStep(job)


def check_step(job):
    return CheckStep(job, Work())


def verify_step(job):
    return VerifyStep(job, f"{job.key}/verify1", Work(), ())


def calls_to(server):
    return [(request.role, request.lot) for request in server.requests]


def is_from_a_worker(request):
    return WORKER_KEY in request.headers["authorization"]


def leases_of(run):
    """The lot, the step and the amount of each lease, in the order in which they were granted."""
    leases = []
    with Journal(run.folder) as journal:
        for event in journal.events():
            if event.type == "leased" and not event.closed:
                step = json.loads(journal.get(event.order))["step"]
                leases.append((step["job"]["lot"]["id"], step["name"], event.amount))
    return leases


def steps_on_workers(run, lot_id):
    return [step for id, step, _ in leases_of(run) if id == lot_id]
