"""A task that has no file: one that is given in flags, or on standard input. The run's folder keeps it as a file."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import BinaryIO

from tour.files.git import nearest_checkout
from tour.schema import paths
from tour.schema.errors import InputError
from tour.schema.paths import AnyPath
from tour.schema.reader import MAX_BYTES, Source, parse_yaml_bytes


def from_flags(
    goal: str, materials: Sequence[str], checks: Sequence[str], sentences: Sequence[str], root_flag: AnyPath | None
) -> Source:
    """With no materials, a repository is its own."""
    root = Path(root_flag or ".").resolve()
    named = [_from_root(material, root) for material in materials]
    if not named and nearest_checkout(root):
        named = ["."]
    done = [{"command": paths.from_disk(check)} for check in checks]
    done += [{"text": paths.from_disk(sentence)} for sentence in sentences]
    places: dict[tuple[str | int, ...], str] = {("goal",): "--goal"}
    for index in range(len(done)):
        places["done", index] = "--check" if index < len(checks) else "--done"
    return Source("the command line", {"goal": paths.from_disk(goal), "materials": named, "done": done}, places)


def _from_root(material: str, root: Path) -> str:
    """A shell completes paths from the current folder, whereas a task names them from its root."""
    if paths.is_url(material):
        return material
    place = Path(os.path.abspath(material))
    place = place if place == root else place.parent.resolve() / place.name
    if place.is_relative_to(root):
        return paths.from_disk(place.relative_to(root))
    if os.path.lexists(place):
        raise InputError(f"{material} is outside the root, {root}", "run from a folder that holds it, or pass --root")
    return paths.from_disk(material)


def from_stream(stream: BinaryIO) -> Source:
    data = stream.read(MAX_BYTES + 1)
    if not data.strip():
        raise InputError("standard input is empty", "pipe a task into `tour run -`")
    source = parse_yaml_bytes(data, "standard input")
    if isinstance(source.data, str):
        raise InputError("standard input holds a sentence, and not a task", "pass a goal in words with --goal")
    return source
