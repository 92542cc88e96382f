"""Gives a measured rate with its uncertainty, so that a small sample is not taken for a precise one."""

import math

Z = 1.96  # 95% of a normal distribution lies within this many standard deviations


def interval(hits: int, total: int) -> tuple[float, float]:
    """Wilson's 95% interval, which stays honest for small counts and rates near zero."""
    if not total:
        return 0.0, 1.0
    rate = hits / total
    correction = Z * Z / total
    centre = rate + correction / 2
    margin = Z * math.sqrt(rate * (1 - rate) / total + correction / (4 * total))
    low = (centre - margin) / (1 + correction)
    high = (centre + margin) / (1 + correction)
    return max(low, 0), min(high, 1)


def worded(hits: int, total: int) -> str:
    low, high = interval(hits, total)
    return f"{hits} of {total} (95% interval {low:.0%} to {high:.0%})"


def in_brief(hits: int, total: int) -> str:
    """For a table that says once what the range is."""
    low, high = interval(hits, total)
    return f"{hits} of {total} ({low:.0%} to {high:.0%})"
