"""When the next call to a model may go: after a 429, within the room that headers tell of, behind a cache writer."""

import asyncio
import time
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from datetime import datetime
from email.utils import parsedate_to_datetime

Answered = Callable[[Mapping[str, str]], None]
CACHE_SECONDS = 270  # an entry lasts five minutes
LEAD_SECONDS = 20
_KINDS = ("requests", "input-tokens", "output-tokens")


@dataclass
class _Room:
    limit: int
    remaining: int
    reset: float


@dataclass
class Pace:
    """Of one model."""

    paused_until: float = 0
    _rooms: dict[str, _Room] = field(default_factory=dict)
    _unanswered: Counter[str] = field(default_factory=Counter)
    _prefixes: dict[str, tuple[float, asyncio.Event]] = field(default_factory=dict)

    def pause(self, seconds: float) -> None:
        self.paused_until = max(self.paused_until, time.monotonic() + seconds)

    def delay(self, need: Mapping[str, int]) -> float:
        now = time.monotonic()
        until = self.paused_until
        for kind, room in self._rooms.items():
            if room.reset <= now:
                # The room is whole again. If it runs out before any answer tells of the next reset, ask again soon.
                room.remaining, room.reset = room.limit - self._unanswered[kind], now + 0.5
            if room.remaining < min(need[kind], room.limit):
                until = max(until, room.reset)
        return until - now

    @contextmanager
    def sending(self, need: Mapping[str, int], leading: asyncio.Event | None) -> Iterator[Answered]:
        """Counts a call against the room until the headers of its answer do."""
        unanswered = Counter(need)
        self._unanswered.update(need)
        for kind, room in self._rooms.items():
            room.remaining -= need[kind]

        def answered(headers: Mapping[str, str]) -> None:
            self._unanswered.subtract(unanswered)
            unanswered.clear()
            self._read(headers)
            if leading:
                leading.set()

        try:
            yield answered
        finally:
            self._unanswered.subtract(unanswered)

    def _read(self, headers: Mapping[str, str]) -> None:
        for kind in _KINDS:
            if (name := f"anthropic-ratelimit-{kind}") + "-remaining" in headers:
                with suppress(KeyError, ValueError):
                    wait = datetime.fromisoformat(headers[f"{name}-reset"]).timestamp() - time.time()
                    remaining = int(headers[f"{name}-remaining"])
                    limit = int(headers.get(f"{name}-limit", max(remaining, 1)))
                    self._rooms[kind] = _Room(limit, remaining - self._unanswered[kind], time.monotonic() + wait)

    async def lead(self, prefix: str) -> asyncio.Event | None:
        """The first call with a prefix gets an event to set once its reply has begun. The others wait for that."""
        now = time.monotonic()
        used, begun = self._prefixes.get(prefix, (now - CACHE_SECONDS, asyncio.Event()))
        if now - used >= CACHE_SECONDS:
            self._prefixes[prefix] = now, (begun := asyncio.Event())
            return begun
        self._prefixes[prefix] = now, begun
        with suppress(TimeoutError):
            await asyncio.wait_for(begun.wait(), LEAD_SECONDS)
        return None


def retry_after(headers: Mapping[str, str]) -> float:
    """Zero if the header is missing or makes no sense."""
    given = headers.get("retry-after", "")
    with suppress(ValueError, TypeError):
        return max(parsedate_to_datetime(given).timestamp() - time.time(), 0)
    with suppress(ValueError):
        return float(given) if 0 <= float(given) < 1e7 else 0
    return 0
