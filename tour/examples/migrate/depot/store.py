"""Writes and reads delivery notes."""

import os

from depot.names import note_path


def save(folder: str, year: int, number: int, text: str) -> str:
    """File a note and return its path. A note is never replaced."""
    path = note_path(folder, year, number)
    os.makedirs(os.path.dirname(path), exist_ok=True)
    with open(path, "x", encoding="utf-8") as file:
        file.write(text)
    return path


def load(folder: str, year: int, number: int) -> str | None:
    """Return a note's text, or None if there is no such note."""
    path = note_path(folder, year, number)
    if not os.path.isfile(path):
        return None
    with open(path, encoding="utf-8") as file:
        return file.read()
