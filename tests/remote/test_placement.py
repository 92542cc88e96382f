import asyncio
from dataclasses import replace

import pytest

from tests.remote.samples import ATTEMPT_KEY, check_step, job, verify_step, work_step
from tour.journal.record import dump_event
from tour.remote.placement import Placement
from tour.remote.store import LogEntry
from tour.schema.events import CallEnded
from tour.schema.job import EarlierLot
from tour.schema.status import LotKind

COMMAND = [{"command": "make test"}]


@pytest.fixture
def stays(journal, store):
    def stays_at_home(step):
        placement = Placement("run", journal, store, keeps_commands=bool(step.job.task.mount))
        return asyncio.run(placement.stays_at_home(step))

    return stays_at_home


def after_a_lot_with_a_command(job, kind):
    earlier = EarlierLot(job.lot.model_validate({"id": "b", "mission": "Build.", "criteria": COMMAND}), (), {}, {})
    return replace(job, kind=kind, earlier_lots=(earlier,))


STAY = {
    "checks without a command": check_step(job()),
    "a lot with MCP tools": work_step(job(tools=["crm"])),
    "a lot that writes, with a mount": work_step(job(writes=["src/**"], mount=["vendor"])),
    "a command, with a mount": check_step(job(criteria=COMMAND, mount=["vendor"])),
    "an earlier lot's command, with a mount": check_step(
        after_a_lot_with_a_command(job(mount=["vendor"]), LotKind.PLANNED)
    ),
    "an earlier lot's command that is not run again": check_step(after_a_lot_with_a_command(job(), LotKind.WRITTEN)),
}
GO = {
    "work": work_step(job()),
    "a verification": verify_step(job()),
    "a command": check_step(job(criteria=COMMAND)),
    "an earlier lot's command": check_step(after_a_lot_with_a_command(job(), LotKind.PLANNED)),
    "a lot that cannot see the mount": work_step(job(mount=["vendor"])),
}


@pytest.mark.parametrize("name", STAY)
def test_what_stays_at_home(stays, name):
    assert stays(STAY[name])


@pytest.mark.parametrize("name", GO)
def test_what_goes_to_a_worker(stays, name):
    assert not stays(GO[name])


@pytest.mark.parametrize(("step", "conversation"), [(work_step(job()), "worker"), (verify_step(job()), "verify1")])
def test_a_step_stays_once_it_has_made_a_call_that_no_worker_could_recall(stays, journal, store, step, conversation):
    on_a_worker = CallEnded(key=f"{ATTEMPT_KEY}/{conversation}/1", call="one")
    store.append("run", ATTEMPT_KEY, LogEntry(lease="lease", body=dump_event(on_a_worker), files=[]))
    journal.emit(on_a_worker)
    assert not stays(step)

    journal.emit(CallEnded(key=f"{ATTEMPT_KEY}/{conversation}/2", call="two"))
    assert stays(step)
