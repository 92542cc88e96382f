"""How a run is to be made: the command line's flags, which are also the Python API's keywords."""

import shlex
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from tour.engine.state import State
from tour.journal.questions import Ask
from tour.schema.events import Event
from tour.schema.paths import AnyPath


@dataclass(frozen=True, kw_only=True)
class Options:
    out: AnyPath | None = None
    budget: float | None = None
    parallel: int | None = None
    yes: bool = False
    answers: AnyPath | None = None
    apply: bool = False
    only: Sequence[str] = ()
    reuse: AnyPath | None = None
    replay: AnyPath | None = None
    retry_failed: bool = False
    solo: bool = False
    canaries: int | None = None
    junit: AnyPath | None = None
    # These grant trust, so none is ever read from a file or kept for a resume.
    routing: AnyPath | None = None
    root: AnyPath | None = None
    network: bool = False
    no_sandbox: bool = False
    mcp: AnyPath | None = None
    temporal: str | None = None
    store: str | None = None
    # Those of `tour design resolve`.
    auto_accept: bool = False
    decisions: AnyPath | None = None

    on_event: Callable[[Event], object] | None = None
    watch: Callable[[Event, State], object] | None = None  # like on_event, with the state after the event
    ask: Ask | None = None  # puts a question to a person; without it, a question pauses the run

    def __post_init__(self) -> None:
        object.__setattr__(self, "only", (self.only,) if isinstance(self.only, str) else tuple(self.only))

    def resume_flags(self) -> str:
        """The flags that a resume must be given again."""
        names = ("yes", "apply", "network", "no_sandbox", "auto_accept", "mcp", "temporal", "store", "junit")
        given = {f"--{name.replace('_', '-')}": value for name in names if (value := getattr(self, name))}
        return " ".join(flag if value is True else f"{flag} {shlex.quote(str(value))}" for flag, value in given.items())
