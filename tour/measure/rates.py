"""Rates with their uncertainty."""

import math

Z = 1.96


def interval(hits: int, total: int) -> tuple[float, float]:
    """Wilson's 95% interval, which stays honest for small counts and rates near zero."""
    if not total:
        return 0.0, 1.0
    rate, pull = hits / total, Z * Z / total
    spread = Z * math.sqrt(rate * (1 - rate) / total + pull / (4 * total))
    return max((rate + pull / 2 - spread) / (1 + pull), 0), min((rate + pull / 2 + spread) / (1 + pull), 1)


def worded(hits: int, total: int) -> str:
    low, high = interval(hits, total)
    return f"{hits} of {total} (95% interval {low:.0%} to {high:.0%})"
