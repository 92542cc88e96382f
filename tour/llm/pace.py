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
RECHECK_SECONDS = 0.5
MAX_RETRY_AFTER_SECONDS = 1e7
_QUOTA_KINDS = ("requests", "input-tokens", "output-tokens")


@dataclass
class _Quota:
    limit: int
    remaining: int
    resets_at: float  # on the monotonic clock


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
        """Make whole each quota whose time has come."""
        now = time.monotonic()
        for kind, quota in self._quotas.items():
            if quota.resets_at <= now:
                quota.remaining = quota.limit - self._unanswered[kind]
                # If it runs out before any answer tells of the next reset, look again soon.
                quota.resets_at = now + RECHECK_SECONDS

    def delay(self, demand: Mapping[str, int]) -> float:
        """The seconds that a call must wait. It may go if they are zero or less."""
        ready_at = self._paused_until
        for kind, quota in self._quotas.items():
            needed = min(demand[kind], quota.limit)  # A call larger than the whole quota must still go some time.
            if quota.remaining < needed:
                ready_at = max(ready_at, quota.resets_at)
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
    return _Quota(limit, remaining, resets_at=time.monotonic() + seconds_to_reset)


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
