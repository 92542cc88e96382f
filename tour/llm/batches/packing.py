"""Cuts a round into the batches that the providers will take."""

import json
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from tour.llm.request import Request
from tour.llm.turns import Json
from tour.schema.grid import Grid

MAX_REQUESTS = 100_000
MAX_BYTES = 256_000_000
_WRAPPING_BYTES = 100  # a request's custom_id, and the punctuation around it


class Reserved(NamedTuple):
    """A request, and what the ledger has set aside for it."""

    request: Request
    amount: float


def params_of(request: Request) -> Json:
    """A request in a batch has no headers of its own."""
    params = dict(request.body)
    params.pop("extra_headers", None)
    return params


def pack(calls: Iterable[Reserved], grid: Grid) -> Iterator[list[Reserved]]:
    """Models at the same server with the same key share a batch."""
    by_connection: dict[tuple[str, str, str], list[Reserved]] = {}
    for call in calls:
        connection = grid.models[call.request.model].connection
        by_connection.setdefault(connection, []).append(call)
    for same_connection in by_connection.values():
        yield from _within_limits(same_connection)


def _within_limits(calls: list[Reserved]) -> Iterator[list[Reserved]]:
    batch: list[Reserved] = []
    batch_bytes = 0
    for call in calls:
        size = len(json.dumps(params_of(call.request))) + _WRAPPING_BYTES  # no other spelling of it is longer
        is_full = len(batch) == MAX_REQUESTS or batch_bytes + size > MAX_BYTES
        if batch and is_full:
            yield batch
            batch = []
            batch_bytes = 0
        batch.append(call)
        batch_bytes += size
    yield batch
