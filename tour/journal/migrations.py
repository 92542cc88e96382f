"""Turns the events of an earlier format into today's. Files and the keys of steps never change."""

from collections.abc import Callable, Iterator
from typing import Any

Json = dict[str, Any]
Migration = Callable[[Iterator[Json]], Iterator[Json]]


def _from_format_1(events: Iterator[Json]) -> Iterator[Json]:
    for event in events:
        if event["type"] == "started":
            event["arguments"]["kind"] = event.pop("kind")
        yield event


MIGRATIONS: dict[int, Migration] = {1: _from_format_1}  # each gives the format after its own


def migrated(events: Iterator[Json], version: int) -> Iterator[Json]:
    while version in MIGRATIONS:
        events = MIGRATIONS[version](events)
        version += 1
    return events
