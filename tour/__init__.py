"""A strong model plans and verifies, cheaper models do the work, and the report shows the evidence."""

import importlib
from typing import TYPE_CHECKING, Any

from tour.schema.version import __version__

if TYPE_CHECKING:
    from tour.api import (
        Event,
        InputError,
        Options,
        Result,
        TourError,
        accept,
        accept_async,
        apply,
        reject,
        reject_async,
        resume,
        resume_async,
        revise,
        revise_async,
        run,
        run_async,
        share,
    )

__all__ = [
    "Event",
    "InputError",
    "Options",
    "Result",
    "TourError",
    "__version__",
    "accept",
    "accept_async",
    "apply",
    "reject",
    "reject_async",
    "resume",
    "resume_async",
    "revise",
    "revise_async",
    "run",
    "run_async",
    "share",
]


def __getattr__(name: str) -> Any:
    """The API is loaded on first use, so that `tour --help` stays quick."""
    if name in __all__:
        return getattr(importlib.import_module("tour.api"), name)
    raise AttributeError(f"module 'tour' has no attribute {name!r}")
