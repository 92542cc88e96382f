"""A passage in its source. A source is named by its hash in the store, so no path on this machine is ever read."""

import re
from dataclasses import asdict, dataclass
from typing import NamedTuple

from tour.checks.quotes import find_quote
from tour.documents.document import Document
from tour.engine.lots import LotState
from tour.engine.state import State
from tour.files.workspace import Library, Workspace
from tour.report.excerpts import QuoteInContext, Reach, in_context
from tour.report.table_view import unwrapped
from tour.schema.attempt import Evidence
from tour.tables.cells import Passage
from tour.tables.items import Item

NEAR = Reach(characters=160, lines=5)
FAR = Reach(characters=100_000, lines=100_000)
_PAGE = re.compile(r"\bpage (\d+)")


@dataclass(frozen=True)
class QuotedSource:
    file: str
    hash: str  # of what the lot saw, which may be one piece of the file
    whole: str  # the hash of the whole file
    quote: str = ""
    place: str = ""

    @property
    def query(self) -> dict[str, str]:
        return asdict(self)


class SourcePanel(NamedTuple):
    source: QuotedSource
    excerpt: QuoteInContext
    is_found: bool
    is_image: bool
    pages: int  # 0 unless it is a PDF
    page: int  # that of the quote, or else the first


def view_of(source: QuotedSource, library: Library, reach: Reach = NEAR) -> SourcePanel:
    if not source.hash:  # such as the output of a tool
        return SourcePanel(source, QuoteInContext("", source.quote, ""), True, False, 0, 1)
    document = library.document(source.file, source.hash)
    match = find_quote(source.quote, document) if source.quote else None
    if match:
        excerpt = in_context(source.quote, _for_reading(source, document), match, reach)
    else:
        excerpt = QuoteInContext("", "", _start_of(_for_reading(source, document), reach))
    whole = library.document(source.file, source.whole)
    page = _PAGE.search(match.place if match and match.place else source.place)
    return SourcePanel(source, excerpt, bool(match), whole.kind == "image", whole.pages, int(page[1]) if page else 1)


def source_of_item(
    item: Item, passage: Passage | None, lot: LotState, state: State, library: Library
) -> QuotedSource | None:
    """None if its file is gone, as when the lot that made it was sent back."""
    whole = _whole_file(item.piece.file, lot, state, library)
    seen = item.piece.entry.hash if item.piece.entry else whole
    if not seen:
        return None
    if passage is None:
        return QuotedSource(item.piece.file, seen, whole or seen)
    return QuotedSource(item.piece.file, seen, whole or seen, passage.quote, item.place_of(passage))


def source_of_evidence(evidence: Evidence, lot: LotState, state: State, library: Library) -> QuotedSource:
    whole = evidence.hash
    line = evidence.line
    piece = lot.piece
    if piece and piece.entry and piece.entry.hash == evidence.hash:
        whole = _whole_file(piece.file, lot, state, library) or whole
        line += piece.first_line - 1
    place = evidence.place or (f"line {line}" if evidence.line else "")
    return QuotedSource(evidence.file, evidence.hash, whole, evidence.quote, place)


def _whole_file(path: str, lot: LotState, state: State, library: Library) -> str:
    inputs = Workspace(library, state.started.snapshot, state.basis_of(lot).inputs.inherited)
    entry = inputs.entry(path)
    return entry.hash if entry else ""


def _for_reading(source: QuotedSource, document: Document) -> str:
    """Prose flows to the width of its panel. Code and data keep their lines."""
    is_prose = document.pages or source.file.lower().endswith((".txt", ".md"))
    return unwrapped(document.text) if is_prose else document.text


def _start_of(text: str, reach: Reach) -> str:
    most = 2 * reach.characters
    return text if len(text) <= most else f"{text[:most]}…"
