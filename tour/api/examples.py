"""Copies the examples that come with tour into the user's folder. Nothing that is there already is overwritten."""

import itertools
import os
from pathlib import Path

from tour.schema.errors import InputError
from tour.schema.routing import FILE_NAME, packaged_grid
from tour.schema.starter import TASK_FILE, with_schema, write_files
from tour.schema.text import some

EXAMPLES = {
    "audit": "audit a folder",
    "label": "label rows",
    "rewrite": "rewrite a long document",
    "migrate": "migrate code",
    "fix": "fix a bug test-first",
}

_PACKAGED = Path(__file__).parents[1] / "examples"
_DEMO_FOLDER = "tour-demo"


def write_example(name: str, folder: Path) -> list[Path]:
    """Write the example's task and materials, and return their paths."""
    if name not in EXAMPLES:
        choices = ", ".join(f"{known} ({job})" for known, job in EXAMPLES.items())
        raise InputError(f'there is no example "{name}"', f"choose from: {choices}")
    files = _packaged_files(name)

    # A whole folder counts, since the example's files must not be mixed in with the user's.
    top_level = sorted({folder / path.parts[0] for path in files})
    existing = [str(place) for place in top_level if os.path.lexists(place)]
    if existing:
        hint = f"name another folder, as in `tour init --example {name} my-{name}`"
        raise InputError(f"nothing was written, since this is there already: {some(existing)}", hint)

    files |= with_schema("task", TASK_FILE, files[TASK_FILE])
    return write_files(folder, files)


def write_demo(parent: Path) -> Path:
    """Write the demo's task, materials and recording into a new folder in `parent`, and return that folder."""
    files = _packaged_files("demo")
    # A grid beside the task comes before the user's own, with which the replay could go another way.
    files[Path(FILE_NAME)] = packaged_grid().encode()
    folder = _make_demo_folder(parent)
    write_files(folder, files)
    return folder


def _make_demo_folder(parent: Path) -> Path:
    folder = parent / _DEMO_FOLDER
    numbers = itertools.count(2)
    while True:
        try:
            folder.mkdir()
        except FileExistsError:
            folder = parent / f"{_DEMO_FOLDER}-{next(numbers)}"
        else:
            return folder


def _packaged_files(name: str) -> dict[Path, bytes]:
    source = _PACKAGED / name
    files = {}
    for file in sorted(source.rglob("*")):
        is_compiled = file.parent.name == "__pycache__"  # pip compiles the code examples as it installs them
        if file.is_file() and not is_compiled:
            files[file.relative_to(source)] = file.read_bytes()
    return files
