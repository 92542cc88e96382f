"""How a run is to be made: the command line's flags, which are also the Python API's keywords."""

import inspect
import math
import os
import shlex
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from tour.api.batch_rules import temporal_error
from tour.journal.questions import Ask
from tour.schema.errors import InputError, require_extra
from tour.schema.events import Event
from tour.schema.paths import AnyPath
from tour.schema.reader import read_text

if TYPE_CHECKING:  # `tour check` has options too, and no use for the engine
    from tour.engine.state import State

_NOT_KEPT_BY_A_RUN = (
    "yes",
    "apply",
    "network",
    "no_sandbox",
    "no_preflight",
    "auto_accept",
    "mcp",
    "temporal",
    "store",
    "junit",
)


@dataclass(frozen=True, kw_only=True)
class Options:
    out: AnyPath | None = None
    budget: float | None = None
    parallel: int | None = None
    batch: bool = False
    no_batch: bool = False  # for a resume of a run that remembers `batch`
    yes: bool = False
    answers: AnyPath | None = None
    apply: bool = False
    only: Sequence[str] = ()
    reuse: AnyPath | None = None
    replay: AnyPath | None = None
    retry_failed: bool = False
    solo: bool = False
    no_preflight: bool = False
    canaries: int | None = None
    junit: AnyPath | None = None
    # These grant trust, so none is ever read from a file or kept for a resume.
    routing: AnyPath | None = None
    root: AnyPath | None = None
    network: bool = False
    no_sandbox: bool = False
    mount: Sequence[AnyPath] = ()
    mcp: AnyPath | None = None
    temporal: str | None = None
    store: str | None = None
    # Those of `tour design resolve`.
    auto_accept: bool = False
    decisions: AnyPath | None = None

    on_event: Callable[[Event], object] | None = None
    watch: Callable[[Event, "State"], object] | None = None  # like on_event, with the state after the event
    ask: Ask | None = None  # puts a question to a person; without it, a question pauses the run
    before_call: Callable[["State"], object] | None = None  # may raise Paused, so that a model is not called

    def __post_init__(self) -> None:
        only = (self.only,) if isinstance(self.only, str) else tuple(self.only)
        object.__setattr__(self, "only", only)
        mount = (self.mount,) if isinstance(self.mount, str | os.PathLike) else tuple(self.mount)
        object.__setattr__(self, "mount", mount)

    def validate(self) -> None:
        """Raises InputError. Files are read here only to find their faults before anything is spent."""
        is_amount = isinstance(self.budget, int | float) and 0 < self.budget < math.inf
        if self.budget is not None and not is_amount:
            raise InputError(f"--budget must be an amount above zero, not {self.budget!r}")
        _check_whole_number("--parallel", self.parallel, least=1)
        _check_whole_number("--canaries", self.canaries, least=0)
        if inspect.iscoroutinefunction(self.on_event):
            hint = "hand events to a coroutine with asyncio.Queue.put_nowait"
            raise InputError("on_event must be a plain function", hint)
        if self.batch and self.no_batch:
            raise InputError("--batch and --no-batch do not go together")
        if self.batch and self.temporal:
            raise temporal_error()
        if bool(self.temporal) != bool(self.store):
            raise InputError("--temporal and --store go together")
        if self.temporal:
            require_extra("temporal", "temporalio", "fsspec")
        for file in (self.answers, self.decisions):
            if file:
                read_text(Path(file))
        if self.mcp:
            from tour.tools.mcp_servers import read_servers

            read_servers(Path(self.mcp))

    def resume_flags(self) -> str:
        """The flags that a resume must be given again."""
        words = []
        for name in _NOT_KEPT_BY_A_RUN:
            value = getattr(self, name)
            if value:
                words.append(f"--{name.replace('_', '-')}")
            if value and value is not True:
                words.append(str(value))
        for place in self.mount:
            words += ["--mount", str(place)]
        return shlex.join(words)


def _check_whole_number(flag: str, number: object, least: int) -> None:
    if number is not None and not (isinstance(number, int) and number >= least):
        raise InputError(f"{flag} must be a whole number from {least}, not {number!r}")
