"""Performs the steps of a run with --batch.

Any number of lots may be waiting for a batch, so here, and not in the driver, --parallel bounds the steps that make
direct calls, and those that run checks.
"""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, nullcontext

from tour.engine.steps import LocalPerformer
from tour.llm.batches.batcher import Batcher
from tour.llm.client import Client
from tour.schema.attempt import Checks, Verdict, Work
from tour.schema.excerpts import Scouting
from tour.schema.job import CheckStep, Job, ScoutStep, VerifyStep, WorkStep
from tour.tools.environment import Environment


class BatchPerformer:
    is_local = True

    def __init__(self, client: Client, batcher: Batcher, environment: Environment, parallel: int) -> None:
        self._direct = LocalPerformer(client, environment)
        self._batched = LocalPerformer(client.through(batcher.call), environment)
        self._rounds = batcher.rounds
        # A direct step may wait for money that the round has reserved, so the round must never wait for its place.
        self._direct_places = asyncio.Semaphore(parallel)
        self._local_places = asyncio.Semaphore(parallel)

    async def work(self, step: WorkStep) -> Work:
        performing = self._without_model if step.job.lot.script else self._with_model
        async with performing(step.job) as performer:
            return await performer.work(step)

    async def check(self, step: CheckStep) -> Checks:
        async with self._without_model(step.job) as performer:
            return await performer.check(step)

    async def scout(self, step: ScoutStep) -> Scouting:
        async with self._with_model(step.job) as performer:
            return await performer.scout(step)

    async def verify(self, step: VerifyStep) -> Verdict:
        async with self._with_model(step.job) as performer:
            return await performer.verify(step)

    @asynccontextmanager
    async def _with_model(self, job: Job) -> AsyncIterator[LocalPerformer]:
        if job.batched:
            with self._rounds.expecting():
                yield self._batched
        else:
            async with self._direct_places:
                yield self._direct

    @asynccontextmanager
    async def _without_model(self, job: Job) -> AsyncIterator[LocalPerformer]:
        """The round stays open for it if the lot's next step is to join that."""
        holding_open = self._rounds.expecting() if job.batched else nullcontext()
        with holding_open:
            async with self._local_places:
                yield self._direct
