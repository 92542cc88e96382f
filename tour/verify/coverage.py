"""How much of its sources a verifier saw, for the report."""

from collections.abc import Iterable, Sequence

from tour.files.workspace import Workspace
from tour.llm.toolbox import Toolbox
from tour.schema.excerpts import Coverage, Excerpt, Reading
from tour.tools.seen import characters_read
from tour.verify.excerpts import SourceText

MAX_NAMED_SOURCES = 20


def coverage_of(source: SourceText, path: str, excerpts: Iterable[Excerpt], toolbox: Toolbox) -> Coverage:
    """For a source that the prompt did not hold whole. Its tools know it as `path`."""
    shown = sum(excerpt.length for excerpt in excerpts if excerpt.source == source.name)
    return Coverage(source.name, source.size, shown, read=min(characters_read(path, toolbox.results), source.size))


def reading_of(paths: Sequence[str], files: Workspace, excerpts: Sequence[Excerpt], toolbox: Toolbox) -> Reading:
    """For files that the prompt did not hold whole."""
    named = paths[:MAX_NAMED_SOURCES]
    partial = [coverage_of(SourceText(path, files.document(path)), path, excerpts, toolbox) for path in named]
    return Reading(partial=tuple(partial), more=len(paths) - len(named))
