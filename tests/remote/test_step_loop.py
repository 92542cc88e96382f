import asyncio
import threading

import pytest

from tests.project import lot
from tour.remote.step_loop import StepLoop

# The worker's first write to the store goes on only after two more heartbeats, and leaves word of whether they came.
SLOW_STORE = """
import threading
from fsspec.implementations.local import LocalFileSystem
from temporalio import activity
beats = threading.Semaphore(0)
heartbeat, pipe_file = activity.heartbeat, LocalFileSystem.pipe_file
def counted():
    heartbeat()
    beats.release()
def slow(*arguments):
    LocalFileSystem.pipe_file = pipe_file
    while beats.acquire(blocking=False):
        pass
    print("heartbeats came:", beats.acquire(timeout=30) and beats.acquire(timeout=30), flush=True)
    pipe_file(*arguments)
activity.heartbeat, LocalFileSystem.pipe_file = counted, slow
"""


def test_heartbeats_go_on_while_a_step_waits_for_the_store(project, cluster):
    project.task(lot("a"))
    worker = cluster.start_worker(prelude=SLOW_STORE)
    assert project.run(*cluster.flags).code == 0
    assert "heartbeats came: True" in cluster.output_of(worker)


def test_a_step_s_error_reaches_the_caller():
    async def failing():
        raise ValueError("from the step")

    with StepLoop() as steps, pytest.raises(ValueError, match="from the step"):
        asyncio.run(steps.run(failing()))


def test_a_cancelled_step_has_cleaned_up_before_the_caller_goes_on():
    begun = threading.Event()
    cleaned = threading.Event()

    async def step():
        try:
            begun.set()
            await asyncio.Event().wait()
        finally:
            await asyncio.sleep(0.05)
            cleaned.set()

    async def cancel(steps):
        running = asyncio.create_task(steps.run(step()))
        await asyncio.to_thread(begun.wait)
        running.cancel()
        with pytest.raises(asyncio.CancelledError):
            await running
        return cleaned.is_set()

    with StepLoop() as steps:
        assert asyncio.run(cancel(steps))
