"""Tasks and checks that the tests of batches share."""

from collections import Counter

import pytest

from tests.project import PRICES, honest, lot


def lots(project, number, budget=100, **fields):
    project.task(*(lot(f"n{at}", **fields) for at in range(number)), budget=budget)


def first(*replies):
    """These answer the first requests, and the rest are answered honestly."""
    left = list(replies)
    return lambda request: left.pop(0) if left else honest(request)


def direct(server):
    return [request for request in server.requests if not request.batch]


def assert_paid_once(run, server):
    """The run ended well, no call was billed twice, and the report gives the provider's bill."""
    billed = Counter((request.role, request.lot) for request in server.requests if request.usage)
    assert run.code == 0, run.err
    assert set(billed.values()) == {1}
    assert run.report["cost_usd"] == pytest.approx(server.bill(PRICES))
    assert run.report["unconfirmed_usd"] == 0
