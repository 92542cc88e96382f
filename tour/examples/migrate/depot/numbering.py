"""Gives out the numbers of delivery notes, which start from 1 each year."""

import os

from depot.names import note_number


def next_number(folder: str, year: int) -> int:
    """Return the number after the year's highest. Files that are not notes do not count."""
    year_folder = os.path.join(folder, str(year))
    if not os.path.isdir(year_folder):
        return 1
    numbers = [note_number(name) for name in os.listdir(year_folder) if name.endswith(".txt")]
    return max(numbers, default=0) + 1
