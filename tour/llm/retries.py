"""How long to wait after a call has failed, when to give up, and what to tell the user then.

A rate limit is no outage: it has its own count, and the time spent waiting for it is not held against the provider.
"""

import random
from dataclasses import dataclass

from tour.llm.faults import CallFault, Owner
from tour.schema.errors import TourError
from tour.schema.routing import Routing

MIN_FAILURES = 3  # before an outage is given up on, however long they took
MAX_RATE_LIMITS = 30
MAX_BROKEN_REPLIES = 8  # each may be billed in full
BACKOFF_UNIT_SECONDS = 0.25
MAX_BACKOFF_SECONDS = 8
_MAX_DOUBLINGS = 32  # far past the longest wait, and far short of overflowing a float


@dataclass
class Retries:
    """The faults that one request has met so far."""

    max_outage_seconds: float
    failures: int = 0
    rate_limits: int = 0
    broken_replies: int = 0
    outage_seconds: float = 0
    wait_seconds: float = 0  # before the next try

    def add(self, fault: CallFault) -> None:
        if fault.rate_limited:
            self.rate_limits += 1
            self.wait_seconds = max(fault.retry_after, self._backoff())
        else:
            self.failures += 1
            requested_wait = min(fault.retry_after, self.max_outage_seconds)
            self.wait_seconds = max(requested_wait, self._backoff())
            self.outage_seconds += self.wait_seconds
            if not fault.was_accepted:  # while a reply streams, the provider is not down
                self.outage_seconds += fault.call_seconds
            elif not fault.is_reported:
                self.broken_replies += 1

    @property
    def tries(self) -> int:
        return self.failures + self.rate_limits

    @property
    def exhausted(self) -> bool:
        if self.rate_limits > MAX_RATE_LIMITS or self.broken_replies > MAX_BROKEN_REPLIES:
            return True
        return self.failures >= MIN_FAILURES and self.outage_seconds > self.max_outage_seconds

    def _backoff(self) -> float:
        """It doubles with each try. The jitter keeps calls that failed together from coming back together."""
        doublings = min(self.tries, _MAX_DOUBLINGS)
        longest = min(BACKOFF_UNIT_SECONDS * 2.0**doublings, MAX_BACKOFF_SECONDS)
        return longest * random.uniform(0.5, 1)


def outage_error(model: str, fault: CallFault, tries: int) -> TourError:
    hint = "resume when the provider is back; `limits: {outage_seconds: N}` in a task makes it wait longer"
    return TourError(f"{model} failed {tries} times in a row: {fault.cause}", hint)


def unexplained_hint(model: str) -> str:
    hint = "if that names nothing in the request, check this model's settings in the grid"
    if "opus-5-6" in model or "fable" in model:
        hint += ". With zero data retention it is refused: use claude-opus-5-5"
    return hint


def refusal_error(model: str, fault: CallFault, routing: Routing) -> TourError:
    """If the model is to blame, the error points at the lines of the grid that name it."""
    if fault.owner is not Owner.GRID:
        return TourError(f"the call to {model} was refused: {fault.cause}", fault.hint or unexplained_hint(model))
    first_line, *other_lines = routing.lines.get(model, [""])  # a flag may have named it
    subject = model
    if other_lines:
        subject += f" (also named at {', '.join(other_lines)})"
    return TourError(
        f"the call to {subject} was refused: {fault.cause}", fault.hint, first_line, flags="--routing FILE"
    )
