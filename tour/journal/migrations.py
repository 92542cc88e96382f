"""Turns the events of an earlier format into today's. Files and the keys of steps are the same in every format."""

from collections import Counter
from collections.abc import Callable, Iterator
from typing import Any

Json = dict[str, Any]
Migration = Callable[[Iterator[Json]], Iterator[Json]]


def _from_format_1(events: Iterator[Json]) -> Iterator[Json]:
    """Format 1 kept a run's kind beside its arguments, and recorded work, checks and verdict only together."""
    attempt_of_lot: dict[str, str] = {}
    verifications: Counter[str] = Counter()  # by attempt
    has_mounts = False
    for event in events:
        match event["type"]:
            case "started":
                event["arguments"]["kind"] = event.pop("kind")
                has_mounts = bool(event["task"]["mount"])
            case "opened" if not has_mounts:
                event["mounts"] = ""
            case "lot_added" if event["lot"]["id"] == "repair":
                event["within"] = "done"
            case "attempt_started":
                attempt_of_lot[event["lot"]] = event["job"]
                event["is_retry"] = event["attempt"][0] > 1
            case "attempt_ended":
                attempt = attempt_of_lot[event["lot"]]
                verifications[attempt] += 1
                for step in _steps_of(event["outcome"], verifications[attempt]):
                    yield step | {"time": event["time"], "lot": event["lot"]}
        yield event


def _steps_of(outcome: Json, verification: int) -> Iterator[Json]:
    """The events that would have led to a format-1 outcome. What was looked at is known only for all steps at once."""
    work = outcome["work"]
    if outcome["status"] == "rejected" and outcome["reason"]:
        yield {"type": "work_ended", "work": work | {"fault": outcome["reason"]}}
        return
    yield {"type": "work_ended", "work": work}
    yield {"type": "checks_ended", "checks": {"results": outcome["checks"]}}
    if any(check["status"] == "not_run" for check in outcome["checks"]):
        # No verifier was called, but the number was used up.
        yield {"type": "verification_started", "number": verification + 1}
    elif outcome["rulings"] or outcome["reason"]:
        verdict = {"rulings": outcome["rulings"], "fault": outcome["reason"], "looked_at": work["looked_at"]}
        yield {"type": "verification_started", "number": verification}
        yield {"type": "verification_ended", "verdict": verdict}


MIGRATIONS: dict[int, Migration] = {1: _from_format_1}  # each gives the format after its own


def migrated(events: Iterator[Json], version: int) -> Iterator[Json]:
    while version in MIGRATIONS:
        events = MIGRATIONS[version](events)
        version += 1
    return events
