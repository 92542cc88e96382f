"""The provider takes a batch, lists it, and gives results that can be read."""

import asyncio
import time

import pytest

from tests.live import scenes
from tests.live.provider import CHEAPEST, GRID, request_of
from tour.journal.ledger import Urgency
from tour.llm.batches.api import BatchApi
from tour.llm.batches.packing import params_of
from tour.llm.call import whole_reply

pytestmark = pytest.mark.live

PATIENCE_SECONDS = 300
POLL_SECONDS = 5
CLOCK_SKEW_SECONDS = 600


async def results_of(requests, api):
    """None if the batch has not ended in time."""
    began = time.time()
    batch_id = await api.create({call: params_of(request) for call, request in requests.items()})
    listed = {batch.id: batch.size for batch in await api.made_since(began - CLOCK_SKEW_SECONDS)}
    assert listed[batch_id] == len(requests)
    while not await api.has_ended(batch_id):
        if time.time() - began > PATIENCE_SECONDS:
            return None
        await asyncio.sleep(POLL_SECONDS)
    return {result.call: result async for result in api.results(batch_id)}


def test_a_workers_and_a_verifiers_request_are_served_in_a_batch(live, project):
    made = scenes.requests_in(scenes.batch, project)
    requests = {heard.role: request_of(heard.body | {"model": CHEAPEST.model}) for heard in made if heard.batch}
    assert set(requests) == {"worker", "verifier"}

    async def errand(session):
        client = session.client
        model = GRID.models[CHEAPEST.model]
        most = sum(client.pricing.worst_case(request, batched=True) for request in requests.values())
        await client.ledger.reserve(most, Urgency.BEGIN)
        client.ledger.settle(most, cost=most)  # a batch goes on even if this test does not
        return await results_of(requests, BatchApi(await client.providers.prepare(model), model))

    results = live.run(errand)
    if results is None:
        pytest.skip(f"the batch was accepted, but had not ended after {PATIENCE_SECONDS} seconds")
    assert {call: result.fault for call, result in results.items()} == dict.fromkeys(requests)
    assert all(whole_reply(result.reply, CHEAPEST.model, seconds=0).usage for result in results.values())
