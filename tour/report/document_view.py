"""The documents that report.html opens on: what a run made in the end, and the files that its families joined."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from tour.documents.writing.errors import CannotWrite
from tour.engine.assembly import Assembly
from tour.engine.lots import LotState
from tour.engine.state import State
from tour.files.workspace import Library
from tour.report import outline
from tour.report.document_html import html_of
from tour.schema.status import LotStatus

MOST_DOCUMENTS = 3  # of more than this, only the first is shown
MOST_CHARACTERS = 150_000  # of one document


class DocumentView(NamedTuple):
    path: str
    author: LotState  # a lot, or the family that joined it
    status: LotStatus
    text: str
    is_cut: bool

    @property
    def html(self) -> str | None:
        return html_of(self.path, self.text)


@dataclass
class DocumentViews:
    shown: list[DocumentView] = field(default_factory=list)
    omitted: int = 0


def document_views(state: State, library: Library) -> DocumentViews:
    views = DocumentViews()
    if state.started.kind != "run":  # a design command's lots make only parts of its result
        return views
    results = _results(state)
    for path, author in results.items():
        if views.shown and len(results) > MOST_DOCUMENTS:
            views.omitted += 1
            continue
        text = _text_of(path, author, state, library)
        if text.strip():
            status = _status_of(path, author, state)
            views.shown.append(DocumentView(path, author, status, text[:MOST_CHARACTERS], len(text) > MOST_CHARACTERS))
    return views


def _status_of(path: str, author: LotState, state: State) -> LotStatus:
    """A joined file holds its family's screened items, even after a verified lot has edited it."""
    for family in state.graph.families.values():
        if author.status == "verified" and family.status == "accepted" and path in family.accepted:
            return family.status
    return author.status


def _results(state: State) -> dict[str, LotState]:
    """By path. The replies that no finished lot built on come first, and then any other joined file."""
    last_writers = {path: lot for lot in state.graph.deliverers() for path in lot.accepted}
    results = {}
    for lot in _final_lots(state):
        path = lot.lot.reply_file
        if path and lot.accepted.get(path) and not lot.lot.columns and path in last_writers:
            results[path] = last_writers[path]  # a repair may have rewritten it
    for family in state.graph.families.values():
        path = family.lot.reply_file
        if path and family.joins and not family.lot.columns:
            results.setdefault(path, last_writers.get(path, family))
    return results


def _final_lots(state: State) -> Iterator[LotState]:
    built_on: set[str] = set()
    for lot in state.lots.values():
        is_repair = bool(lot.owner) and outline.family_of(lot, state) is None
        if lot.delivers and not is_repair:
            built_on.update(lot.needs)
    for lot in state.graph.deliverers():
        if lot.id not in built_on and lot.owner not in built_on:
            yield lot


def _text_of(path: str, author: LotState, state: State, library: Library) -> str:
    if author.delivers:
        entry = author.accepted.get(path)
        return library.document(path, entry.hash).text if entry else ""
    assembly = Assembly(author, state, library)
    if not assembly.has_work:
        return ""
    try:
        return assembly.joined_text()
    except CannotWrite:  # then there is no draft either
        return ""
