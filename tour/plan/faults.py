"""Something that keeps a plan from running."""

from typing import NamedTuple

from tour.schema.reader import Location


class PlanFault(NamedTuple):
    location: Location  # in a task file
    message: str
    hint: str = ""
