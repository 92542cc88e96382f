"""What every event has."""

from time import time

from pydantic import Field

from tour.schema.fields import Data


class Event(Data):
    time: float = Field(default_factory=time)
    key: str = ""
