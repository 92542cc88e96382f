"""What an attempt needs of a journal, wherever that is kept: a content store, events, and keyed steps."""

from abc import ABC, abstractmethod
from collections.abc import Awaitable, Callable
from functools import cache
from typing import Any, TypeVar

from pydantic import TypeAdapter

from tour.schema.attempt import Entry
from tour.schema.events import AnyEvent, Event, Noted, Step
from tour.schema.text import digest

T = TypeVar("T")


adapter: Callable[[Any], TypeAdapter[Any]] = cache(TypeAdapter)


def parse_event(body: str | bytes) -> Event:
    event: Event = adapter(AnyEvent).validate_json(body)
    return event


def dump_event(event: Event) -> str:
    """Defaults are written too, so that a later release may change them without changing old runs."""
    return event.model_dump_json(exclude_none=True)


class Record(ABC):
    @abstractmethod
    def put(self, data: bytes) -> str:
        """Store `data` under its hash."""

    @abstractmethod
    def get(self, hash: str) -> bytes: ...

    @abstractmethod
    def emit(self, event: Event) -> None:
        """Record an event, unless its key has been recorded."""

    @abstractmethod
    def recall(self, key: str) -> Event | None: ...

    def put_file(self, data: bytes, mode: int = 0o644) -> Entry:
        return Entry(self.put(data), mode, len(data))

    def save(self, kind: type[T], value: T) -> str:
        return self.put(adapter(kind).dump_json(value))

    def load(self, kind: type[T], hash: str) -> T:
        value: T = adapter(kind).validate_json(self.get(hash))
        return value

    def recalled(self, key: str, kind: type[T]) -> T | None:
        step = self.recall(key)
        return self.load(kind, step.value) if isinstance(step, Step) else None

    def remember(self, key: str, kind: type[T], value: T) -> T:
        self.emit(Step(key=key, value=self.save(kind, value)))
        return value

    async def step(self, key: str, kind: type[T], do: Callable[[], Awaitable[T]]) -> T:
        """Do something once in the life of the run; after a resume, return what it gave."""
        recorded = self.recalled(key, kind)
        return self.remember(key, kind, await do()) if recorded is None else recorded

    def note(self, text: str, *, warning: bool = True) -> None:
        self.emit(Noted(key=f"note/{digest(text.encode())}", text=text, warning=warning))
