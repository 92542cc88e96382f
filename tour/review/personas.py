"""Reads the user's own prompts for reviewers."""

from pathlib import Path

from tour.schema.errors import InputError, suggest
from tour.schema.grid import PERSONAS
from tour.schema.reader import read_text

PERSONAS_FOLDER = "docs/design/personas"


def read_personas(folder: Path) -> dict[str, str]:
    """The user's own texts for personas, by name. They are data, and never templates."""
    personas = {file.stem: read_text(file) for file in folder.glob("*.md") if file.stem != "README"}
    for name in sorted(personas):
        if name not in PERSONAS:
            raise InputError(f'there is no persona "{name}"', suggest(name, PERSONAS), str(folder))
    return personas
