"""The model by which the cost benchmark bills a request."""

import pytest

from benchmarks.bill import Assumptions, Call, Meter
from tests.server import Request

MARKED = {"type": "text", "text": "x" * 5_000, "cache_control": {"type": "ephemeral"}}


def request(model="one", batch="", start=MARKED):
    message = {"role": "user", "content": [start, {"type": "text", "text": "y" * 100}]}
    return Request("", {}, {"model": model, "messages": [message]}, batch)


def cached_in(*requests):
    meter = Meter()
    for each in requests:
        meter.add(each, "worker", "", 0)
    return [call.cached for call in meter.calls]


def test_a_marked_prefix_is_read_by_the_same_model_only():
    first, again, other = cached_in(request(), request(), request("two"))

    assert (first, again >= 5_000, other) == (0, True, 0)


def test_nothing_is_read_in_a_batch():
    assert cached_in(request(), request(batch="b")) == [0, 0]


def test_a_prefix_under_the_minimum_is_not_cached():
    short = MARKED | {"text": "x" * 100}

    assert cached_in(request(start=short), request(start=short)) == [0, 0]


@pytest.mark.parametrize(
    ("assumed", "millionths"),
    [
        (Assumptions(thinking=0), 100 * 4 + 200 * 5 + 700 * 0.2 + 10 * 20),
        (Assumptions(thinking=0, cache_hits=False), 100 * 4 + 900 * 5 + 10 * 20),
        (Assumptions(thinking=400), 100 * 4 + 200 * 5 + 700 * 0.2 + (10 + 400 + 5 * 40) * 20),
    ],
)
def test_each_kind_of_token_has_its_price(assumed, millionths):
    call = Call(prompt=2_500, marked=2_250, cached=1_750, reply=25, cells=5)

    assert call.cost(assumed) == pytest.approx(millionths / 1e6)
