"""A fingerprint of the mounted folders. No snapshot holds them, yet a command's result depends on them."""

import hashlib
import os
import stat
from collections.abc import Iterator
from pathlib import Path

from tour.files.snapshot import CACHES
from tour.schema.paths import on_disk

# Tools write these inside a mount whenever the user runs them, and no result should depend on them.
_SCRATCH_FOLDERS = {"__pycache__", ".cache", ".vite", *(name for name in CACHES if name.endswith("_cache"))}


def mounts_fingerprint(root: Path, mounts: list[str]) -> str:
    """Of each file's name, mode and content, never of its times. Empty if there is no mount."""
    if not mounts:
        return ""
    fingerprint = hashlib.sha256()
    for mount in sorted(mounts):
        for path in _files_in(root / on_disk(mount)):
            fingerprint.update(os.fsencode(path.relative_to(root)) + b"\0" + _identity(path) + b"\0")
    return fingerprint.hexdigest()[:16]


def _files_in(mount: Path) -> Iterator[Path]:
    yield mount
    for folder, subfolders, files in os.walk(mount):
        subfolders[:] = sorted(name for name in subfolders if name not in _SCRATCH_FOLDERS)
        for name in (*subfolders, *sorted(files)):
            yield Path(folder, name)


def _identity(path: Path) -> bytes:
    try:
        mode = path.lstat().st_mode
        content = b""
        if stat.S_ISLNK(mode):
            content = os.fsencode(os.readlink(path))
        elif stat.S_ISREG(mode):
            with path.open("rb") as file:
                content = hashlib.file_digest(file, "sha256").digest()
    except OSError:
        return b"unreadable"
    return b"%o " % mode + content
