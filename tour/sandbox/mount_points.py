"""Gives each mount its place in a private copy before a command, and takes it away afterwards."""

import filecmp
import os
import shutil
from pathlib import Path

from tour.sandbox.copies import PrivateCopy, remove
from tour.sandbox.view import CommandView

_MAX_COPIED_BYTES = 10_000_000


def is_copied(source: Path) -> bool:
    """A small file is simply copied, so that a command may rewrite it. A link is never followed."""
    return source.is_symlink() or (source.is_file() and source.stat().st_size <= _MAX_COPIED_BYTES)


def place_mounts(view: CommandView, copy: PrivateCopy, *, can_mount: bool) -> None:
    """Where the sandbox cannot mount, a link stands in."""
    for path, source in view.mounts.items():
        place = copy.vacate(path)
        if is_copied(source):
            shutil.copy2(source, place, follow_symlinks=False)
        elif not can_mount:
            os.symlink(source, place)
        elif source.is_dir():
            os.mkdir(place)
        else:
            Path(place).touch()


def remove_mounts(view: CommandView, copy: PrivateCopy) -> None:
    """A file that `setup` made and the command rewrote, such as a first lock file, stays as the command's work."""
    for path, source in view.mounts.items():
        place = copy.reach(path)
        if path not in view.made_by_setup or not _was_rewritten(source, Path(place)):
            remove(place)


def _was_rewritten(source: Path, place: Path) -> bool:
    if source.is_symlink() or place.is_symlink() or not is_copied(source) or not place.is_file():
        return False
    return os.access(place, os.R_OK) and not filecmp.cmp(source, place, shallow=False)
