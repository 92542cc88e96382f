"""When the next call to a model may go.

A call waits after a 429, while the provider's headers say that a quota is used up, and while another call is writing
the same prompt prefix to the provider's cache.
"""

import asyncio
import time
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import datetime
from email.utils import parsedate_to_datetime

OnHeaders = Callable[[Mapping[str, str]], None]
CACHE_SECONDS = 270  # The provider keeps an entry for five minutes.
MAX_CACHE_WAIT_SECONDS = 20
QUOTA_SECONDS = 60  # in which an empty quota is whole again, unless the headers show otherwise
MAX_RETRY_AFTER_SECONDS = 1e7
_QUOTA_KINDS = ("requests", "input-tokens", "output-tokens")


@dataclass
class _Quota:
    """It refills steadily, up to its limit."""

    limit: int
    remaining: float
    per_second: float
    as_of: float  # on the monotonic clock

    def refill(self, now: float) -> None:
        self.remaining = min(self.remaining + (now - self.as_of) * self.per_second, self.limit)
        self.as_of = now

    def ready_at(self, demand: int) -> float:
        needed = min(demand, self.limit)  # A call larger than the whole quota must still go some time.
        return self.as_of + (needed - self.remaining) / self.per_second


@dataclass
class _CachedPrefix:
    last_used: float
    written: asyncio.Event


class Pace:
    """The pace of one model. A `demand` says how much a call takes from each kind of quota."""

    def __init__(self) -> None:
        self._paused_until = 0.0
        self._quotas: dict[str, _Quota] = {}
        self._unanswered: Counter[str] = Counter()  # the demand of calls that no headers have accounted for yet
        self._prefixes: dict[str, _CachedPrefix] = {}

    def pause(self, seconds: float) -> None:
        self._paused_until = max(self._paused_until, time.monotonic() + seconds)

    def refill(self) -> None:
        now = time.monotonic()
        for quota in self._quotas.values():
            quota.refill(now)

    def delay(self, demand: Mapping[str, int]) -> float:
        """The seconds that a call must wait. It may go if they are zero or less."""
        ready_at = self._paused_until
        for kind, quota in self._quotas.items():
            ready_at = max(ready_at, quota.ready_at(demand[kind]))
        return ready_at - time.monotonic()

    @contextmanager
    def sending(self, demand: Mapping[str, int]) -> Iterator[OnHeaders]:
        """Count a call against the quotas until the headers of its answer do. Gives the function that takes those."""
        outstanding = Counter(demand)
        self._unanswered.update(demand)
        for kind, quota in self._quotas.items():
            quota.remaining -= demand[kind]

        def on_headers(headers: Mapping[str, str]) -> None:
            self._unanswered.subtract(outstanding)
            outstanding.clear()
            self._update_quotas(headers)

        try:
            yield on_headers
        finally:
            self._unanswered.subtract(outstanding)

    def _update_quotas(self, headers: Mapping[str, str]) -> None:
        for kind in _QUOTA_KINDS:
            quota = _read_quota(headers, kind)
            if quota:
                quota.remaining -= self._unanswered[kind]
                self._quotas[kind] = quota

    async def write_or_await_cache(self, prefix: str) -> asyncio.Event | None:
        """The first call with a prefix gets an event to set once its reply has begun. The others wait for that."""
        now = time.monotonic()
        cached = self._prefixes.get(prefix)
        if cached is None or now - cached.last_used >= CACHE_SECONDS:
            written = asyncio.Event()
            self._prefixes[prefix] = _CachedPrefix(now, written)
            return written
        cached.last_used = now
        with suppress(TimeoutError):
            await asyncio.wait_for(cached.written.wait(), MAX_CACHE_WAIT_SECONDS)
        return None


def _read_quota(headers: Mapping[str, str], kind: str) -> _Quota | None:
    """None if its headers are missing or make no sense."""
    name = f"anthropic-ratelimit-{kind}"
    if f"{name}-remaining" not in headers:
        return None
    try:
        reset = datetime.fromisoformat(headers[f"{name}-reset"])
        seconds_to_reset = reset.timestamp() - time.time()
        remaining = int(headers[f"{name}-remaining"])
        limit = int(headers.get(f"{name}-limit", max(remaining, 1)))
    except (KeyError, ValueError):
        return None
    if limit <= 0:
        return None
    per_second = limit / QUOTA_SECONDS
    if seconds_to_reset <= 0:
        remaining = limit
    elif remaining < limit:  # `reset` is when it is whole again
        per_second = (limit - remaining) / seconds_to_reset
    return _Quota(limit, remaining, per_second, as_of=time.monotonic())


def retry_after(headers: Mapping[str, str]) -> float:
    """The header holds a date or a number of seconds. Zero if it is missing or makes no sense."""
    value = headers.get("retry-after", "")
    with suppress(ValueError, TypeError):
        date = parsedate_to_datetime(value)
        return max(date.timestamp() - time.time(), 0)
    with suppress(ValueError):
        seconds = float(value)
        if 0 <= seconds < MAX_RETRY_AFTER_SECONDS:
            return seconds
    return 0
