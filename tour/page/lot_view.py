"""One lot or family: its files as they now stand, delivered or not, and what was found of them."""

from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from tour.decide.edits import OwnFile, edits_of
from tour.decide.run_at_hand import RunAtHand
from tour.documents.writing.errors import CannotWrite
from tour.engine.acceptance import reported_status
from tour.engine.assembly import Assembly
from tour.engine.decisions import DecisionRecord
from tour.engine.lots import LotState
from tour.engine.revising import obstacle_to_sending_back
from tour.engine.state import State
from tour.files.workspace import Library
from tour.page.file_view import FileView, file_views
from tour.page.jobs import version_of
from tour.page.sources import NEAR, SourcePanel, source_of_evidence, view_of
from tour.report.excerpts import Reach
from tour.schema.attempt import Changes, Outcome, Ruling
from tour.schema.errors import InputError
from tour.schema.status import LotKind, LotStatus

MOST_MARKS = 500
_OWN_LINE = Reach(characters=60, lines=1)


class QuotedPassage(NamedTuple):
    """A passage of a deliverable that the verifier quoted."""

    lot: str
    ruling: Ruling
    quote: str


@dataclass
class LotDetail:
    lot: LotState
    state: State
    library: Library
    folder: Path

    @property
    def status(self) -> LotStatus:
        return reported_status(self.lot, self.state)

    @property
    def is_family(self) -> bool:
        return self.lot.kind is LotKind.FAMILY

    @property
    def is_merge(self) -> bool:
        return self.lot.kind is LotKind.MERGE

    @property
    def members(self) -> list[LotState]:
        return list(self.state.graph.lots_of([self.lot.id])) if self.is_family else []

    @property
    def outcome(self) -> Outcome | None:
        return self.lot.last_version

    @property
    def version(self) -> str:
        return version_of(self.lot, self.state)

    @property
    def has_work(self) -> bool:
        return any(lot.last_work for lot in (self.lot, *self.members))

    @property
    def can_be_sent_back(self) -> bool:
        return self.has_work and not obstacle_to_sending_back(self.lot, self.state)

    @property
    def takes_a_file(self) -> bool:
        if self.lot.lot.columns:
            return self.is_family and self.has_work
        return not self.is_merge and (self.lot.joins or not self.is_family)

    @property
    def history(self) -> list[DecisionRecord]:
        records = self.state.decisions.records
        about_whole_lots = [record for record in records if not record.decision.cells]
        return [record for record in about_whole_lots if self.lot.id in (record.decision.lot, *record.judged)]

    @cached_property
    def changes(self) -> Changes:
        """For a family that has not delivered its one file, the draft of that."""
        if self.lot.joins and not self.lot.delivers and not self.lot.acceptance:
            assembly = Assembly(self.lot, self.state, self.library)
            with suppress(CannotWrite):
                return {assembly.path: self.library.record.put_file(assembly.build())} if assembly.has_work else {}
        has_only_cells = self.lot.lot.columns and not self.is_family
        if self.lot.last_work is None or has_only_cells:
            return {}
        return self.lot.last_work.changes

    @cached_property
    def files(self) -> list[FileView]:
        before: Changes = dict(self.library.snapshot(self.state.started.snapshot))
        if not self.is_merge:
            before |= self.state.basis_of_expansion(self.lot).inputs.inherited
        return file_views(before, self.changes, self.library, reply=self.lot.lot.reply_file)

    @cached_property
    def edits(self) -> list[OwnFile]:
        """The user's own versions in the run's folder, which accepting would take in place of the run's."""
        if self.is_merge:
            return []
        run = RunAtHand(self.folder, self.library.record, self.state)
        lots = self.members if self.is_family and not self.lot.joins else [self.lot]
        try:
            return [edit for lot in lots for edit in edits_of(lot, run)]
        except InputError:
            return []  # accepting is refused too, and says why

    def view_of_edit(self, edit: OwnFile) -> FileView:
        """Set against the run's own version."""
        lots = (self, *(replace(self, lot=member) for member in self.members))
        before = next((lot.changes[edit.path] for lot in lots if edit.path in lot.changes), None)
        return FileView(edit.path, before, self.library.record.put_file(edit.content), self.library)

    @property
    def rulings(self) -> list[Ruling]:
        """Failures first, and then close calls."""
        rulings = self.outcome.rulings if self.outcome else ()
        return sorted(rulings, key=lambda ruling: (ruling.passed, not ruling.is_close))

    def evidence_for(self, ruling: Ruling) -> list[SourcePanel]:
        """The deliverable is on show beside them, so its own quotes get little context."""
        views = []
        for found in ruling.evidence:
            source = source_of_evidence(found, self.lot, self.state, self.library)
            views.append(view_of(source, self.library, _OWN_LINE if found.kind == "deliverable" else NEAR))
        return views

    @property
    def marks(self) -> list[QuotedPassage]:
        """Those of failures come first, so that a paragraph which has both leads to the failure."""
        marks = []
        for lot in self.members or [self.lot]:
            for ruling in lot.outcome.rulings if lot.outcome else ():
                marks += [
                    QuotedPassage(lot.id, ruling, found.quote)
                    for found in ruling.evidence
                    if found.kind == "deliverable"
                ]
        return list(islice(sorted(marks, key=lambda mark: mark.ruling.passed), MOST_MARKS))
