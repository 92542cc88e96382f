"""The names under which delivery notes are filed."""

import os


def note_path(folder: str, year: int, number: int) -> str:
    """Return where a note belongs, such as notes/2026/0042.txt."""
    return os.path.join(folder, str(year), f"{number:04}.txt")


def note_number(path: str) -> int:
    """Return the number of the note at this path."""
    stem, _ = os.path.splitext(os.path.basename(path))
    return int(stem)
