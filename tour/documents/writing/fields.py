"""A table laid flat, as every format takes it: headings, and records that have one field for each heading."""

from enum import Enum, auto
from typing import NamedTuple

from tour.schema.rows import Value


class Role(Enum):
    """What a column holds."""

    ITEM = auto()
    OWN = auto()
    VALUE = auto()
    QUOTE = auto()
    PLACE = auto()
    OPEN = auto()


class Mark(Enum):
    """Why a value should catch the eye."""

    NONE = auto()
    DISPUTED = auto()
    DECIDED = auto()


class Heading(NamedTuple):
    name: str
    role: Role


class Field(NamedTuple):
    value: Value | None  # None if it is not stated, or if the row's file has no such column
    dispute: str = ""
    is_decided: bool = False

    @property
    def mark(self) -> Mark:
        if self.dispute:
            return Mark.DISPUTED
        return Mark.DECIDED if self.is_decided else Mark.NONE

    @property
    def text(self) -> str:
        if self.value is None:
            return ""
        return self.value.text
