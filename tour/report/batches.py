"""What the user is told about batches."""

from collections.abc import Iterator

from tour.engine.state import State
from tour.schema.batch_events import KEPT_DAYS, BatchClosed, BatchEvent, BatchSubmitted
from tour.schema.text import count, duration, usd


def batch_progress(event: BatchEvent, state: State) -> str | None:
    """The plain line for an event, where there is no terminal."""
    if isinstance(event, BatchSubmitted):
        size = state.spending.batches[event.batch].opened.size
        return f"waiting for the batch {event.id}, of {count(size, 'call')}; it can take up to a day"
    if isinstance(event, BatchClosed):
        outcome = event.fault or "its results are in"
        return f"a batch of {count(event.size, 'call')}: {outcome}"
    return None


def waiting_for_batches(state: State, now: float) -> Iterator[str]:
    """One line, if any batch is open."""
    batches = state.spending.batches.values()
    if batches:
        oldest = min(batch.opened.time for batch in batches)
        yield f"waiting for {_open_batches(state)}, for {duration(max(now - oldest, 0))} so far; it can take a day"


def left_open(state: State) -> Iterator[str]:
    """One line, if the run has stopped with a batch open."""
    if state.spending.batches:
        yield (
            f"Still at the provider: {_open_batches(state)}, for up to {usd(state.spending.batched)}. "
            f"A batch goes on without tour, and `tour resume` collects it within {KEPT_DAYS} days."
        )


def _open_batches(state: State) -> str:
    batches = state.spending.batches.values()
    calls = count(sum(batch.opened.size for batch in batches), "call")
    if len(batches) == 1:
        return f"a batch of {calls}"
    return f"{len(batches)} batches of {calls} in all"
