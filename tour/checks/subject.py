"""What a check is given, and the two ways in which it does not pass.

They are kept apart because only a failure counts against the worker.
"""

from dataclasses import dataclass

from tour.files.workspace import Workspace


class Fails(Exception):
    """The deliverable does not meet the criterion."""


class NothingToCheck(Fails):
    """It would meet the criterion only because it holds nothing."""


class CannotRun(Exception):
    """The check could not tell, which is neither a pass nor a rejection."""


@dataclass(frozen=True)
class Subject:
    """The file to check, and what a check may consult."""

    path: str
    text: str
    files: Workspace  # with the lot's changes
    sources: Workspace  # without them, so that a lot cannot rewrite what it is checked against
    network: bool
    other_spellings: tuple[str, ...] = ()  # of the text, on the same lines; a phrase or a pattern may fit any
