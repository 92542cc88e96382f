"""Lets one process at a time write under a root. The locks are on the folders themselves, so no file is left."""

import fcntl
import os
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from tour.schema.errors import Failed

WAIT_SECONDS = 10.0
_POLL_SECONDS = 0.02


@contextmanager
def tree_lock(root: Path) -> Iterator[None]:
    """The root is held alone and the folders above it are shared: nested roots take turns, and neighbours do not."""
    root = root.resolve()
    deadline = time.monotonic() + WAIT_SECONDS
    with ExitStack() as held:
        for folder in (*reversed(root.parents), root):  # always from the top, so that no two wait for each other
            try:
                descriptor = os.open(folder, os.O_RDONLY | os.O_DIRECTORY)
            except PermissionError:
                continue
            held.callback(os.close, descriptor)
            kind = fcntl.LOCK_EX if folder == root else fcntl.LOCK_SH
            while _is_taken(descriptor, kind):
                if time.monotonic() > deadline:
                    message = f"another process is applying files under {folder}, so nothing was written"
                    raise Failed(message, "try again when it has ended")
                time.sleep(_POLL_SECONDS)
        yield


def _is_taken(descriptor: int, kind: int) -> bool:
    """Takes the lock, unless another process has it."""
    try:
        fcntl.flock(descriptor, kind | fcntl.LOCK_NB)
    except BlockingIOError:
        return True
    except OSError:
        return False  # some network file systems cannot lock a folder
    return False
