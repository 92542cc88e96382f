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

# Building an adapter is slow, so there is one for each type.
adapter: Callable[[Any], TypeAdapter[Any]] = cache(TypeAdapter)


def parse_event(body: str | bytes) -> Event:
    event: Event = adapter(AnyEvent).validate_json(body)
    return event


def dump_event(event: Event) -> str:
    """Defaults are written too, so that a later release may change them without changing old runs."""
    return event.model_dump_json(exclude_none=True)


class Record(ABC):
    """A subclass stores bytes and events. Typed values and steps are built on those here."""

    @abstractmethod
    def put(self, data: bytes) -> str:
        """Store `data` under its hash, and return that."""

    @abstractmethod
    def get(self, hash: str) -> bytes:
        """The data that was stored under this hash."""

    @abstractmethod
    def emit(self, event: Event) -> None:
        """Record an event, unless its key has been recorded."""

    @abstractmethod
    def recall(self, key: str) -> Event | None:
        """The event with this key, if there is one."""

    def put_file(self, data: bytes, mode: int = 0o644) -> Entry:
        return Entry(self.put(data), mode, len(data))

    def save(self, kind: type[T], value: T) -> str:
        """Store a value as JSON, and return its hash."""
        return self.put(adapter(kind).dump_json(value))

    def load(self, kind: type[T], hash: str) -> T:
        value: T = adapter(kind).validate_json(self.get(hash))
        return value

    def recalled(self, key: str, kind: type[T]) -> T | None:
        """The value of the step with this key; None if that step has not ended."""
        event = self.recall(key)
        if not isinstance(event, Step):
            return None
        return self.load(kind, event.value)

    def remember(self, key: str, kind: type[T], value: T) -> T:
        """Record `value` as the result of a step, and return it."""
        self.emit(Step(key=key, value=self.save(kind, value)))
        return value

    async def step(self, key: str, kind: type[T], do: Callable[[], Awaitable[T]]) -> T:
        """Do something once in the life of the run; after a resume, return what it gave."""
        recorded = self.recalled(key, kind)
        if recorded is not None:
            return recorded
        value = await do()
        return self.remember(key, kind, value)

    def note(self, text: str, *, warning: bool = True) -> None:
        """Tell the user something. The same text is recorded only once in a run."""
        key = f"note/{digest(text.encode())}"
        self.emit(Noted(key=key, text=text, warning=warning))
