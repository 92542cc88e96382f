"""Chooses the quotes to share: those of sources, and those that the shared deliverables still hold."""

from dataclasses import dataclass
from urllib.parse import urlsplit

from tour.checks.quotes import find_quote
from tour.engine.lots import LotState
from tour.engine.state import State
from tour.files.workspace import Files
from tour.schema.attempt import Evidence, Outcome
from tour.schema.paths import is_url
from tour.sharing.deliverables import SharedFiles
from tour.sharing.model import SharedQuote

MOST_SOURCE_CHARACTERS = 1_000  # of one quote, since a verifier could quote a source whole


@dataclass
class QuotePicker:
    state: State
    snapshot: Files
    files: SharedFiles

    def of_rulings(self, lot: LotState) -> dict[str, list[SharedQuote]]:
        """By the id of the criterion."""
        if not lot.delivers or not lot.outcome or lot.is_passed_over:
            return {}
        quotes = {}
        for ruling in lot.outcome.rulings:
            picked = [self._shared(evidence, lot, lot.outcome) for evidence in ruling.evidence]
            quotes[ruling.id] = [quote for quote in picked if quote]
        return quotes

    def _shared(self, evidence: Evidence, lot: LotState, outcome: Outcome) -> SharedQuote | None:
        """None for a removed line, a tool's result, and any other kind that is not named here."""
        if evidence.kind not in ("deliverable", "source", "unchecked"):
            return None
        path = evidence.file
        if path in outcome.work.changes:
            return self._of_deliverable(evidence.quote, self._delivered_as(path, lot))
        if path in self.state.basis_of(lot).inputs.inherited:  # an earlier lot made it
            return self._of_deliverable(evidence.quote, path)

        page = outcome.work.fetched.get(path) or self.state.started.fetched.get(path)
        if page and is_url(page.origin):  # the rest of an address can hold a token
            return _of_source(evidence, urlsplit(page.origin).hostname or "", "a fetched page")
        if page or path not in self.snapshot:
            return None
        return _of_source(evidence, path, _place_of(evidence))

    def _delivered_as(self, path: str, lot: LotState) -> str:
        family = self.state.graph.families.get(lot.owner)
        if family and family.joins:
            return family.lot.reply_file or path
        return path

    def _of_deliverable(self, quote: str, path: str) -> SharedQuote | None:
        """A later lot or the user may have taken those words out on purpose."""
        if path not in self.files.content:
            return None
        match = find_quote(quote, self.files.document(path))
        if match is None:
            return None
        return SharedQuote(kind="deliverable", file=path, place=match.place or f"line {match.line}", quote=quote)


def _of_source(evidence: Evidence, file: str, place: str) -> SharedQuote:
    quote = evidence.quote
    if len(quote) > MOST_SOURCE_CHARACTERS:
        quote = quote[:MOST_SOURCE_CHARACTERS] + "…"
    if evidence.kind == "unchecked":
        return SharedQuote(kind="unchecked", file=file, place="picture, not checked", quote=quote)
    return SharedQuote(kind="source", file=file, place=place, quote=quote)


def _place_of(evidence: Evidence) -> str:
    return evidence.place or f"line {evidence.line}"
