"""Brings two changes of one file together, line by line. Where they meet, nothing is guessed."""

import tempfile
from pathlib import Path

from tour.files.git import GitError, run_git

_NUMBERS_OF_CONFLICTS = range(1, 128)  # as exit codes of `git merge-file`


class CannotMerge(Exception):
    """Why, in words that read on from the file's path."""


def merge(base: bytes | None, users: bytes | None, runs: bytes | None) -> bytes | None:
    """The user's version with the run's change from `base`. None stands for no file."""
    if users in (base, runs):
        return runs
    if runs == base:
        return users
    if base is None:
        raise CannotMerge("is new in the run, and you have another file of that name")
    if users is None:
        raise CannotMerge("was changed by the run, and deleted by you")
    if runs is None:
        raise CannotMerge("was deleted by the run, and changed by you")
    if any(b"\0" in version for version in (base, users, runs)):
        raise CannotMerge("was changed by both you and the run, and cannot be merged line by line")
    return _merge_lines(base, users, runs)


def holds_change(users: bytes | None, base: bytes | None, changed: bytes | None) -> bool:
    """Whether the user's version has the change from `base` to `changed` already, whatever else it has."""
    try:
        return merge(base, users, changed) == users
    except CannotMerge:
        return False


def _merge_lines(base: bytes, users: bytes, runs: bytes) -> bytes:
    versions = {"users": users, "base": base, "runs": runs}
    with tempfile.TemporaryDirectory(prefix="tour-merge-") as name:
        folder = Path(name)
        for file, content in versions.items():
            (folder / file).write_bytes(content)
        label = folder.name  # it is random, so no line of the file can be taken for a conflict's marker
        try:
            merged = run_git(folder, "merge-file", "--stdout", "-L", label, *versions, also_good=_NUMBERS_OF_CONFLICTS)
        except GitError as error:
            raise CannotMerge(f"cannot be merged: {error}") from error
    before, marker, _ = merged.partition(f"<<<<<<< {label}".encode())
    if marker:
        line = before.count(b"\n") + 1
        raise CannotMerge(f"was changed by both you and the run, near line {line}")
    return merged
