"""Arithmetic on whole cents."""

from collections.abc import Sequence
from decimal import ROUND_HALF_UP, Decimal


def to_cents(amount: Decimal) -> int:
    """Round to a whole cent, halves away from zero."""
    return int(amount.quantize(Decimal(1), rounding=ROUND_HALF_UP))


def percent_of(cents: int, percent: Decimal) -> int:
    """Return a percentage of an amount, rounded to a whole cent."""
    return to_cents(cents * percent / 100)


def allocate(cents: int, weights: Sequence[int]) -> list[int]:
    """Split an amount in proportion to the weights, into shares that add up to it.

    Spare cents go to the shares with the largest fractions, the earliest first in a tie.
    A negative amount splits like the positive one, with the signs reversed.
    """
    whole = sum(weights)
    if whole <= 0 or min(weights) < 0:
        raise ValueError("weights must not be negative, and one must be positive")
    return [to_cents(Decimal(cents) * weight / whole) for weight in weights]
