"""What an invoice comes to."""

from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal
from itertools import groupby

from .money import percent_of, to_cents


@dataclass(frozen=True)
class Line:
    label: str
    quantity: Decimal
    unit_cents: int
    vat_percent: Decimal

    @property
    def net(self) -> int:
        return to_cents(self.quantity * self.unit_cents)


def vat_by_rate(lines: Sequence[Line]) -> dict[Decimal, int]:
    """Return the VAT due at each rate, rounded once per rate rather than once per line."""
    return {
        rate: percent_of(sum(line.net for line in group), rate)
        for rate, group in groupby(lines, key=lambda line: line.vat_percent)
    }


def total(lines: Sequence[Line]) -> int:
    """Return the amount to pay, VAT included."""
    return sum(line.net for line in lines) + sum(vat_by_rate(lines).values())
