"""What a figure can mean, apart from how it is spelled.

A meaning has `facts`, which it bears out when it stands in a source, and `proofs`, any of which bears it out when it
stands in the text that is checked. Both are short strings, so that a source can be kept as a set of them.
"""

from dataclasses import dataclass, replace
from decimal import Decimal
from typing import NamedTuple

from tour.checks.figures.units import COUNT, NO_UNIT, PERCENT, UNITS

NOT_GIVEN = 0


def plainly(value: Decimal) -> str:
    """The one spelling under which a value is kept, such as 1234.5."""
    digits = f"{value:f}"
    if "." in digits:
        return digits.rstrip("0").removesuffix(".")
    return digits


def scaled(value: Decimal, power: int) -> Decimal:
    """The value times a power of ten. Unlike Decimal's own arithmetic, this never rounds."""
    if power == 0:
        return value
    return Decimal(f"{value:f}E{power}")


@dataclass(frozen=True, slots=True)
class Amount:
    """A bare number goes with any unit, and two units must agree."""

    value: Decimal
    unit: str = NO_UNIT

    def facts(self) -> list[str]:
        return [plainly(self.value) + self.unit]

    def proofs(self) -> list[str]:
        proofs = _with_fitting_units(plainly(self.value), self.unit)
        if self.unit != PERCENT:
            return proofs
        share = plainly(scaled(self.value, -2))
        if "." in share:
            return [*proofs, share]
        return [*proofs, f"{share}.0", f"{share}.00"]  # any text has a 1, which is no proof of 100%


@dataclass(frozen=True, slots=True)
class Verbatim:
    """What is equal only to the same characters, such as the version 1.10, or a numeral whose marks are in doubt."""

    text: str
    unit: str = NO_UNIT

    def facts(self) -> list[str]:
        return [self.text + self.unit]

    def proofs(self) -> list[str]:
        return _with_fitting_units(self.text, self.unit)


@dataclass(frozen=True, slots=True)
class Ordinal:
    number: int

    def facts(self) -> list[str]:
        return [f"ordinal {self.number}"]

    def proofs(self) -> list[str]:
        return self.facts()


@dataclass(frozen=True, slots=True)
class Date:
    """A part that the spelling leaves out is NOT_GIVEN."""

    year: int
    month: int
    day: int

    def facts(self) -> list[str]:
        """3 March 2026 also bears out "March 2026", "3 March", "the 3rd" and "2026"."""
        facts = self.proofs()
        if self.year != NOT_GIVEN:
            facts += replace(self, day=NOT_GIVEN).proofs()
            facts += Amount(Decimal(self.year), COUNT).facts()
        if self.day != NOT_GIVEN:
            facts += replace(self, year=NOT_GIVEN).proofs()
            facts += Ordinal(self.day).facts()
        return facts

    def proofs(self) -> list[str]:
        return [f"date {self.year}-{self.month}-{self.day}"]


@dataclass(frozen=True, slots=True)
class TimeOfDay:
    hour: int  # of 24
    minute: int = 0
    second: int = 0

    def facts(self) -> list[str]:
        """14:30:15 also bears out 14:30."""
        minute = f"time {self.hour}:{self.minute}"
        return [f"{minute}:{self.second}", f"{minute}:0"]

    def proofs(self) -> list[str]:
        return self.facts()[:1]


Meaning = Amount | Verbatim | Ordinal | Date | TimeOfDay


class Figure(NamedTuple):
    """A spelling that is open to doubt has several meanings. One with none is no claim, and is not checked."""

    spelling: str
    meanings: list[Meaning]
    in_source: tuple[Meaning, ...] = ()  # what else it may mean there


def _with_fitting_units(number: str, unit: str) -> list[str]:
    if unit not in (NO_UNIT, COUNT):
        return [number, number + unit]
    return [number + other for other in (NO_UNIT, COUNT, *UNITS)]
