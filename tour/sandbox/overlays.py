"""Has bubblewrap lay a throwaway layer over a folder, so that a command may write there to no effect.

Where it cannot, the folder is read-only.
"""

import shutil
import subprocess
from functools import cache
from pathlib import Path

from tour.sandbox.view import Cache

NO_OVERLAYS = "it has no overlays, so mounts are read-only"
HOW_TO_GET_OVERLAYS = "tools that write under a mount need bubblewrap 0.11 or later, on Linux 5.11 or later"
_MAX_SECONDS = 30


def mount_options(source: Path, place: Path) -> list[str]:
    if can_overlay(source):
        return _throwaway_options([source], place)
    return ["--ro-bind", str(source), str(place)]


def cache_options(cache: Cache, *, keeps_changes: bool) -> list[str]:
    """What `setup` writes in a cache is kept beside it, and later commands see both."""
    if cache.changes is None or not can_overlay(cache.place):
        return mount_options(cache.place, cache.place)
    written = cache.changes / "written"
    if not keeps_changes:
        return _throwaway_options([cache.place, written], cache.place)
    work = cache.changes / "work"
    written.mkdir(parents=True)
    work.mkdir()
    return ["--overlay-src", str(cache.place), "--overlay", str(written), str(work), str(cache.place)]


def _throwaway_options(layers: list[Path], place: Path) -> list[str]:
    """The last layer is the top one."""
    options = []
    for layer in layers:
        options += ["--overlay-src", str(layer)]
    return [*options, "--tmp-overlay", str(place)]


def can_overlay(folder: Path) -> bool:
    """That depends on bubblewrap, on the kernel and on the folder's file system, so it is tried."""
    program = shutil.which("bwrap")
    return program is not None and folder.is_dir() and _probe(program, folder)


@cache
def _probe(program: str, folder: Path) -> bool:
    options = ["--unshare-all", "--cap-drop", "ALL", "--ro-bind", "/", "/", *_throwaway_options([folder], folder)]
    try:
        probe = subprocess.run(
            [program, *options, "/bin/sh", "-c", ":"], env={}, capture_output=True, timeout=_MAX_SECONDS
        )
    except (OSError, subprocess.TimeoutExpired):
        return False
    return probe.returncode == 0
