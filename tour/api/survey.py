"""Reads each material once before the run, so that what cannot be read in full is known before any money is spent."""

import string
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

from tour.documents.document import Document
from tour.documents.limits import TooLarge
from tour.documents.rendering import format_of, markup_of
from tour.files.workspace import Library, Workspace
from tour.schema.errors import Problem
from tour.schema.text import some

_MOST_NAMES = 10
_PRINTABLE = string.printable.encode()


@dataclass(frozen=True)
class Survey:
    warnings: list[str]
    problems: list[Problem]


def survey(files: Workspace) -> Survey:
    """Files of which the same is to be said share one warning."""
    problems = []
    paths_by_remark = defaultdict(list)
    for path, entry in files.all().items():
        if _has_nothing_to_tell(path, entry.hash, files.library):
            continue
        try:
            document = files.library.within_limits(path, entry.hash)
        except TooLarge as error:
            problems.append(Problem(f"{path} {error}", "leave it out of the materials, or split it"))
            continue
        for remark in _remarks(document):
            paths_by_remark[remark].append(path)
    warnings = [_warning(paths, remark) for remark, paths in paths_by_remark.items()]
    return Survey(warnings, problems)


def _has_nothing_to_tell(path: str, hash: str, library: Library) -> bool:
    """Most files of a large project are printable ASCII, and reading each as a document would delay the start."""
    if format_of(path) or markup_of(path):
        return False
    return not library.record.get(hash).translate(None, delete=_PRINTABLE)


def _remarks(document: Document) -> Iterator[str]:
    if document.warning:
        yield document.warning
    elif document.kind == "binary":
        yield "cannot be read as text or as an image"
    yield from document.notes


def _warning(paths: list[str], remark: str) -> str:
    if len(paths) == 1:
        return f"{paths[0]} {remark}"
    return f"each of {some(paths, _MOST_NAMES)} {remark}"
