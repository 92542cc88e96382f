"""Notebooks, emails and rich text are text files too. Those that a lot may write are read as the text that it edits."""

from pathlib import PurePosixPath

from tour.documents.rendering import MARKUP
from tour.plan.placeholders import as_glob
from tour.schema import paths
from tour.schema.task import Lot
from tour.schema.text import distinct


def edited_as_source(lots: list[Lot]) -> tuple[str, ...]:
    """The patterns under which these lots may write such a file."""
    patterns = [_any_member(pattern, lot) for lot in lots for pattern in lot.writable]
    return tuple(distinct(pattern for pattern in patterns if _may_match_markup(pattern)))


def _any_member(pattern: str, lot: Lot) -> str:
    """A family that grows during the run still has its placeholders."""
    if not lot.for_each:
        return pattern
    with_file = pattern.replace("${file}", lot.for_each).replace("$file", lot.for_each)
    return as_glob(with_file)


def _may_match_markup(pattern: str) -> bool:
    suffix = PurePosixPath(pattern).suffix.lower()
    may_be_folder = not suffix or pattern.endswith("/")
    return suffix in MARKUP or may_be_folder or paths.is_glob(suffix)
