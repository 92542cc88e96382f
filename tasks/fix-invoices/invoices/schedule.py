"""When an invoice is paid."""

from calendar import monthrange
from datetime import date

from .money import allocate


def add_months(day: date, months: int) -> date:
    """Return the same day some months later, or that month's last day if it is too short."""
    year, index = divmod(day.year * 12 + day.month - 1 + months, 12)
    return date(year, index + 1, min(day.day, monthrange(year, index + 1)[1]))


def instalments(cents: int, first_due: date, count: int) -> list[tuple[date, int]]:
    """Spread an amount evenly over monthly payments.

    Each falls on the same day of the month as the first, or on the last day of a month that is too short.
    """
    payments = []
    due = first_due
    for share in allocate(cents, [1] * count):
        payments.append((due, share))
        due = add_months(due, 1)
    return payments
