"""Start or resume a run of any kind. However it ends, it leaves its reports.

Each public name is loaded on first use, so that `tour check` does not pay for the engine.
"""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from tour.api.deciding import accept as accept
    from tour.api.deciding import accept_async as accept_async
    from tour.api.deciding import reject as reject
    from tour.api.deciding import reject_async as reject_async
    from tour.api.deciding import revise as revise
    from tour.api.deciding import revise_async as revise_async
    from tour.api.files import apply as apply
    from tour.api.options import Options as Options
    from tour.api.result import Result as Result
    from tour.api.running import resume as resume
    from tour.api.running import resume_async as resume_async
    from tour.api.running import run as run
    from tour.api.running import run_async as run_async
    from tour.api.sharing import share as share
    from tour.schema.errors import InputError as InputError
    from tour.schema.errors import TourError as TourError
    from tour.schema.events import Event as Event

_NAMES_BY_MODULE = {
    "tour.api.deciding": ["accept", "accept_async", "reject", "reject_async", "revise", "revise_async"],
    "tour.api.files": ["apply"],
    "tour.api.options": ["Options"],
    "tour.api.result": ["Result"],
    "tour.api.running": ["resume", "resume_async", "run", "run_async"],
    "tour.api.sharing": ["share"],
    "tour.schema.errors": ["InputError", "TourError"],
    "tour.schema.events": ["Event"],
}
__all__ = [name for names in _NAMES_BY_MODULE.values() for name in names]


def __getattr__(name: str) -> Any:
    for module, names in _NAMES_BY_MODULE.items():
        if name in names:
            return getattr(importlib.import_module(module), name)
    raise AttributeError(f"module 'tour.api' has no attribute {name!r}")
